import { rewriteStrings } from "../../base/secrets.ts";
import { hideCredentials } from "../../base/text/credentials.ts";
import { commandOutcome, type Outcome, readReceipt, runOnce } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import { readUndoFromHost, saveUndoOnHost } from "../command/secret-undo.ts";
import type { ChangeKind } from "../kind.ts";
import { reverseDiff } from "../path/hunks.ts";
import { ABSENT, type PlannedSetting, type SettingChange } from "./change.ts";

/** Undefined if it could not be read. An empty answer counts only where the value may be empty. */
async function readValue(user: HostUser, { read, from, to }: SettingChange): Promise<string | undefined> {
  const { code, stdout, stderr } = await user.runScript(read);
  const value = stdout.toString().trim();
  const mayBeEmpty = (from === "" || to === "") && (code === 0 || stderr.length === 0);
  return value !== "" || mayBeEmpty ? value : undefined;
}

/** Where the receipt leaves a doubt, the value itself tells. */
async function withoutDoubt(user: HostUser, change: SettingChange, outcome: Outcome): Promise<Outcome> {
  if (outcome.outcome !== "in-doubt") return outcome;
  const now = await readValue(user, change);
  if (now === undefined)
    return {
      outcome: "failed",
      message: `the change of ${change.subject} was cut short, and its value cannot be read`,
    };
  if (now !== change.to) return { outcome: "not-done" };
  return { outcome: change.unread ? "failed" : "done" };
}

/** A value that can be read and set, such as a unit's state. */
export const settingKind: ChangeKind<PlannedSetting, SettingChange> = {
  traits: ({
    subject,
    from,
    to,
    restore,
    secretRestore,
    reload,
    starts,
    age,
    untouched,
    stoppedDependents,
    unread,
  }) => ({
    subject,
    key: subject,
    reversible: restore !== undefined || secretRestore === true,
    repeatable: false,
    readable: true,
    unread,
    hasOutput: true,
    valueBefore: from,
    reload: reload && { script: reload, needs: { subject, value: from } },
    starts,
    loads:
      restore && (starts || to === "started")
        ? { program: subject, onApply: !starts, onUndo: starts === true, age }
        : undefined,
    untouched,
    stoppedDependents,
  }),
  async describe(planned, task) {
    const { kind, subject, from, to, read, starts, caveat, summary, secretRestore, encloses } = planned;
    const user = task.userWithoutSecrets();
    const [restore, reload, age, untouched] = [
      secretRestore ? undefined : planned.restore,
      planned.reload,
      planned.age,
      planned.untouched,
    ].map((one) => one && user.script(one));
    return {
      planned,
      change: {
        kind,
        subject,
        from,
        to,
        read: user.script(read),
        restore,
        reload,
        starts,
        age,
        untouched,
        caveat,
        summary,
        diff: task.showsDiff && task.hiddenAs === undefined ? planned.diff : undefined,
        secretRestore: planned.restore && secretRestore,
        encloses,
        unread: planned.unread,
      },
    };
  },
  show: ({ subject, from, to, caveat, summary, diff }) => ({
    subject,
    effects: [summary ?? `${from} → ${to}`, ...(caveat ? [caveat] : [])],
    diff,
  }),
  showUndo: ({ subject, from, to, summary, diff }) => ({
    subject,
    effects: [summary === undefined ? `${to} → ${from}` : from === ABSENT ? "remove" : "put back"],
    diff: diff && reverseDiff(diff),
  }),
  mask: ({ diff, ...change }, { shown, needed }) => ({
    ...rewriteStrings(change, needed),
    kind: "setting",
    diff: diff && hideCredentials(shown(diff)),
  }),
  predict(overlay, { planned, change }) {
    for (const [name, value] of Object.entries({ ...planned.predicts, [change.subject]: change.to }))
      overlay.settings.set(name, value);
  },
  predictUndo: (overlay, { subject, from }) => void overlay.settings.set(subject, from),

  isCurrent: async (user, change) => (await readValue(user, change)) === change.from,
  async apply(user, receipt, { planned, change }) {
    if (planned.restore && planned.secretRestore)
      await saveUndoOnHost(user, receipt, user.script(planned.restore));
    return withoutDoubt(user, change, await runOnce(user, receipt, user.script(planned.apply)));
  },
  async settle(user, receipt, change) {
    return withoutDoubt(user, change, commandOutcome(receipt, await readReceipt(user, receipt)));
  },

  async settleUndo(user, receipt, { unread }) {
    // This waits for an undo that still runs. The value then tells the rest, if it covers all.
    const { outcome } = commandOutcome(receipt, await readReceipt(user, receipt));
    // A try that never began may have followed one that failed.
    const isOpen = outcome !== "done" && (outcome !== "not-done" || receipt.undo !== 1);
    return unread && isOpen ? "partial" : "unknown";
  },
  async compare(host, change, partial) {
    const now = host.planned(change.subject) ?? (await readValue(host.user, change));
    if (now === change.to) return { as: "left" };
    if (now === change.from && partial.undo && change.unread)
      return { as: "conflict", differs: `an earlier undo may have left out ${change.unread}`, ours: true };
    if (now === change.from) return { as: "found" };
    // A change that failed may have left any value.
    return { as: "conflict", differs: `it is now ${now || "unknown"}`, ours: partial.change };
  },
  async undo(user, receipt, { restore, secretRestore }) {
    if (secretRestore) return runOnce(user, receipt, await readUndoFromHost(user, receipt));
    if (!restore) throw new Error("a setting that cannot be set back was to be undone");
    return runOnce(user, receipt, restore);
  },
  async verify(user, _, change) {
    const now = await readValue(user, change);
    return now === change.from ? undefined : `it is ${now || "unknown"}, and was ${change.from}`;
  },
  // A unit that is enabled again may have other links than it had.
  reverses: (later, { subject, from, to, reload, starts, encloses }) =>
    !encloses &&
    (!reload || starts === true) &&
    later.subject === subject &&
    later.from === to &&
    later.to === from,
};
