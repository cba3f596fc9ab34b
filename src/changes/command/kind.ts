import { HIDDEN, rewriteStrings } from "../../base/secrets.ts";
import { sh } from "../../base/shell.ts";
import { commandOutcome, type ReceiptId, readReceipt, runOnce } from "../../host/receipt.ts";
import type { Script } from "../../host/script.ts";
import type { HostUser } from "../../host/user.ts";
import type { ChangeKind, Proposal, TaskOptions } from "../kind.ts";
import type { CommandChange, PlannedCommand } from "./change.ts";
import { readUndoFromHost, saveUndoOnHost } from "./secret-undo.ts";
import { asJob } from "./start-job.ts";

/** The command, with what its task says of undoing and repeating it. */
function withKeywords(planned: PlannedCommand, task: TaskOptions): PlannedCommand {
  const undo = task.irreversible ? undefined : (task.undo() ?? planned.undo);
  // A command that is its own undo is safe to run twice.
  return { ...planned, undo, repeatable: task.repeatable || planned.repeatable || undo === "reload" };
}

function undoScript(user: HostUser, planned: PlannedCommand): Script {
  const script = planned.undo === "reload" ? planned.reload : planned.undo;
  if (script && planned.beforeUndo)
    return user.script({ ...planned, script: sh`${planned.beforeUndo}\n${script}` });
  return user.script(script ? { ...planned, script } : planned);
}

function undoOf(
  planned: PlannedCommand,
  { user, hiddenAs, holdsSecret, undoIfSucceeded }: TaskOptions,
): CommandChange["undo"] {
  const { undo, subject, needs } = planned;
  if (undo === undefined) return undefined;
  const script = undoScript(user, planned);
  const line = undo === "reload" ? subject : undo.text;
  return {
    reload: undo === "reload",
    shown: hiddenAs === undefined ? line : HIDDEN,
    script: hiddenAs !== undefined || holdsSecret(script.text) ? "on-host" : script,
    needs,
    ifSucceeded: undoIfSucceeded || undefined,
  };
}

export async function keepSecretUndo(
  user: HostUser,
  receipt: ReceiptId,
  { planned, change }: Proposal<PlannedCommand, CommandChange>,
): Promise<void> {
  if (change.undo?.script === "on-host") await saveUndoOnHost(user, receipt, undoScript(user, planned));
}

/** Shell code whose effect cannot be read back, so only its receipt tells whether it ran. */
export const commandKind: ChangeKind<PlannedCommand, CommandChange> = {
  traits({ subject, repeatable, undo, age, untouched, job }) {
    const script = undo?.script === "on-host" ? undefined : undo?.script;
    return {
      subject,
      key: subject,
      reversible: undo !== undefined,
      repeatable,
      readable: false,
      hasOutput: true,
      untouched,
      job,
      undoLine: undo?.reload ? undefined : script?.text,
      onlyReloads: undo?.reload,
      unverified: undo?.reload === false,
      undoIfSucceeded: undo?.ifSucceeded,
      reload: undo?.reload ? { script, needs: undo.needs } : undefined,
      loads:
        undo?.reload || age
          ? { program: undo?.needs?.subject ?? subject, onApply: true, onUndo: true, age }
          : undefined,
    };
  },
  async describe(bare, task) {
    const planned = withKeywords(bare, task);
    const { kind, subject, evidence, repeatable = false } = planned;
    const [age, untouched] = [planned.age, planned.untouched].map(
      (one) => one && task.userWithoutSecrets().script(one),
    );
    const shown =
      task.hiddenAs === undefined ? { subject, evidence, age, untouched } : { subject: task.hiddenAs };
    return { planned, change: { kind, ...shown, job: planned.job, repeatable, undo: undoOf(planned, task) } };
  },
  show({ subject, evidence, undo }) {
    const how = undo?.reload ? "run again once the files are back" : undo?.shown;
    return { subject, effects: [], evidence, undo: undo?.ifSucceeded ? `if it succeeded: ${how}` : how };
  },
  showUndo: ({ subject, undo }) =>
    undo && !undo.reload ? { subject: undo.shown, effects: [] } : { subject, effects: ["run again"] },
  mask(change, { shown, needed }) {
    const { undo } = change;
    const script = undo && (undo.script === "on-host" ? undo.script : rewriteStrings(undo.script, needed));
    return {
      ...rewriteStrings({ ...change, undo: undefined }, shown),
      kind: "command",
      job: change.job,
      untouched: rewriteStrings(change.untouched, needed),
      undo: undo &&
        script && {
          reload: undo.reload,
          ifSucceeded: undo.ifSucceeded,
          shown: shown(undo.shown),
          script,
          needs: rewriteStrings(undo.needs, needed),
        },
    };
  },
  asRead: (planned) => planned,
  asJob,

  async apply(user, receipt, { planned, change }) {
    await keepSecretUndo(user, receipt, { planned, change });
    return runOnce(user, receipt, user.script(planned), planned.frugal);
  },
  settle: async (user, receipt) => commandOutcome(receipt, await readReceipt(user, receipt)),

  async settleUndo(user, receipt) {
    const { outcome } = commandOutcome(receipt, await readReceipt(user, receipt));
    return outcome === "done" || outcome === "in-doubt" ? outcome : "unknown";
  },
  compare: async () => ({ as: "left" }),
  async undo(user, receipt, { undo }) {
    if (!undo) throw new Error("a command with no undo was to be undone");
    if (undo.script !== "on-host") return runOnce(user, receipt, undo.script);
    const outcome = await runOnce(user, receipt, await readUndoFromHost(user, receipt));
    // The output of a line that holds a secret may hold it too.
    return outcome.outcome === "failed" ? { ...outcome, message: "its undo line failed" } : outcome;
  },
};
