import type { ChangeRecord } from "../journal/state.ts";
import { type Run, Stopped } from "./run.ts";

/** A command started, and left no word of its end. Only a person can say whether it did its work. */
export class InDoubt extends Error {
  readonly advice = "look at the host, then say what you found with --assume done or --assume not-done";

  constructor() {
    super("in doubt: the command started, but its end was not recorded, so it is not run again unasked");
  }
}

/**
 * By `--assume`, or by asking. Throws `InDoubt` if there is nobody to ask. The flag speaks of what the
 * operator has looked at, and so not of a doubt that arises later.
 */
export async function settleDoubt(
  run: Run,
  { intent, undoIntent, change }: ChangeRecord,
  undoing: boolean,
): Promise<"done" | "not-done"> {
  const { operator } = run.setup;
  const assume = run.inherits(undoing ? undoIntent : intent) ? run.setup.assume : undefined;
  const { task, host } = intent;
  const answer =
    assume ?? (operator && (await run.inTurn(() => operator.settle({ task, host, change, undoing }))));
  if (!answer) throw new InDoubt();
  run.emit({ type: "answered", question: "doubt", about: task, hosts: [host], answer });
  if (answer !== "stop") return answer;
  run.stop();
  throw new Stopped();
}
