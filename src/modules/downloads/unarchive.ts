import { TaskFailure } from "../../base/errors/task-failure.ts";
import { credentialsInLine } from "../../base/text/credentials.ts";
import { readTree } from "../../changes/tree/read.ts";
import type { HostReader } from "../../host/reader.ts";
import { type ArgsOf, flag, integer, notBoth, textList } from "../fields.ts";
import { attributeFields, describe, findNumber, wantedAttributes } from "../files/common/attributes.ts";
import { inspectPath, pathField, resultPath } from "../files/common/paths.ts";
import { type Context, defineModule } from "../module.ts";
import { withoutPassword } from "../network/address.ts";
import { type Choice, unpackArchive } from "./archive.ts";
import { isUrl } from "./download.ts";
import { entriesOf } from "./entries.ts";
import type { Member } from "./members.ts";
import { type Archive, fromHost, fromPlaybook, fromUrl } from "./source.ts";
import { tarOptions } from "./tar-options.ts";

const fields = {
  src: pathField("An archive of the playbook's. With remote_src, a file on the host or an address."),
  dest: pathField("The folder to unpack it in, which must be there."),
  remote_src: flag("src is on the host, or is downloaded there.").optional(),
  copy: flag("The opposite of remote_src.").optional(),
  creates: pathField("Skip the task if this path is there.").optional(),
  ...attributeFields,
  include: textList("Unpack only these members.").default([]),
  exclude: textList("Leave out the members that match these patterns.").default([]),
  extra_opts: tarOptions.optional(),
  keep_newer: flag("Leave a file that is not older than a tar archive's.").default(false),
  list_files: flag("Return the members' names as `files`.").default(false),
  validate_certs: flag("Check the certificate of the server that src names.").default(true),
  io_buffer_size: integer("It has no effect.").optional(),
};

type Args = ArgsOf<typeof fields>;

const HANDLERS: Record<string, string> = { unzip: "ZipArchive", gzip: "TgzArchive" };

const choiceOf = ({ include, exclude, extra_opts }: Args): Choice => ({
  include: include.filter(Boolean),
  exclude: exclude.filter(Boolean),
  options: extra_opts?.choosing ?? [],
});

function findArchive(args: Args, context: Context): Promise<Archive> {
  const { src, remote_src = args.copy === false } = args;
  const choice = choiceOf(args);
  const option = [...choice.include, ...choice.exclude].find((pattern) => pattern.startsWith("-"));
  if (option)
    throw new TaskFailure(`the pattern ${option} would pass for an option; write [-]${option.slice(1)}`);
  if (!isUrl(src)) return (remote_src ? fromHost : fromPlaybook)(src, choice, context);
  if (!remote_src) throw new TaskFailure("src is an address, so the task needs remote_src: true");
  return fromUrl(src, args.validate_certs, choice, context);
}

/** tar goes by an owner's name if the host knows it, and otherwise by the archive's number. */
async function withHostsOwners(host: HostReader, members: Member[]): Promise<Member[]> {
  const numbers = async (kind: "user" | "group", names: (string | undefined)[]) =>
    new Map(
      await Promise.all(
        [...new Set(names)].map(async (name) => [name, await findNumber(host, kind, name)] as const),
      ),
    );
  const [uids, gids] = await Promise.all([
    numbers(
      "user",
      members.map(({ owner }) => owner),
    ),
    numbers(
      "group",
      members.map(({ group }) => group),
    ),
  ]);
  return members.map((member) => ({
    ...member,
    uid: uids.get(member.owner) ?? member.uid,
    gid: gids.get(member.group) ?? member.gid,
  }));
}

async function inspect(args: Args, context: Context) {
  const { host } = context;
  if (args.creates && (await inspectPath(host, args.creates, { follow: true })).type !== "absent")
    return undefined;
  const [folder, wanted] = await Promise.all([
    inspectPath(host, args.dest, { follow: true }),
    wantedAttributes(args, host),
  ]);
  if (folder.type !== "directory")
    throw new TaskFailure(`dest must be a folder that is there, and ${folder.path} is not`);
  const archive = await findArchive(args, context);
  const isZip = archive.format === "unzip";
  const { choosing = [], sameOwner, samePermissions } = args.extra_opts ?? {};
  if (isZip && (args.keep_newer || choosing.length > 0 || (sameOwner ?? samePermissions) !== undefined))
    throw new TaskFailure(`${archive.name} is a zip file, and extra_opts and keep_newer are only for tar`);
  const isRoot = wanted.identity.uid === 0;
  const keepsOwners = !isZip && (sameOwner ?? isRoot);
  const dest = folder.realPath ?? folder.path;
  const [members, now] = await Promise.all([
    keepsOwners ? withHostsOwners(host, archive.members) : archive.members,
    readTree(
      host,
      dest,
      archive.members.map(({ name }) => name),
    ),
  ]);
  const entries = entriesOf({
    ...{ archive: archive.name, dest, members, now, wanted, isZip, keepsOwners },
    keepsModes: samePermissions ?? isRoot,
    keepsNewer: args.keep_newer,
  });
  return { archive, folder, dest, wanted, entries };
}

export const unarchive = defineModule({
  name: "unarchive",
  summary: "Unpacks a tar or zip archive in a folder on the host.",
  notes:
    "A tar archive may be compressed with gzip, bzip2, xz or zstd. It needs GNU tar or unzip on the host, " +
    "and also here for an archive of the playbook's. The plan lists what is added and replaced. " +
    "Returns dest, handler and files.",
  example:
    "unarchive:\n  src: /tmp/etcd.tar.gz\n  dest: /opt/etcd\n  remote_src: true\n  extra_opts: [--strip-components=1]",
  fields,
  effect: "changes",
  check: (given) => notBoth("copy", "remote_src")(given) ?? notBoth("include", "exclude")(given),
  inspect,
  plan(args, facts) {
    if (!facts)
      return { result: { skipped: true, changed: false, msg: `skipped, since ${args.creates} exists` } };
    const { archive, folder, dest, wanted, entries } = facts;
    const { mode, uid, gid } = entries.find(({ name }) => name === ".")?.after ?? folder;
    const owner = uid === wanted.uid ? wanted.owner : undefined;
    const group = gid === wanted.gid ? wanted.group : undefined;
    const result = {
      ...describe(folder, "directory", { ...wanted, mode: () => mode ?? 0, uid, gid, owner, group }),
      size: entries.length > 0 ? undefined : folder.size,
      dest: resultPath(args.dest, folder),
      src: withoutPassword(args.src),
      handler: HANDLERS[archive.format] ?? "TarArchive",
      files: args.list_files ? archive.members.map(({ listed }) => listed) : undefined,
    };
    const fill = (scratch: string) =>
      unpackArchive(
        archive.open(`${scratch}/source`),
        choiceOf(args),
        archive.sum,
        `${scratch}/tree`,
        wanted.identity.umask,
      );
    const change = {
      kind: "tree",
      path: dest,
      origin: archive.name,
      entries,
      upload: archive.upload,
      fill,
    } as const;
    return {
      result,
      changes: entries.length > 0 ? [change] : [],
      credentials: credentialsInLine(result.src),
    };
  },
});
