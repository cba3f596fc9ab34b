import { allOf, sh } from "../../base/shell.ts";
import type { Output } from "../../host/reader.ts";
import { commandOutcome, type Outcome, type ReceiptId, readReceipt, runOnce } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import type { Proposal } from "../kind.ts";
import { firstFew } from "../path/inspect/report.ts";
import type { Package, PackagesChange, PlannedPackages } from "./change.ts";
import { MANAGERS } from "./managers/index.ts";
import type { Manager } from "./managers/manager.ts";
import { complaintOf, rehearse } from "./simulate.ts";
import {
  differenceOf,
  differingNames,
  isAsFound,
  isAsLeft,
  named,
  namesOf,
  spell,
  touches,
  versionOf,
} from "./state.ts";

const NO_OUTPUT: Output = { code: 1, stdout: Buffer.alloc(0), stderr: Buffer.alloc(0), cut: [] };

/** A failure whose standard error says why, since a task's message is made from that. */
const failure = (output: Output, cause: string): Outcome => ({
  outcome: "failed",
  output: { ...output, code: output.code || 1, stderr: Buffer.from(cause) },
});

/** Fails a command whose exit code hides that a package's script failed. */
export function withScriptFailures(manager: Manager, found: Outcome): Outcome {
  const { output, late } = found;
  if (!output || late || !manager.failedScript) return found;
  const line = manager.failedScript.exec(`${output.stdout}\n${output.stderr}`)?.[0];
  if (line) return failure(output, `a package's script failed: ${line.trim()}\n${output.stderr}`.trim());
  if (found.outcome !== "done" || output.cut.length === 0) return found;
  return failure(
    output,
    `its output was too long, or was lost, so it is unknown whether a package's script failed; see ${manager.scriptLog?.path}`,
  );
}

/** A change with no undo would be listed as in force after a rollback, though nothing came of it. */
function failedUntouched(change: PackagesChange, output: Output, cause: string): Outcome {
  return change.noUndo ? { outcome: "not-done", message: cause } : failure(output, cause);
}

/** Holds how the command ended against what is installed. `earlier` is all that was, if this process saw it. */
async function readBack(
  user: HostUser,
  change: PackagesChange,
  found: Outcome,
  earlier?: Package[],
): Promise<Outcome> {
  if (found.outcome === "not-done" || found.late) return found;
  const manager = MANAGERS[change.manager];
  const names = namesOf(change);
  const now = await manager.installed(user);
  const isUntouched = names.every((name) => isAsFound(change, name, now, versionOf));
  const wrong = names.filter((name) => !isAsLeft(change, name, now));
  if (found.outcome === "in-doubt") {
    if (isUntouched) return { outcome: "not-done" };
    // dpkg records that a package's scripts have ended, and rpm does not.
    if (wrong.length === 0 && change.manager === "apt") return { outcome: "done" };
    return failure(NO_OUTPUT, `${change.manager} was cut short, so a package may be half installed`);
  }

  const judged = withScriptFailures(manager, found);
  const { output = NO_OUTPUT } = judged;
  if (judged.outcome === "failed") {
    const cause = complaintOf(manager, output);
    return isUntouched && wrong.length > 0 ? failedUntouched(change, output, cause) : failure(output, cause);
  }
  const states = wrong.map((name) => `${name} is ${spell(named(now, name))}`);
  if (wrong.length > 0) return failure(output, `${change.manager} reported success, but ${firstFew(states)}`);
  const others = earlier ? differingNames(earlier, now).filter((name) => !touches(change, name)) : [];
  if (others.length === 0) return found;
  return failure(
    output,
    `${firstFew(others)} changed meanwhile, which was not planned, and is not undone by a rollback`,
  );
}

export async function applyPackages(
  user: HostUser,
  receipt: ReceiptId,
  { planned: { transaction, afterwards }, change }: Proposal<PlannedPackages, PackagesChange>,
): Promise<Outcome> {
  const manager = MANAGERS[change.manager];
  const rehearsal = transaction && (await rehearse(user, manager, transaction));
  if (rehearsal && !rehearsal.steps) return failedUntouched(change, rehearsal.output, rehearsal.complaint);
  const installed = await manager.installed(user);
  const marks = change.actions.filter(({ action }) => action === "mark as manual");
  const due = differenceOf(installed, [...(rehearsal?.steps ?? []), ...marks]);
  const isAsConfirmed = (["before", "after"] as const).every(
    (side) => differingNames(due[side], change[side]).length === 0,
  );
  if (!isAsConfirmed) return { outcome: "not-done" };

  const commands = [transaction && manager.command(transaction, false), afterwards].flatMap(
    (one) => one ?? [],
  );
  const outcome = await runOnce(user, receipt, user.script(sh`${manager.functions}${allOf(commands)}`));
  return readBack(user, change, outcome, installed);
}

export async function settlePackages(
  user: HostUser,
  receipt: ReceiptId,
  change: PackagesChange,
): Promise<Outcome> {
  return readBack(user, change, commandOutcome(receipt, await readReceipt(user, receipt)));
}
