import { rewriteStrings } from "../../base/secrets.ts";
import { hideCredentials } from "../../base/text/credentials.ts";
import type { HostUser } from "../../host/user.ts";
import type { ChangeKind } from "../kind.ts";
import { applyPath, settlePath } from "./apply.ts";
import { contentOf, type PathChange, type PlannedPath, streamOf } from "./change.ts";
import { describePath, showPath, showPathUndo } from "./describe.ts";
import { surveyEdit, surveyRemoval } from "./inspect/survey.ts";
import { compareShared, restoreEntries, stateAfterUndo, verifyShared } from "./shared-file.ts";
import { diffSinceRun, restorePath, settleRestore } from "./undo.ts";
import { reversesPath } from "./verify.ts";

/** The change is where it was made, even if a link among its folders has been pointed elsewhere since. */
async function located(user: HostUser, change: PathChange): Promise<PathChange> {
  const { path, realPath } = change;
  if (realPath === undefined || (await user.path(path)).realPath === realPath) return change;
  return { ...change, path: realPath };
}

/** A file, folder or link. What it replaces is backed up on the host. */
export const pathKind: ChangeKind<PlannedPath, PathChange> = {
  traits: ({ path, before, after, written, generated, losses }) => ({
    subject: path,
    // A path changes its type by a removal and then a creation.
    key: `${path} ${generated ? after.sum : after.type}`,
    reversible: true,
    lossy: losses !== undefined,
    repeatable: false,
    readable: true,
    hasOutput: false,
    path,
    configures: true,
    creates: before.type === "absent",
    removes: after.type === "absent",
    attributesOnly: !written && before.type === after.type && before.target === after.target,
  }),
  async describe(planned, { user, hiddenAs, showsDiff }) {
    const withDiff = showsDiff && hiddenAs === undefined && !planned.secret;
    const change = describePath(planned, await user.identity(), withDiff);
    const survey =
      change.after.type === "absent"
        ? (planned.survey ?? (await surveyRemoval(user, change.path)))
        : await surveyEdit(user, change);
    return { planned, change: { ...change, ...survey } };
  },
  show: showPath,
  showUndo: showPathUndo,
  mask: (change, { shown, needed }) => ({
    ...rewriteStrings(change, shown),
    kind: "path",
    path: needed(change.path),
    twin: change.twin && needed(change.twin),
    realPath: change.realPath && needed(change.realPath),
    diff: change.diff && hideCredentials(shown(change.diff)),
    before: { ...change.before, target: rewriteStrings(change.before.target, needed) },
    after: { ...change.after, target: rewriteStrings(change.after.target, needed) },
    losses: change.losses?.map((loss) => ({ ...loss, what: shown(loss.what) })),
    links: rewriteStrings(change.links, needed),
    entries: change.entries && { ...change.entries, names: change.entries.names.map(needed) },
  }),
  predict(overlay, { planned, change }) {
    const content = "twin" in planned.after ? planned.after.content : contentOf(planned);
    const stream = streamOf(planned);
    overlay.draw(
      change.path,
      change.after,
      stream ? { size: stream.size } : content,
      change.before.type === "absent",
    );
  },
  predictUndo: (overlay, change, drift) =>
    overlay.draw(change.path, stateAfterUndo(change, drift), drift.merged, false),
  // The host checks the path and its mounts as it applies, but not what was said to be undoable.
  isCurrent: async (user, { path, after, losses }) =>
    after.type !== "absent" || losses !== undefined || !(await surveyRemoval(user, path)).losses,
  fileAfter({ planned, change: { before, after } }) {
    const content = contentOf(planned);
    if (!content || before.type !== "file" || before.uid !== after.uid || before.gid !== after.gid)
      return undefined;
    return { ...planned.before, ...after, content, size: content.length, mtime: undefined };
  },
  // `validate` runs before the check, and would fail the task for content that is planned on an old state.
  checksFirst: (planned, file) =>
    planned.before === file && !planned.validate && contentOf(planned) !== undefined,
  apply: applyPath,
  settle: settlePath,
  settleUndo: settleRestore,
  compare: async (host, change, ...rest) => compareShared(host, await located(host.user, change), ...rest),
  conflictDiff: async (user, receipt, change, drift) =>
    diffSinceRun(user, receipt, await located(user, change), drift),
  undo: async (user, receipt, change, drift) =>
    (drift.merged ? restoreEntries : restorePath)(user, receipt, await located(user, change), drift),
  verify: async (user, receipt, change) => verifyShared(user, receipt, await located(user, change)),
  reverses: reversesPath,
};
