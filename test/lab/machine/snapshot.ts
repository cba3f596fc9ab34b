import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

/** Path to kind, mode, owner and content. */
export type Snapshot = Record<string, string>;

/** What sshd and systemd write by themselves. */
const bookkeeping = /^\/(run\/(systemd|log|utmp|credentials)|var\/log\/(lastlog|wtmp|btmp))(\/|$)/;

function describe(path: string, times: boolean): string | undefined {
  try {
    const stat = lstatSync(path);
    if (stat.isCharacterDevice() && stat.rdev === 0) return "removed";
    const access = `${(stat.mode & 0o7777).toString(8)} ${stat.uid}:${stat.gid}${times ? ` ${stat.mtimeMs}` : ""}`;
    if (stat.isDirectory()) return `folder ${access}`;
    if (stat.isSymbolicLink()) return `link ${access} ${readlinkSync(path)}`;
    if (!stat.isFile()) return `special ${access}`;
    return `file ${access} ${createHash("sha256").update(readFileSync(path)).digest("hex").slice(0, 16)}`;
  } catch (error) {
    // A pod's network namespace is mounted on what looks like a file.
    if ((error as NodeJS.ErrnoException).code === "EINVAL") return "namespace";
    if (["ENOENT", "ENOTDIR"].includes(String((error as NodeJS.ErrnoException).code))) return undefined;
    throw error;
  }
}

/** The entries under `root + folder` that differ from the image in `layers`. Follows no link. */
export function snapshotTree(root: string, folder: string, layers: string[], times: boolean): Snapshot {
  const entries: Snapshot = {};
  const visit = (parent: string) => {
    for (const name of readdirSync(root + parent)) {
      const path = `${parent}/${name}`;
      const now = bookkeeping.test(path) ? undefined : describe(root + path, times);
      if (now === undefined) continue;
      const original = layers.map((layer) => describe(layer + path, times)).find(Boolean);
      if (now !== original) entries[path] = now;
      if (now.startsWith("folder")) visit(path);
    }
  };
  visit(folder);
  return entries;
}
