import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf } from "../../base/errors/problem.ts";
import type { Run } from "../../engine/run.ts";
import type { RunEvent, Summary } from "../../journal/events.ts";
import type { Expiry } from "../../journal/expiry.ts";
import type { Operator } from "../../journal/operator.ts";
import type { Runner } from "../../runs/runner.ts";
import { ownCommand } from "../../schedule/launch.ts";
import { print } from "../../views/layout/output.ts";
import { warn } from "../../views/problems.ts";
import { expiryBlocks } from "../../views/run/temporary.ts";
import { catchingSignals } from "../interruptions.ts";
import { findExpiry, fixesOf } from "./find-expiry.ts";
import type { SuggestionFlags } from "./suggestion.ts";

export interface AnnounceFlags extends SuggestionFlags {
  json?: boolean;
}

/** Never throws, since the run has ended as it has. The words of other machines may hold a secret. */
async function look(...[run, ...rest]: Parameters<typeof findExpiry>): ReturnType<typeof findExpiry> {
  const found = await findExpiry(run, ...rest).catch((error: unknown) => {
    const unasked = [{ machine: "localhost", reason: messageOf(error) }];
    const expiry: Expiry = { status: "unknown", fixes: fixesOf(run), schedules: [], passedOver: [], unasked };
    return { expiry };
  });
  const mask = <T extends { reason: string }>(one: T): T => ({
    ...one,
    reason: run.secrets.mask(one.reason),
  });
  const { passedOver, unasked } = found.expiry;
  return {
    ...found,
    expiry: { ...found.expiry, passedOver: passedOver.map(mask), unasked: unasked.map(mask) },
  };
}

async function agrees(operator: Operator): Promise<boolean> {
  for (;;) {
    const typed = await operator.line("Add that schedule on this machine now? [y]es, [n]o", true, "go-ahead");
    if (typed === undefined || /^\s*no?\s*$/i.test(typed)) return false;
    if (/^\s*y(es)?\s*$/i.test(typed)) return true;
  }
}

/** In a process of its own, so that it is just the command that was shown, and its exit code is not ours. */
async function runOwn(args: string[]): Promise<void> {
  const [program = "", ...rest] = ownCommand(args);
  await once(spawn(program, rest, { stdio: ["ignore", "inherit", "inherit"] }), "exit");
}

/** Shows the summary with what will end the run's temporary fixes, and offers a schedule if nothing will. */
export async function announceExpiry(
  { view, operator, yes, history }: Runner,
  run: Run,
  summary: RunEvent & Summary,
  flags: AnnounceFlags,
): Promise<void> {
  // A signal must neither lose the summary nor change the exit code.
  await catchingSignals(async (stop) => {
    const { expiry, suggestion } = await look(run, history, flags, stop);
    view({ ...summary, expiry }, run.state);
    const wantsOut = stop.aborted || summary.ending === "interrupted";
    if (!suggestion || suggestion.secrets || !operator || yes || flags.json || wantsOut) return;
    if (!(await agrees(operator))) return;
    await runOwn(suggestion.args);
    const after = await look(run, history, flags, stop);
    print([{ kind: "heading", text: "Temporary" }, ...expiryBlocks(after.expiry)], process.stdout);
  }).catch((error: unknown) => warn(`no schedule was added: ${messageOf(error)}`));
}
