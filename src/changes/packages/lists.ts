import { commandOutcome, readReceipt, runOnce } from "../../host/receipt.ts";
import type { ChangeKind } from "../kind.ts";
import type { ListsChange, PlannedLists } from "./change.ts";

export const LISTS = "package lists";

/** A refresh of the package manager's copy of what its repositories offer. That is a cache, so no undo is needed. */
export const listsKind: ChangeKind<PlannedLists, ListsChange> = {
  traits: ({ importsKeys }) => ({
    subject: LISTS,
    key: LISTS,
    reversible: !importsKeys,
    repeatable: true,
    readable: false,
    hasOutput: true,
    inert: true,
  }),
  describe: async (planned) => ({
    planned,
    change: { kind: planned.kind, importsKeys: planned.importsKeys },
  }),
  show: ({ importsKeys }) =>
    importsKeys
      ? { subject: LISTS, effects: ["refresh", "trust any new signing key"] }
      : { subject: LISTS, effects: ["refresh"], undo: "none is needed, as they are a cache" },
  showUndo: () => ({ subject: LISTS, effects: ["stay refreshed"] }),
  mask: (change) => change,
  predict: (overlay) => void overlay.settings.set(LISTS, "refreshed"),
  apply: (user, receipt, { planned }) => runOnce(user, receipt, user.script(planned.script)),
  settle: async (user, receipt) => commandOutcome(receipt, await readReceipt(user, receipt)),
  settleUndo: async () => "unknown",
  compare: async () => ({ as: "left" }),
  undo: async () => ({ outcome: "done", needless: true, message: "they are a cache, and stay refreshed" }),
};
