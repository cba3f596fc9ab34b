import type { Command } from "commander";
import { Refusal } from "../../base/problem.ts";
import { quote } from "../../base/shell.ts";
import { didYouMean } from "../../base/suggest.ts";
import { rollBackPlays } from "../../engine/rollback.ts";
import type { Summary } from "../../journal/events.ts";
import type { RunState } from "../../journal/state.ts";
import { findRun } from "../../journal/store.ts";
import { Driver } from "../drive.ts";
import {
  assumeFlag,
  type DrivingFlags,
  drivingFlags,
  dryRunFlags,
  examples,
  type VariableFlags,
  variableFlags,
} from "../flags.ts";
import { type Opened, reopenForUndo, withRun } from "../reopen.ts";

interface Flags extends DrivingFlags, VariableFlags {
  to?: string;
  force?: boolean;
}

/** The ids of the plays after the checkpoint. */
function playsAfter(state: RunState, checkpoint: string | undefined): string[] {
  const plays = [...state.plays.values()]
    .filter(({ phase }) => phase === "fix")
    .sort((a, b) => Number(a.play) - Number(b.play));
  if (checkpoint === undefined) return plays.map(({ play }) => play);
  const named = plays.filter(({ name }) => name === checkpoint);
  const number = /^\d+$/.test(checkpoint)
    ? Number(checkpoint)
    : named.length === 1
      ? Number(named[0]?.play)
      : Number.NaN;
  if (number <= Number(plays.at(-1)?.play))
    return plays.filter(({ play }) => Number(play) > number).map(({ play }) => play);
  const list = `its plays are: ${plays.map(({ play, name }) => `${play} "${name}"`).join(", ") || "none"}`;
  throw new Refusal(
    named.length > 1
      ? { message: `${named.length} plays are named "${checkpoint}"`, hint: `give a number; ${list}` }
      : {
          message: `this run has no play "${checkpoint}"`,
          hint:
            didYouMean(
              checkpoint,
              plays.map(({ name }) => name),
            ) ?? list,
        },
  );
}

async function rollback(driver: Driver, opened: Opened, flags: Flags): Promise<Summary> {
  const plays = playsAfter(opened.state, flags.to);
  driver.needConsent();
  const { run, site } = await reopenForUndo(driver, opened, plays, flags.extraVars);
  const work = async () => {
    await rollBackPlays(run, site, plays, { cause: "request", force: flags.force === true });
    return "rolled-back" as const;
  };
  const to = flags.to === undefined ? "" : ` --to ${quote(flags.to)}`;
  return driver.drive(
    run,
    "rollback",
    work,
    `runbook rollback ${opened.id}${to}${flags.force && flags.dryRun ? " --force" : ""}`,
  );
}

export function define(command: Command): void {
  command
    .argument("[run]", "an id, the start of one, or last", "last")
    .option("--to <play>", "keep this play, by name or number, and those before it")
    .option("--force", "in a conflict, save the other version and restore anyway");
  drivingFlags(variableFlags(assumeFlag(dryRunFlags(command)))).action(async (name: string, flags: Flags) => {
    const id = findRun(name);
    const summary = await Driver.use(flags, (driver) =>
      withRun(id, flags.dryRun, (opened) => rollback(driver, opened, flags)),
    );
    process.exitCode = summary.exitCode;
  });
  examples(command, "runbook rollback --dry-run", "runbook rollback 20261225-0412 --to 1");
}
