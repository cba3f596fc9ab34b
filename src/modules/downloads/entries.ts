import { posix } from "node:path";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { foldersAbove, type PlannedTree } from "../../changes/tree/change.ts";
import type { EntryState, Tree } from "../../changes/tree/read.ts";
import { fits, type PathState, stateOf } from "../../host/path-state.ts";
import type { WantedAttributes } from "../files/common/attributes.ts";
import type { Member } from "./members.ts";

// Works out what tar or unzip would leave, and then Ansible's mode, owner and group.

const [SET_UID, SET_GID] = [0o4000, 0o2000];

export interface Unpacking {
  archive: string;
  dest: string;
  /** With the host's numbers for their owners, where they get them. */
  members: Member[];
  now: Tree;
  wanted: WantedAttributes;
  isZip: boolean;
  keepsOwners: boolean;
  keepsModes: boolean;
  keepsNewer: boolean;
}

/** By name, with a folder before what is in it. A folder that the archive only implies has no member. */
function layOut({ archive, members }: Unpacking): Map<string, Member | undefined> {
  const layout = new Map<string, Member | undefined>([[".", undefined]]);
  const isFolder = (name: string) => (layout.get(name)?.type ?? "directory") === "directory";
  for (const member of members.filter(({ listed }) => listed !== "")) {
    const { name, type, target = "" } = member;
    for (const folder of foldersAbove(name)) {
      if (!isFolder(folder))
        throw new TaskFailure(`${archive} would write ${name} through ${folder}, which is no folder in it`);
      if (!layout.has(folder)) layout.set(folder, undefined);
    }
    if (layout.has(name) && isFolder(name) !== (type === "directory"))
      throw new TaskFailure(`${name} is a folder, and ${archive} also has it as something else`);
    const file = type === "hard-link" ? layout.get(target) : member;
    if (!file || (type === "hard-link" && file.type === "directory"))
      throw new TaskFailure(`${name} in ${archive} is a hard link to ${target}, which is not unpacked`);
    layout.set(name, file);
  }
  return layout;
}

/** Ansible gives the attributes to each member, and to the first folder in its name, which may be ".". */
function attributed({ members }: Unpacking): Set<string> {
  const tops = members.flatMap(({ listed }) => /^[^/]+(?=\/)/.exec(listed) ?? []);
  return new Set([...members.map(({ name }) => name), ...tops]);
}

/** `parent` is the nearest folder above that is there already. */
function unpacked(task: Unpacking, member: Member | undefined, now: PathState, parent: PathState): PathState {
  const { uid, gid, umask } = task.wanted.identity;
  if (now.type === "directory" && (!member || task.isZip)) return stateOf(now);
  const inherited = (parent.mode ?? 0) & SET_GID;
  const maker = now.type === "directory" ? now : { uid, gid: inherited ? parent.gid : gid };
  const owner = member && task.keepsOwners ? member : maker;
  const ids = { uid: owner.uid, gid: owner.gid };
  if (member?.type === "link") return { type: "link", target: member.target, mode: 0o777, ...ids };
  const isExact = member && !member.masked && (task.isZip || task.keepsModes);
  const mode = isExact ? member.mode : (member?.mode ?? 0o777) & 0o777 & ~umask;
  if (member?.type === "file") return { type: "file", sum: member.sum, mode, ...ids };
  const kept = now.type === "directory" ? (now.mode ?? 0) & ~0o777 : inherited;
  return { type: "directory", mode: isExact && !task.isZip ? mode : mode | kept, ...ids };
}

function withAttributes(state: PathState, { mode: rule, identity, ...wanted }: WantedAttributes): PathState {
  const { uid = state.uid, gid = state.gid } = wanted;
  if (state.type === "link") return { ...state, uid, gid };
  const isFolder = state.type === "directory";
  let { mode = 0 } = state;
  // A file that is given away loses its set-id bits.
  if (!isFolder && (uid !== state.uid || gid !== state.gid))
    mode &= ~(SET_UID | (mode & 0o010 ? SET_GID : 0));
  return { ...state, uid, gid, mode: rule?.(mode, isFolder, identity.umask) ?? mode };
}

function refuseClash(path: string, archive: string, now: PathState, isFolder: boolean): void {
  if (now.type === "absent" || (now.type !== "other" && (now.type === "directory") === isFolder)) return;
  throw new TaskFailure(
    now.type === "link"
      ? `${path} is a link, and ${archive} has a folder there; nothing is unpacked through a link, so give the folder that it leads to as dest`
      : `${path} is ${now.type === "other" ? "a special file" : `a ${now.type}`}, and ${archive} has ${isFolder ? "a folder" : "a file"} there; remove it first`,
  );
}

const linksOf = ({ type, links: count = 1, inode = 0 }: EntryState) =>
  type === "file" && count > 1 ? { count, inode } : undefined;

/** The entries that are not yet as the archive has them. As in Ansible, a file of tar's with another time is one. */
export function entriesOf(task: Unpacking): PlannedTree["entries"] {
  const { archive, dest, now, wanted } = task;
  const named = attributed(task);
  const all = [...layOut(task)].flatMap(([name, member]) => {
    const before: EntryState = now(name);
    const path = posix.join(dest, name);
    refuseClash(path, archive, before, (member?.type ?? "directory") === "directory");
    const isKept =
      task.keepsNewer &&
      member &&
      member.type !== "directory" &&
      (before.mtime ?? -Infinity) >= (member.mtime ?? 0);
    const parent =
      foldersAbove(name)
        .map(now)
        .findLast(({ type }) => type === "directory") ?? before;
    const made = isKept ? stateOf(before) : unpacked(task, member, before, parent);
    const after = named.has(name) ? withAttributes(made, wanted) : made;
    if (isKept && fits(before, after)) return [];
    if (isKept && before.sum !== member.sum)
      throw new TaskFailure(
        `${path} is newer and stays, but needs another mode or owner; set those with file`,
      );
    const isRetimed = member?.type === "file" && member.mtime !== undefined && member.mtime !== before.mtime;
    return [{ name, member, before, after, differs: isRetimed || !fits(before, after) }];
  });
  // The names of one file are replaced together, or they would part.
  const replaced = new Set(all.flatMap(({ member, differs }) => (differs && member) || []));
  return all
    .filter(({ member, differs }) => differs || (member && replaced.has(member)))
    .map(({ name, member, before, after }) => ({
      ...{
        name,
        before: stateOf(before),
        after,
        size: member?.size,
        mtime: member?.mtime,
        device: before.device,
      },
      links: linksOf(before),
    }));
}
