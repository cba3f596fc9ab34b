import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import { hideCredentials } from "../../base/text/credentials.ts";
import { printBytes } from "../../host/bytes.ts";
import type { Output } from "../../host/reader.ts";
import { commandOutcome, type ReceiptId, readReceipt, runOnce } from "../../host/receipt.ts";
import { type HostUser, TimedOut } from "../../host/user.ts";
import type { CommandChange, PlannedCommand } from "../command/change.ts";
import { commandKind, keepSecretUndo } from "../command/kind.ts";
import type { Applied, ChangeKind } from "../kind.ts";
import { readAnswer, says } from "./answer.ts";
import type { AnsibleChange, PlannedAnsible } from "./change.ts";
import { Steps, settleSteps } from "./steps.ts";

const NOTHING = Buffer.alloc(0);

/** Its undo is an author's line, as a command's is. */
const asCommand = ({ subject, repeatable, undo }: AnsibleChange): CommandChange => ({
  kind: "command",
  subject,
  repeatable,
  undo,
});

/** The command that carries each planned task's undo line. */
const undoLines = new WeakMap<PlannedAnsible, PlannedCommand>();

/** How the task ended, by its result. Undefined if the text is no result. */
function endOf(change: AnsibleChange, answer: string, hasBegun = true): Applied<AnsibleChange> | undefined {
  const result = readAnswer(answer);
  if (!result) return undefined;
  const failed = says(result, "failed") || says(result, "unreachable");
  const unchanged = !hasBegun || !(failed || says(result, "changed") || change.alwaysChanges);
  const output: Output = { code: Number(failed), stdout: Buffer.from(answer), stderr: NOTHING, cut: [] };
  return {
    outcome: failed ? "failed" : "done",
    output,
    change: unchanged ? { ...change, unchanged } : undefined,
  };
}

const lateEnd = (): Applied<AnsibleChange> => ({
  outcome: "failed",
  late: true,
  output: { code: 124, stdout: NOTHING, stderr: NOTHING, cut: [] },
});

/** The task's own receipt holds its result. Without that, the receipts of its steps say how far it came. */
async function settle(
  user: HostUser,
  receipt: ReceiptId,
  change: AnsibleChange,
): Promise<Applied<AnsibleChange>> {
  const { output } = commandOutcome(receipt, await readReceipt(user, receipt));
  const recorded = output && endOf(change, `${output.stdout}`);
  if (recorded) return recorded;
  const steps = await settleSteps(user, receipt);
  if (steps.length === 0) return { outcome: "not-done" };
  if (steps.some(({ late }) => late)) return lateEnd();
  const ends = change.onlyModule
    ? steps.flatMap((step) => endOf(change, `${step.output?.stdout}`) ?? [])
    : [];
  return ends[0] ?? { outcome: "in-doubt" };
}

/** A task that the site's Ansible runs. Only its receipts tell whether it ran, and only its result what it did. */
export const ansibleKind: ChangeKind<PlannedAnsible, AnsibleChange> = {
  traits: (change) => ({ ...commandKind.traits(asCommand(change)), unchanged: change.unchanged }),
  async describe(planned, task) {
    const { kind, preview, onlyModule, alwaysChanges } = planned;
    const line = await commandKind.describe(
      { kind: "command", subject: planned.subject, script: sh`:` },
      task,
    );
    undoLines.set(planned, line.planned);
    const { subject, repeatable, undo } = line.change;
    const shown = task.hiddenAs === undefined && { preview, diff: task.showsDiff ? planned.diff : undefined };
    return { planned, change: { kind, subject, repeatable, undo, onlyModule, alwaysChanges, ...shown } };
  },
  show: (change) => ({
    ...commandKind.show(asCommand(change)),
    effects: ["by Ansible", ...(change.preview ? [change.preview] : [])],
    diff: change.diff,
  }),
  showUndo: (change) => commandKind.showUndo(asCommand(change)),
  mask(change, masks) {
    const { subject, undo } = commandKind.mask(asCommand(change), masks);
    const { preview, diff } = change;
    return {
      ...change,
      ...{ subject, undo },
      preview: preview && masks.shown(preview),
      diff: diff && hideCredentials(masks.shown(diff)),
    };
  },

  async apply(user, receipt, { planned, change }) {
    const line = undoLines.get(planned);
    if (line) await keepSecretUndo(user, receipt, { planned: line, change: asCommand(change) });
    const steps = new Steps(user, receipt);
    try {
      const answer = await planned.run(steps);
      const end = endOf(change, answer, steps.count > 0);
      if (!end) throw new TaskFailure("Ansible's answer cannot be read");
      await runOnce(user, receipt, { text: printBytes(Buffer.from(answer)).text });
      return end;
    } catch (error) {
      if (!(error instanceof TaskFailure)) throw error;
      const found = await settle(user, receipt, change);
      if (found.outcome === "not-done") return { ...found, message: error.message };
      return error instanceof TimedOut && found.outcome === "in-doubt" ? lateEnd() : found;
    }
  },
  settle,

  settleUndo: (user, receipt, change) => commandKind.settleUndo(user, receipt, asCommand(change)),
  compare: async () => ({ as: "left" }),
  undo: (user, receipt, change, ...rest) => commandKind.undo(user, receipt, asCommand(change), ...rest),
};
