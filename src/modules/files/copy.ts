import { posix } from "node:path";
import type { Value } from "../../base/values/value.ts";
import type { HostReader, PathInfo } from "../../host/reader.ts";
import { dumpJson, toText } from "../../template/index.ts";
import { type ArgsOf, anything, flag } from "../fields.ts";
import { type Context, defineModule } from "../module.ts";
import { type WantedAttributes, wantedAttributes } from "./common/attributes.ts";
import {
  destinationFields,
  type FileCopy,
  inspectFileCopy,
  planFileCopy,
  type SourceFile,
  sourceFileOf,
} from "./common/file-copy.ts";
import { fileMode } from "./common/mode.ts";
import { contentOf, inspectPath, missingParents, newFolders, pathField } from "./common/paths.ts";
import { toBytes } from "./common/text.ts";

const fields = {
  src: pathField(
    "A file or folder of the playbook's. A folder that ends in / gives only what is in it.",
  ).optional(),
  content: anything("The content, in place of src. A list or mapping is written as JSON.").optional(),
  ...destinationFields,
  remote_src: flag("src is a file on the host.").default(false),
  directory_mode: fileMode("The permissions of the folders that it makes.").optional(),
};

type Args = ArgsOf<typeof fields>;

interface Copies {
  files: FileCopy[];
  /** To be made, outermost first. */
  folders: PathInfo[];
  isTree: boolean;
}

function fromContent(content: Value = null): SourceFile {
  const isData = content instanceof Map || Array.isArray(content);
  return { content: toBytes(isData ? dumpJson(content, { ascii: true }) : toText(content ?? "")) };
}

async function fromHost(host: HostReader, src: string): Promise<SourceFile> {
  const found = await inspectPath(host, src, { content: true, follow: true });
  return { content: contentOf(found), name: posix.basename(src), mode: found.mode };
}

async function inspectTree(
  args: Args,
  root: string,
  names: string[],
  { host, source }: Context,
): Promise<Copies> {
  const top = posix.join(args.dest, args.src?.endsWith("/") ? "" : posix.basename(root));
  const isFolder = (name: string) => name.endsWith("/");
  const folderNames = ["", ...names.filter(isFolder).map((name) => name.slice(0, -1))];
  const inspectOne = async (name: string) => {
    const file = source(posix.join(root, name), "files");
    return inspectFileCopy({ ...args, dest: posix.join(top, name) }, sourceFileOf(file, file.read()), host);
  };
  const [folders, files] = await Promise.all([
    Promise.all(folderNames.map((name) => inspectPath(host, posix.join(top, name), { follow: true }))),
    Promise.all(names.filter((name) => !isFolder(name)).map(inspectOne)),
  ]);
  const above = folders[0] ? await missingParents(host, folders[0]) : [];
  const missing = [...above, ...folders.filter(({ type }) => type === "absent")];
  return { files: files.map((file) => ({ ...file, folders: missing })), folders: missing, isTree: true };
}

async function inspectCopies(args: Args, context: Context): Promise<Copies> {
  const { host } = context;
  const one = async (sourceFile: SourceFile | Promise<SourceFile>) => {
    const file = await inspectFileCopy(args, sourceFile, host);
    return { files: [file], folders: file.folders, isTree: false };
  };
  if (args.src === undefined) return one(fromContent(args.content));
  if (args.remote_src) return one(fromHost(host, args.src));
  const source = context.source(args.src, "files");
  const names = source.contents();
  return names ? inspectTree(args, source.path, names, context) : one(sourceFileOf(source, source.read()));
}

export const copy = defineModule({
  name: "copy",
  summary: "Puts a file, a folder or some text on the host.",
  notes:
    "Returns dest, checksum, size, mode, owner, group and backup_file. With remote_src it copies one file.",
  example: 'copy:\n  dest: /etc/queue.d/pool.conf\n  content: "pool 200\\n"\n  mode: "0644"',
  fields,
  effect: "changes",
  check: (given) => (given.has("src") === given.has("content") ? "give either src or content" : undefined),
  inspect: (args, context): Promise<[Copies, WantedAttributes]> =>
    Promise.all([
      inspectCopies(args, context),
      wantedAttributes({ ...args, mode: args.directory_mode }, context.host),
    ]),
  plan(args, [{ files, folders, isTree }, forFolders]) {
    const plans = files.map((file) => planFileCopy(args, file));
    return {
      result: isTree ? { dest: posix.join(args.dest, "/") } : { ...plans[0]?.result },
      changes: [...newFolders(folders, forFolders), ...plans.flatMap(({ changes }) => changes)],
    };
  },
});
