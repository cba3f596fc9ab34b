import { posix } from "node:path";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import type { Value } from "../../base/values/value.ts";
import type { HostReader, PathInfo } from "../../host/reader.ts";
import { dumpJson, toText } from "../../template/index.ts";
import { type ArgsOf, anything, flag, text } from "../fields.ts";
import { type Context, defineModule, type Source } from "../module.ts";
import { type WantedAttributes, wantedAttributes } from "./common/attributes.ts";
import {
  decryptField,
  destinationFields,
  type FileCopy,
  inspectFileCopy,
  planFileCopy,
  type SourceFile,
  sourceFileOf,
} from "./common/file-copy.ts";
import { flagFields } from "./common/flags.ts";
import { planLink } from "./common/links.ts";
import { fileMode } from "./common/mode.ts";
import { contentOf, inspectPath, missingParents, newFolders, pathField } from "./common/paths.ts";
import { toBytes } from "./common/text.ts";
import { inspectTreeCopy, planTreeCopy, requireCopyable, type TreeCopy } from "./common/tree-copy.ts";
import { digest } from "./common/write.ts";

const fields = {
  src: pathField(
    "A file or folder of the playbook's. A folder that ends in / gives only what is in it.",
  ).optional(),
  content: anything("The content, in place of src. A list or mapping is written as JSON.").optional(),
  ...destinationFields,
  ...flagFields,
  remote_src: flag("src is on the host.").default(false),
  local_follow: flag(
    "Copy what the links in a folder point at; by default, unless the folder is on the host.",
  ).optional(),
  checksum: text("The SHA-1 that the file must have.").optional(),
  decrypt: decryptField,
  directory_mode: fileMode("The permissions of the folders that it makes.").optional(),
};

type Args = ArgsOf<typeof fields>;

interface Copies {
  files: FileCopy[];
  /** To be made, outermost first. */
  folders: PathInfo[];
  isTree: boolean;
  /** Those of a folder that stay links. */
  links?: { found: PathInfo; target: string }[];
  onHost?: TreeCopy;
}

function fromContent(content: Value = null): SourceFile {
  const isData = content instanceof Map || Array.isArray(content);
  return { content: toBytes(isData ? dumpJson(content, { ascii: true }) : toText(content ?? "")) };
}

/** Options that mean nothing for a folder of the host's, or that Ansible applies to something else. */
const NOT_FOR_HOST_FOLDERS = [
  "mode",
  "directory_mode",
  "attributes",
  "backup",
  "validate",
  "local_follow",
] as const;

async function inspectOnHost(args: Args, src: string, host: HostReader): Promise<Copies> {
  const found = await inspectPath(host, src, { content: true, follow: true });
  if (found.type === "directory") {
    const refused = NOT_FOR_HOST_FOLDERS.find((name) => args[name] && args[name] !== "preserve");
    if (refused || !args.force)
      throw new TaskFailure(
        `${refused ?? "force: false"} does not work for a folder with remote_src; copy it without, and use file`,
      );
    const dest = await inspectPath(host, posix.join(args.dest, src.endsWith("/") ? "" : posix.basename(src)));
    return { files: [], folders: [], isTree: true, onHost: await inspectTreeCopy(host, found, dest.path) };
  }
  const file = await inspectFileCopy(
    args,
    { content: contentOf(found), name: posix.basename(src), mode: found.mode },
    host,
  );
  return { files: [file], folders: file.folders, isTree: false };
}

async function inspectTree(
  args: Args,
  folder: Source,
  all: string[],
  { host, source }: Context,
): Promise<Copies> {
  const root = folder.path;
  // An entry, and each folder that holds it.
  const lineage = (name: string) => name.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));
  const followed = new Set(args.local_follow === false ? [] : all.flatMap(lineage));
  const unfollowed = new Map([...(folder.links?.() ?? [])].filter(([link]) => !followed.has(link)));
  const isBehindLink = (name: string) => lineage(name).some((one) => unfollowed.has(one));
  const kept = [...unfollowed].filter(([link]) => !isBehindLink(posix.dirname(link)));
  const names = all.filter((name) => !isBehindLink(name));
  const top = posix.join(args.dest, args.src?.endsWith("/") ? "" : posix.basename(root));
  const isFolder = (name: string) => name.endsWith("/");
  const folderNames = ["", ...names.filter(isFolder).map((name) => name.slice(0, -1))];
  const sources = new Map(
    names.filter((name) => !isFolder(name)).map((name) => [name, source(posix.join(root, name), "files")]),
  );
  requireCopyable(root, [...sources.values()]);
  const inspectOne = async ([name, file]: [string, Source]) =>
    inspectFileCopy({ ...args, dest: posix.join(top, name) }, sourceFileOf(file, file.read(args)), host);
  const [links, folders, files] = await Promise.all([
    Promise.all(
      kept.map(async ([name, target]) => ({ found: await inspectPath(host, posix.join(top, name)), target })),
    ),
    Promise.all(folderNames.map((name) => inspectPath(host, posix.join(top, name), { follow: true }))),
    Promise.all([...sources].map(inspectOne)),
  ]);
  const above = folders[0] ? await missingParents(host, folders[0]) : [];
  const missing = [...above, ...folders.filter(({ type }) => type === "absent")];
  return {
    files: files.map((file) => ({ ...file, folders: missing })),
    folders: missing,
    isTree: true,
    links,
  };
}

async function inspectCopies(args: Args, context: Context): Promise<Copies> {
  const { host } = context;
  const one = async (sourceFile: SourceFile) => {
    const file = await inspectFileCopy(args, sourceFile, host);
    return { files: [file], folders: file.folders, isTree: false };
  };
  if (args.src === undefined) return one(fromContent(args.content));
  if (args.remote_src) return inspectOnHost(args, args.src, host);
  const source = context.source(args.src, "files");
  const names = source.contents();
  return names ? inspectTree(args, source, names, context) : one(sourceFileOf(source, source.read(args)));
}

export const copy = defineModule({
  name: "copy",
  summary: "Puts a file, a folder or some text on the host.",
  notes:
    "Returns dest, checksum, md5sum, size, mode, owner, group and backup_file. A link in a folder that leads nowhere, or in a loop, stays a link.",
  example: 'copy:\n  dest: /etc/queue.d/pool.conf\n  content: "pool 200\\n"\n  mode: "0644"',
  fields,
  effect: "changes",
  check: (given) => (given.has("src") === given.has("content") ? "give either src or content" : undefined),
  inspect: (args, context): Promise<[Copies, WantedAttributes]> =>
    Promise.all([
      inspectCopies(args, context),
      wantedAttributes({ ...args, mode: args.directory_mode }, context.host),
    ]),
  plan(args, [{ files, folders, isTree, links = [], onHost }, forFolders]) {
    const { src, dest, checksum, remote_src } = args;
    const owner = { ...forFolders, mode: undefined };
    if (onHost)
      return { result: { src, dest, checksum: null, md5sum: null }, changes: planTreeCopy(onHost, owner) };
    const wrong = checksum ? files.find(({ content }) => digest("sha1", content) !== checksum) : undefined;
    if (wrong) throw new TaskFailure(`the content for ${wrong.dest} does not have the checksum ${checksum}`);
    const plans = files.map((file) => planFileCopy(args, file));
    const ofSource = remote_src && files[0] && { src, md5sum: digest("md5", files[0].content) };
    return {
      result:
        isTree && files.length !== 1 ? { dest: posix.join(dest, "/") } : { ...plans[0]?.result, ...ofSource },
      changes: [
        ...newFolders(folders, forFolders),
        ...plans.flatMap(({ changes }) => changes),
        ...links.flatMap(({ found, target }) =>
          planLink({ ...found, parentExists: true }, target, true, owner),
        ),
      ],
    };
  },
});
