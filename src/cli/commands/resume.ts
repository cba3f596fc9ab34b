import type { Command } from "commander";
import { Refusal } from "../../base/problem.ts";
import { runPlaybook } from "../../engine/playbook.ts";
import type { Summary } from "../../journal/events.ts";
import { findRun } from "../../journal/store.ts";
import { Driver } from "../drive.ts";
import {
  assumeFlag,
  type DrivingFlags,
  drivingFlags,
  examples,
  type VariableFlags,
  variableFlags,
} from "../flags.ts";
import { type Opened, reopenPlaybook, withRun } from "../reopen.ts";

interface Flags extends DrivingFlags, VariableFlags {
  step?: boolean;
}

/** A run that somebody chose to undo is not quietly done again. */
function refuseUndone({ id, state }: Opened): void {
  if (![...state.changes.values()].some(({ undoCause }) => undoCause === "request" || undoCause === "expiry"))
    return;
  const whole = state.summary?.ending === "rolled-back";
  throw new Refusal({
    message: `run ${id} has been rolled back${whole ? "" : " in part"}, so it cannot go on`,
    hint: whole
      ? `to fix it afresh: runbook apply ${state.started?.playbook}`
      : `to undo the rest: runbook rollback ${id}`,
  });
}

async function resume(driver: Driver, opened: Opened, flags: Flags): Promise<Summary> {
  refuseUndone(opened);
  driver.needConsent();
  const { stage, playbook } = await reopenPlaybook(driver, opened, flags.extraVars);
  const work = () => runPlaybook({ ...stage, step: flags.step === true }, playbook);
  return driver.drive(stage.run, "resume", work, `runbook resume ${opened.id}`);
}

export function define(command: Command): void {
  command
    .argument("[run]", "an id, the start of one, or last", "last")
    .option("--step", "ask before every task");
  drivingFlags(variableFlags(assumeFlag(command))).action(async (name: string, flags: Flags) => {
    const id = findRun(name);
    const summary = await Driver.use(flags, (driver) =>
      withRun(id, false, (opened) => resume(driver, opened, flags)),
    );
    process.exitCode = summary.exitCode;
  });
  examples(command, "runbook resume", "runbook resume 20261225-0412 --assume done");
}
