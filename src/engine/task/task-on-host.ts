import type { Waiting } from "../../journal/events.ts";
import type { Task } from "../../playbook/model.ts";
import type { Sources } from "../../playbook/sources.ts";
import type { ConfirmationBarrier } from "../apply/confirmation.ts";
import type { FilesRead } from "../resume/sent-files.ts";
import type { Run } from "../run.ts";
import type { TaskSecrecy } from "../secrecy/task-secrecy.ts";
import type { Variables } from "../variables/variables.ts";

/** One task at one place in a play, for the hosts that have come to it. */
export interface Step {
  /** Its name in the journal. */
  readonly id: string;
  readonly play: string;
  readonly task: Task;
  /** For people. */
  readonly name: string;
  /** It runs on one host, for all the hosts of the batch. */
  readonly runOnce: boolean;
  readonly throttle?: number;
  readonly handler: boolean;
  /** It stands in `detect` or a check, where even a dry run runs its commands. */
  readonly readOnly: boolean;
  scopeOf(host: string): Variables;
  /** The guards that the host has passed since its last change in this play. */
  guardsOn?(host: string): readonly Guard[];
}

/** A step with the keyword `guard`, which a host has passed. */
export interface Guard {
  readonly step: Step;
  /** How many questions had been asked when it ran. Undefined if it was only recalled. */
  questions?: number;
}

/** All that running a step on one host starts from. */
export interface TaskOnHost {
  readonly run: Run;
  readonly sources: Sources;
  readonly saveSources?: () => void;
  readonly step: Step;
  readonly host: string;
  readonly scope: Variables;
  readonly secrecy: TaskSecrecy;
  readonly filesRead: FilesRead;
  readonly barrier: ConfirmationBarrier;
}

export type Progress = Pick<Waiting, "reason" | "attempt" | "attempts" | "display">;

/** Says what the task waits for. */
export function announce({ run, step, host, secrecy }: TaskOnHost, progress: Progress): void {
  run.emit(secrecy.waiting({ type: "waiting", step: step.id, host, ...progress }));
}

/** What the journal has of the step on this host. */
export const recordOf = ({ run, host, step }: Pick<TaskOnHost, "run" | "host" | "step">) =>
  run.state.steps.get(host)?.get(step.id);

/** The intents that the journal has of the step on this host, for all its module calls. */
export const intentsOf = (on: Pick<TaskOnHost, "run" | "host" | "step">) =>
  [...(recordOf(on)?.intents.values() ?? [])].flat();
