import { rewriteStrings } from "../../base/secrets.ts";
import { sh } from "../../base/shell.ts";
import type { ChangeKind } from "../kind.ts";
import { applyPackages, settlePackages } from "./apply.ts";
import type { PackagesChange, PlannedPackages } from "./change.ts";
import { PACKAGES, showPackages, showPackagesUndo } from "./describe.ts";
import { drawPackages } from "./predict.ts";
import { namesOf } from "./state.ts";
import { comparePackages, settleUndo, undoPackages, verifyPackages } from "./undo.ts";

/** One transaction of a package manager, known by the packages that it touches. */
export const packagesKind: ChangeKind<PlannedPackages, PackagesChange> = {
  traits: (change) => ({
    subject: PACKAGES,
    key: PACKAGES,
    fields: namesOf(change),
    reversible: change.noUndo === undefined,
    lossy: change.losses.length > 0,
    repeatable: false,
    readable: true,
    // dpkg records that a package's scripts have ended, and rpm does not.
    unread: change.manager === "apt" ? undefined : "the work of the packages' scripts",
    hasOutput: true,
  }),
  async describe(planned, task) {
    const { transaction: _, afterwards: __, ...recorded } = planned;
    return { planned, change: { ...recorded, environment: task.userWithoutSecrets().script(sh``) } };
  },
  show: showPackages,
  showUndo: showPackagesUndo,
  mask: (change, { needed }) => ({
    ...rewriteStrings(change, needed),
    kind: "packages",
    manager: change.manager,
    actions: change.actions.map(({ name, action }) => ({ name: needed(name), action })),
  }),
  predict: (overlay, { change }) => drawPackages(overlay, namesOf(change), change.after),
  predictUndo: (overlay, change) => drawPackages(overlay, namesOf(change), change.before),
  apply: applyPackages,
  settle: settlePackages,
  settleUndo,
  compare: comparePackages,
  undo: undoPackages,
  verify: (user, _, change) => verifyPackages(user, change),
};
