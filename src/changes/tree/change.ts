import { posix } from "node:path";
import * as z from "zod";
import type { Command } from "../../base/shell.ts";
import { pathStateSchema } from "../../host/path-state.ts";
import type { Upload } from "../../host/paths/upload.ts";

const entrySchema = z.object({
  /** Its path from the tree's folder, which is itself ".". */
  name: z.string(),
  before: pathStateSchema,
  after: pathStateSchema,
  /** For an old file with several names: how many it had, and its inode. */
  links: z.object({ count: z.number(), inode: z.number() }).optional(),
});

/** It is added, or it replaces a file or link, or it is a folder that stays and gets another mode or owner. */
export type Entry = z.infer<typeof entrySchema>;

export const treeChangeSchema = z.object({
  kind: z.literal("tree"),
  /** The folder, with no link in its path. */
  path: z.string(),
  /** Where the entries come from, for people. */
  origin: z.string(),
  /** A folder comes before what is in it. */
  entries: z.array(entrySchema),
  /** The replaced files whose hard links to other paths a copy to the backups' disk breaks. */
  parted: z.array(z.string()).optional(),
});

export type TreeChange = z.infer<typeof treeChangeSchema>;

/** Many paths below one folder, which are changed together or not at all. */
export interface PlannedTree {
  kind: "tree";
  path: string;
  origin: string;
  entries: (Entry & { size?: number; mtime?: number; device?: number })[];
  /** Is put at the `scratch` folder's "source" before `fill` runs. */
  upload?: Upload;
  /** Makes at least the entries, in the empty folder "tree" of `scratch`, where it may leave other files too. */
  fill(scratch: string): Command;
}

export const isAdded = ({ before }: Entry) => before.type === "absent";
export const staysFolder = ({ before }: Entry) => before.type === "directory";
export const isReplaced = (entry: Entry) => !isAdded(entry) && !staysFolder(entry);

export const namesOf = (entries: { name: string }[]) => entries.map(({ name }) => name);

/** The folders that hold an entry, outermost first. */
export function foldersAbove(name: string): string[] {
  const folder = posix.dirname(name);
  return name === "." ? [] : [...foldersAbove(folder), folder];
}

/** Those of the entries that are not inside another of them. */
export function outermost<Of extends { name: string }>(entries: Of[]): Of[] {
  const names = new Set(namesOf(entries));
  return entries.filter(({ name }) => !foldersAbove(name).some((folder) => names.has(folder)));
}
