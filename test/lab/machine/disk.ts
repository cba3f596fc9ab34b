import { chmodSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheFolder } from "../cache/cache.ts";
import { LabError } from "../machine/process.ts";

/** Absolute path to content. The mode is 0644 unless given. */
export type Files = Record<string, string | Uint8Array | { content: string | Uint8Array; mode: number }>;

/** Lays out a host's disk, with the files that it has before its first boot. */
export function formatDisk(disk: string, layers: string[], files: Files): void {
  const upper = join(disk, "upper");
  for (const part of ["upper", "work", "root"]) mkdirSync(join(disk, part), { recursive: true });
  chmodSync(upper, 0o755);

  // A folder here hides the mode of the image's folder of that name, so it takes that mode.
  const made = new Set(["/"]);
  const makeFolder = (folder: string) => {
    if (made.has(folder)) return;
    makeFolder(dirname(folder));
    const original = layers
      .map((layer) => lstatSync(join(cacheFolder, layer, "root", folder), { throwIfNoEntry: false }))
      .find(Boolean);
    if (original?.isSymbolicLink()) throw new LabError(`${folder} is a link on lab hosts: name its target`);
    mkdirSync(join(upper, folder));
    chmodSync(join(upper, folder), original?.mode ?? 0o755);
    made.add(folder);
  };

  for (const [path, file] of Object.entries(files)) {
    const { content, mode } =
      typeof file === "object" && "mode" in file ? file : { content: file, mode: 0o644 };
    const place = join("/", path);
    makeFolder(dirname(place));
    writeFileSync(join(upper, place), content);
    chmodSync(join(upper, place), mode);
  }
}
