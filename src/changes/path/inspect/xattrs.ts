import type { Report } from "./report.ts";

/** A path's extended attributes, by name, with their values in hex. */
type Xattrs = Map<string, string>;

export const CAPABILITY = "security.capability";
const ACCESS_ACL = "system.posix_acl_access";
const NAMES: Record<string, string> = {
  [CAPABILITY]: "file capability",
  [ACCESS_ACL]: "ACL",
  "system.posix_acl_default": "default ACL",
};

/** The kernel and the file system keep these themselves. */
const AUTOMATIC = /^(security\.(selinux|ima|evm)$|trusted\.overlay\.|btrfs\.)/;
const BLOCK = 512;

/** Without the entries for the owner, the mask and others, which are the mode. An entry has 8 bytes. */
function withoutMode(acl: string): string {
  return (acl.slice(8).match(/.{16}/g) ?? []).filter((entry) => !/^(01|10|20)/.test(entry)).join("");
}

/** From the pax header that starts an archive: records of `LENGTH KEY=VALUE\n`. Undefined if tar made none. */
function parseArchive(archive: Buffer): Xattrs | undefined {
  if (archive.toString("latin1", 257, 262) !== "ustar" || archive.toString("latin1", 156, 157) !== "x")
    return;
  const end = BLOCK + Number.parseInt(archive.toString("latin1", 124, 135), 8);
  if (!(end <= archive.length)) return undefined;
  const xattrs: Xattrs = new Map();
  for (let at = BLOCK; at < end; ) {
    const [head, length, key = ""] = /^(\d+) ([^=]*)=/.exec(archive.toString("latin1", at, at + 1024)) ?? [];
    if (!head || Number(length) <= head.length) return undefined;
    const value = archive.toString("hex", at + head.length, at + Number(length) - 1);
    const name = /^SCHILY\.xattr\.(.*)/s.exec(key)?.[1];
    if (name && !AUTOMATIC.test(name)) xattrs.set(name, name === ACCESS_ACL ? withoutMode(value) : value);
    at += Number(length);
  }
  return xattrs;
}

/** As much as the host showed: each attribute, or only whether there is an ACL and whether there are others. */
interface Shown {
  xattrs?: Xattrs;
  summary?: string;
}

export function shownIn(report: Report, side: "found" | "now"): Shown {
  const list = Buffer.from(report.one(`${side}-list`) ?? "", "base64");
  const archive = report.one(`${side}-archive`);
  return {
    xattrs: parseArchive(archive === undefined ? list : Buffer.from(archive, "base64")),
    summary: report.one(`${side}-summary`) ?? /^summary\n(.*)/s.exec(list.toString())?.[1],
  };
}

/** How the attributes differ from those that the run found, by name. Empty if there is no record of those. */
export function xattrDifferences(report: Report): Map<string, string> {
  const [found, now] = [shownIn(report, "found"), shownIn(report, "now")];
  const differences = new Map<string, string>();
  const compare = (name: string, noun: string, was: string | undefined, is: string | undefined) => {
    if (was === is) return;
    differences.set(
      name,
      `its ${noun} ${is === undefined ? "is gone" : was === undefined ? "is new" : "has changed"}`,
    );
  };
  if (found.xattrs && now.xattrs) {
    for (const name of new Set([...found.xattrs.keys(), ...now.xattrs.keys()]))
      compare(
        name,
        NAMES[name] ?? `extended attribute ${name}`,
        found.xattrs.get(name),
        now.xattrs.get(name),
      );
  } else if (found.summary !== undefined && now.summary !== undefined) {
    const has = ({ summary }: Shown, word: string) => (summary?.includes(word) ? "" : undefined);
    compare(ACCESS_ACL, "ACL", has(found, "acl"), has(now, "acl"));
    compare(
      CAPABILITY,
      "file capability or other extended attribute",
      has(found, "xattr"),
      has(now, "xattr"),
    );
  }
  return differences;
}
