import type { ChangeRecord } from "../../journal/state.ts";
import { InDoubt } from "../host-error.ts";
import { Stopped } from "../operation.ts";
import type { Run } from "../run.ts";

/**
 * Learns from `--assume`, or from the operator, whether a command that is in doubt did its work. Throws
 * `InDoubt` if there is nobody to ask. The flag covers only what an earlier process left, since the
 * operator cannot have looked at a doubt that arises now.
 */
export async function askAboutDoubt(
  run: Run,
  { intent, undoIntent, change }: ChangeRecord,
  about: "change" | "undo",
): Promise<"done" | "not-done"> {
  const { operator, assume } = run.setup;
  const { task, host, route } = intent;
  const undoing = about === "undo";
  const answer =
    (run.inherits(undoing ? undoIntent : intent) ? assume : undefined) ??
    (operator &&
      (await run.queueQuestion(() => operator.settle({ task, host: route.name, change, undoing }))));
  if (!answer) throw new InDoubt();
  run.emit({ type: "answered", question: "doubt", about: task, hosts: [host], answer });
  if (answer !== "stop") return answer;
  run.stop();
  throw new Stopped();
}
