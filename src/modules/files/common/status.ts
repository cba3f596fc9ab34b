import { octal } from "../../../host/path-state.ts";
import { ALGORITHMS } from "../../../host/paths/sum.ts";
import { oneOf } from "../../fields.ts";
import type { Result } from "../../module.ts";

/** The file types of `st_mode`, by the field that reports each. */
export const KINDS = {
  isreg: 0o100000,
  isdir: 0o040000,
  islnk: 0o120000,
  issock: 0o140000,
  isfifo: 0o010000,
  ischr: 0o020000,
  isblk: 0o060000,
};

const PERMISSIONS = ["rusr", "wusr", "xusr", "rgrp", "wgrp", "xgrp", "roth", "woth", "xoth"];

/** For `stat -c`, as GNU and busybox both read it. */
export const STATUS_FORMAT = "%f %s %u %g %X %Y %Z %i %h %d %U:%G";

export type Status = ReturnType<typeof parseStatus>;

export function parseStatus(line: string) {
  const [raw = "", ...rest] = line.split(" ");
  const [size = 0, uid = 0, gid = 0, atime = 0, mtime = 0, ctime = 0, inode, nlink, dev] = rest.map(Number);
  const names = rest.slice(9).join(" ").split(":");
  const [pw_name, gr_name] = names.map((name) => (name === "UNKNOWN" ? undefined : name));
  return {
    bits: Number.parseInt(raw, 16),
    size,
    uid,
    gid,
    atime,
    mtime,
    ctime,
    inode,
    nlink,
    dev,
    pw_name,
    gr_name,
  };
}

/** The fields that `stat` and `find` give for a path. */
export function statusFields({ bits, ...rest }: Partial<Status> & { bits: number }): Result {
  return {
    mode: octal(bits & 0o7777),
    ...Object.fromEntries(Object.entries(KINDS).map(([name, kind]) => [name, (bits & 0o170000) === kind])),
    ...rest,
    ...Object.fromEntries(PERMISSIONS.map((name, at) => [name, (bits & (0o400 >> at)) !== 0])),
    isuid: (bits & 0o4000) !== 0,
    isgid: (bits & 0o2000) !== 0,
  };
}

export const checksumAlgorithm = oneOf(ALGORITHMS, "Which checksum.")
  .alias("checksum", "checksum_algo")
  .default("sha1");
