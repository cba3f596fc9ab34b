import { posix } from "node:path";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import type { HostReader, PathInfo } from "../../../host/reader.ts";
import { type ArgsOf, flag } from "../../fields.ts";
import type { Plan, Source } from "../../module.ts";
import { describe, wantedAttributes } from "./attributes.ts";
import { type Flag, type FlagArgs, inspectFlags, writeWithFlags } from "./flags.ts";
import { copiedMode } from "./mode.ts";
import {
  absent,
  followedPath,
  inspectPath,
  leadsToFolder,
  missingParents,
  pathField,
  removal,
  requireParent,
  resultPath,
} from "./paths.ts";
import { backupSuffix, digest, type Target, write, writeFields } from "./write.ts";

export const destinationFields = {
  dest: pathField("The file on the host, or a folder to put it in."),
  ...writeFields,
  mode: copiedMode.optional(),
  force: flag("Replace a file that is already there.").default(true),
  follow: flag("Write through a link at dest; if false, replace the link.").default(true),
};

export const decryptField = flag("Decrypt a source that is encrypted with Ansible Vault.").default(true);

type Args = ArgsOf<typeof destinationFields> & FlagArgs;

/** The content to copy to a host. It has a name and a mode if it came from a file. */
export interface SourceFile {
  content: Buffer;
  name?: string;
  mode?: number;
}

export interface FileCopy extends Target {
  dest: string;
  content: Buffer;
  /** Missing folders above it, if they may be made. */
  folders: PathInfo[];
  flags?: Flag[];
}

export function sourceFileOf({ path, mode }: Source, content: Buffer): SourceFile {
  return { content, name: posix.basename(path), mode };
}

/** The source may be a promise, so that reading it from the host shares a round trip with reading `dest`. */
export async function inspectFileCopy(
  args: Args,
  pending: SourceFile | Promise<SourceFile>,
  host: HostReader,
): Promise<FileCopy> {
  const options = { content: args.force, follow: args.follow };
  const [sourceFile, found, attributes] = await Promise.all([
    pending,
    inspectPath(host, args.dest, options),
    wantedAttributes({ ...args, mode: undefined }, host),
  ]);
  const intoFolder = args.dest.endsWith("/") || (await leadsToFolder(host, found));
  if (intoFolder && !sourceFile.name)
    throw new TaskFailure(`${args.dest} is a folder; with content, dest names the file`);
  const inside = (folder: string) => posix.join(folder, intoFolder ? (sourceFile.name ?? "") : "");
  const before = intoFolder ? await host.path(inside(found.path), options) : found;
  return {
    before,
    dest: intoFolder ? inside(resultPath(args.dest, found)) : followedPath(args.dest, found),
    content: sourceFile.content,
    wanted: {
      ...attributes,
      mode: args.mode === "preserve" ? (current) => sourceFile.mode ?? current : args.mode,
    },
    folders: intoFolder ? await missingParents(host, before) : [],
    flags: await inspectFlags(args, host, [before.type === "link" ? absent(before.path) : before]),
    validate: args.validate,
    backupSuffix: backupSuffix(args),
  };
}

/** The file's own changes: the caller plans `folders` before them. */
export function planFileCopy(
  { force }: Args,
  fileCopy: FileCopy,
): Required<Pick<Plan, "result" | "changes">> {
  const { before: found, dest, content, wanted, folders, flags = [] } = fileCopy;
  if (!force && found.type !== "absent") return { result: { dest }, changes: [] };
  if (folders.length === 0) requireParent(found);
  const before = found.type === "link" ? absent(found.path) : found;
  const { changes, backup } = write({ ...fileCopy, before }, content);
  return {
    result: {
      dest,
      ...describe(before, "file", wanted),
      size: content.length,
      checksum: digest("sha1", content),
      ...(before.content?.equals(content) ? { path: dest } : { md5sum: digest("md5", content) }),
      backup_file: backup,
    },
    changes: writeWithFlags(flags, before === found ? changes : [removal(found), ...changes]),
  };
}
