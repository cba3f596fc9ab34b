import { TaskFailure } from "../../base/errors/task-failure.ts";
import type { PathState } from "../path-state.ts";
import type { PathInfo } from "../reader.ts";

/** By the top four bits of a mode. */
const TYPES: Record<number, PathState["type"]> = { 4: "directory", 8: "file", 10: "link" };

export const typeOfMode = (mode: number) => TYPES[mode >> 12] ?? "other";

/** `stat -c '%s %f %u %g %Y %U %G'`. A group from a directory service may have spaces in its name. */
const STAT = /^(\d+) ([\da-f]+) (\d+) (\d+) (-?\d+) (\S+) (.+)$/;

const NEWLINE = 10;
const REAL_PATH_MARK = "=".charCodeAt(0);

/** Up to `count` fields that each end with a NUL, and the bytes after them. */
function takeFields(bytes: Buffer, count: number): { fields: string[]; rest: Buffer } {
  const fields: string[] = [];
  let rest = bytes;
  while (fields.length < count) {
    const end = rest.indexOf(0);
    if (end < 0) break;
    fields.push(rest.toString("utf8", 0, end));
    rest = rest.subarray(end + 1);
  }
  return { fields, rest };
}

/** Parses what `rb_look` printed for the path `written`. `rest` is a file's content, if that was asked for. */
export function parseLook(written: string, stdout: Buffer): { info: PathInfo; rest?: Buffer } {
  if (stdout[0] === REAL_PATH_MARK) {
    const { fields, rest } = takeFields(stdout.subarray(1), 1);
    const look = parseLook(written, rest);
    return { ...look, info: { ...look.info, realPath: fields[0] } };
  }
  const { fields, rest } = takeFields(stdout, 3);
  const endsWithStat = fields.length === 1 && rest.at(-1) === NEWLINE;
  const [path, stat = rest.toString("utf8", 0, 1000).replace(/\n$/, ""), target] = fields;
  if (path && (stat === "absent" || stat === "orphan")) {
    return { info: { path, type: "absent", parentExists: stat === "absent" }, rest: Buffer.alloc(0) };
  }
  const [, size, bits, uid, gid, mtime, owner, group] = STAT.exec(stat) ?? [];
  if (!path || bits === undefined || (target === undefined && !endsWithStat)) {
    throw new TaskFailure(
      `cannot read ${written}: the host's \`stat\` printed ${JSON.stringify(stat)}, which is not what coreutils prints`,
    );
  }
  const mode = Number.parseInt(bits, 16);
  const info: PathInfo = {
    path,
    type: typeOfMode(mode),
    mode: mode & 0o7777,
    uid: Number(uid),
    gid: Number(gid),
    size: Number(size),
    mtime: Number(mtime),
    owner,
    group,
  };
  if (endsWithStat && info.type === "link") throw new TaskFailure(`${path} changed while it was read`);
  return { info: info.type === "link" ? { ...info, target } : info, rest: endsWithStat ? undefined : rest };
}
