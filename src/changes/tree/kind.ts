import { posix } from "node:path";
import { groupBy } from "../../base/group.ts";
import { rewriteStrings } from "../../base/secrets.ts";
import { sh } from "../../base/shell.ts";
import { printable } from "../../base/text/printable.ts";
import { octal, type PathState } from "../../host/path-state.ts";
import type { HostUser } from "../../host/user.ts";
import type { ChangeKind, Description } from "../kind.ts";
import { firstFew } from "../path/inspect/report.ts";
import { applyTree, settleTree } from "./apply.ts";
import {
  type Entry,
  isAdded,
  isReplaced,
  namesOf,
  outermost,
  type PlannedTree,
  staysFolder,
  type TreeChange,
} from "./change.ts";
import { compareTree, verifyTree } from "./compare.ts";
import { allIn } from "./step.ts";
import { restoreTree, settleRestore } from "./undo.ts";

/** Past this, a new folder stands for all that is in it. What is replaced is always listed. */
const MOST_ADDED_LINES = 40;

const subjectOf = ({ path, origin }: TreeChange) => `${allIn(path)} from ${origin}`;

function whatChanges(from: PathState, to: PathState): string {
  const owner = ({ uid, gid }: PathState) => `${uid}:${gid}`;
  const parts = [
    from.type !== to.type && `${from.type} → ${to.type}`,
    from.type === to.type && from.sum !== to.sum && "content",
    to.target !== undefined && from.target !== to.target && `link to ${to.target}`,
    from.type === to.type &&
      from.mode !== to.mode &&
      `mode ${octal(from.mode ?? 0)} → ${octal(to.mode ?? 0)}`,
    owner(from) !== owner(to) && `owner ${owner(from)} → ${owner(to)}`,
  ];
  return parts.filter(Boolean).join(", ") || "the same content";
}

function addedLines(added: Entry[]): string[] {
  const isShort = added.length <= MOST_ADDED_LINES;
  const listed = isShort ? added : outermost(added);
  const shown = listed.slice(0, MOST_ADDED_LINES).map(({ name, after: { type, target } }) => {
    if (type !== "directory") return target === undefined ? name : `${name} -> ${target}`;
    const inside = isShort ? 0 : added.filter((other) => other.name.startsWith(`${name}/`)).length;
    return inside > 0 ? `${name}/  with ${inside} more in it` : `${name}/`;
  });
  return listed.length > shown.length ? [...shown, `and ${listed.length - shown.length} more`] : shown;
}

function description(change: TreeChange, isUndo: boolean): Description {
  const { entries, parted } = change;
  const added = entries.filter(isAdded);
  const counts: [number, string][] = [
    [added.length, isUndo ? "to remove" : "added"],
    [entries.filter(isReplaced).length, isUndo ? "to put back" : "replaced"],
    [
      entries.filter(staysFolder).length,
      isUndo ? "to get their mode and owner back" : "with a new mode or owner",
    ],
  ];
  const changed = entries
    .filter((entry) => !isAdded(entry))
    .map(({ name, before, after }) => {
      const what = isUndo ? whatChanges(after, before) : whatChanges(before, after);
      return `~ ${name}${before.type === "directory" ? "/" : ""}  ${what}`;
    });
  const lines = [...changed, ...addedLines(added).map((line) => `${isUndo ? "-" : "+"} ${line}`)];
  return {
    subject: subjectOf(change),
    effects: [
      ...counts.flatMap(([count, words]) => (count > 0 ? `${count} ${words}` : [])),
      ...(parted ? [`a rollback cannot bring back the hard links to ${firstFew(parted)}`] : []),
    ],
    diff: lines.map((line) => printable(line.replaceAll("\n", "\\n"))).join("\n"),
  };
}

async function partedByBackup(user: HostUser, { entries }: PlannedTree): Promise<string[] | undefined> {
  const linked = entries.filter(({ links }) => links !== undefined);
  if (linked.length === 0) return undefined;
  const store = await user.store();
  const device = sh`p=${store}; until [ -e "$p/." ]; do p=\${p%/*}; done; stat -c %d -- "$p/."`;
  const own = Number((await user.lookInto(store, device)).stdout);
  // One copy of them all keeps the links among them.
  const parted = [...groupBy(linked, ({ links }) => links?.inode).values()]
    .filter((names) => names[0].device !== own && names.length < (names[0].links?.count ?? 0))
    .flatMap(namesOf);
  return parted.length > 0 ? parted : undefined;
}

/** Many paths below one folder, as of an archive. What they replace is backed up on the host. */
export const treeKind: ChangeKind<PlannedTree, TreeChange> = {
  traits: (change) => ({
    subject: subjectOf(change),
    key: subjectOf(change),
    reversible: true,
    lossy: change.parted !== undefined,
    repeatable: false,
    readable: true,
    hasOutput: false,
    path: change.path,
    paths: () => change.entries.map(({ name }) => posix.join(change.path, name)),
    configures: true,
  }),
  async describe(planned, { user }) {
    const { kind, path, origin } = planned;
    const entries = planned.entries.map(({ name, before, after, links }) => ({ name, before, after, links }));
    return { planned, change: { kind, path, origin, entries, parted: await partedByBackup(user, planned) } };
  },
  show: (change) => description(change, false),
  showUndo: (change) => description(change, true),
  mask: ({ kind, path, origin, entries, parted }, { shown, needed }) => ({
    kind,
    path: needed(path),
    origin: shown(origin),
    entries: entries.map(({ name, before, after, links }) => ({
      name: needed(name),
      before: { ...before, target: rewriteStrings(before.target, needed) },
      after: { ...after, target: rewriteStrings(after.target, needed) },
      links,
    })),
    parted: rewriteStrings(parted, shown),
  }),
  predict(overlay, { planned: { path, entries } }) {
    for (const entry of entries) {
      const { name, after, size, mtime } = entry;
      const content = after.type === "file" ? { size, mtime } : undefined;
      overlay.draw(posix.join(path, name), after, content, !staysFolder(entry));
    }
  },
  predictUndo(overlay, { path, entries }) {
    for (const { name, before } of [
      ...outermost(entries.filter(isAdded)),
      ...entries.filter((one) => !isAdded(one)),
    ])
      overlay.draw(posix.join(path, name), before, undefined, false);
  },
  apply: applyTree,
  settle: settleTree,
  settleUndo: settleRestore,
  compare: compareTree,
  undo: restoreTree,
  verify: (user, _, change) => verifyTree(user, change),
};
