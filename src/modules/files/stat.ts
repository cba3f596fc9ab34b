import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh, shellCode } from "../../base/shell.ts";
import { Unreadable } from "../../base/values/value.ts";
import type { HostReader, Identity, PathInfo } from "../../host/reader.ts";
import { outputOf } from "../../host/replies/output.ts";
import { expanding } from "../commands/words.ts";
import { type ArgsOf, flag } from "../fields.ts";
import { defineModule, type Result } from "../module.ts";
import { describeFlags } from "./common/flags.ts";
import { expandPath, inspectPath, pathField, resultPath } from "./common/paths.ts";
import { checksumAlgorithm, KINDS, parseStatus, STATUS_FORMAT, statusFields } from "./common/status.ts";
import { digest } from "./common/write.ts";
import script from "./stat.sh?raw";

const fields = {
  path: pathField("The path.").alias("dest", "name"),
  follow: flag("Describe what a link points at.").default(false),
  get_checksum: flag("Work out a file's checksum.").default(true),
  checksum_algorithm: checksumAlgorithm,
  get_mime: flag("Return mimetype and charset, from the host's file.")
    .alias("mime", "mime_type", "mime-type")
    .default(true),
  get_attributes: flag("Return attributes, attr_flags and version, from the host's lsattr.")
    .alias("attr", "attributes")
    .default(true),
};

type Args = ArgsOf<typeof fields>;
type Facts = [found: PathInfo, details?: Result];

/** From a line of `stat -c '%b %o %t %T'`. A device's number is put together as glibc does it. */
function storage(line: string): Result {
  const [blocks, block_size] = line.split(" ").map(Number);
  const [, , major = 0, minor = 0] = line.split(" ").map((digits) => Number.parseInt(digits, 16));
  return { blocks, block_size, device_type: major * 256 + (minor % 256) + Math.floor(minor / 256) * 2 ** 20 };
}

function mediaType(line: string): Result {
  const [, mimetype = "unknown", charset = "unknown"] = /^(\S+); charset=(\S+)/.exec(line) ?? [];
  return { mimetype, charset };
}

async function measure(
  host: HostReader,
  { path, follow, get_checksum, checksum_algorithm, get_mime, get_attributes }: Args,
): Promise<Facts> {
  const summer = get_checksum ? `${checksum_algorithm}sum` : "";
  const expanded = await expandPath(host, path);
  const word = expanded === path ? expanding(path) : expanded;
  const settings = sh`path=${word} follow=${follow ? "-L" : ""} format=${STATUS_FORMAT} summer=${summer}
mime=${get_mime ? "set" : ""} flags=${get_attributes ? "set" : ""}`;
  const [found, output] = await Promise.all([
    inspectPath(host, path, { follow }),
    host.lookInto(expanded, sh`${settings}\n${shellCode(script)}`),
  ]);
  if (found.type === "absent" || (output.code === 0 && output.stdout.length === 0)) return [found];
  const [status = "", blocks = "", access = "", mime = "", flags = "", sum = "", ...leadsTo] = outputOf(
    output,
    `read ${path}`,
  )
    .trimEnd()
    .split("\n");
  const details = {
    ...statusFields(parseStatus(status)),
    ...storage(blocks),
    ...(get_mime && mediaType(mime)),
    ...(get_attributes && describeFlags(flags)),
    readable: access.includes("r"),
    writeable: access.includes("w"),
    executable: access.includes("x"),
    lnk_source: leadsTo.join("\n") || undefined,
    checksum: sum.split(" ")[0] || undefined,
  };
  return [found, details];
}

/** What the user may do with a path, as the three bits rwx. */
function rightsOf(user: Identity, { type, mode = 0, uid, gid }: PathInfo): number {
  if (type === "absent") return 0;
  if (user.uid === 0) return type === "directory" || mode & 0o111 ? 7 : 6;
  if (user.uid === uid) return mode >> 6;
  return user.gid === gid ? mode >> 3 : mode;
}

/** For a dry run: a command on the host would not see the changes that are planned so far. */
async function predict(host: HostReader, args: Args): Promise<Facts> {
  const { path, follow, get_checksum, checksum_algorithm } = args;
  const found = await inspectPath(host, path, { follow, content: get_checksum }).catch((error: unknown) => {
    if (error instanceof TaskFailure) return inspectPath(host, path, { follow });
    throw error;
  });
  if (found.type === "absent") return [found];
  // No plan makes a socket or a device.
  if (found.type === "other") return measure(host, args);
  const { size, uid, gid, mtime, owner, group, content } = found;
  const [user, end] = await Promise.all([
    host.identity(),
    found.type === "link" ? inspectPath(host, path, { follow: true }) : found,
  ]);
  const rights = rightsOf(user, end);
  const bits =
    { file: KINDS.isreg, directory: KINDS.isdir, link: KINDS.islnk }[found.type] | (found.mode ?? 0o777);
  const unknown = new Unreadable("unknown", "a real run of stat");
  const unpredicted = [
    ...["atime", "ctime", "inode", "nlink", "dev", "blocks", "block_size", "device_type"],
    ...(args.get_mime ? ["mimetype", "charset"] : []),
    ...(args.get_attributes ? ["version", "attributes", "attr_flags"] : []),
  ];
  const checksum = content ? digest(checksum_algorithm, content) : unknown;
  const details = {
    ...statusFields({ bits, size, uid, gid, mtime }),
    ...Object.fromEntries(unpredicted.map((name) => [name, unknown])),
    pw_name: owner ?? unknown,
    gr_name: group ?? unknown,
    readable: (rights & 4) !== 0,
    writeable: (rights & 2) !== 0,
    executable: (rights & 1) !== 0,
    lnk_source: found.type === "link" ? end.path : undefined,
    checksum: found.type === "file" && get_checksum ? checksum : undefined,
  };
  return [found, details];
}

export const stat = defineModule({
  name: "stat",
  summary: "Tells what stands at a path.",
  notes:
    "Returns `stat`, with exists, isreg, isdir, islnk, mode, size, uid, gid, pw_name, gr_name, mtime, " +
    "checksum, lnk_target, lnk_source and more. Times are whole seconds. A dry run describes the path as " +
    "planned so far, and leaves unknown what a plan does not tell, such as atime, inode and mimetype.",
  example: "stat:\n  path: /etc/queue.conf\nregister: config",
  fields,
  effect: "reads",
  inspect: (args, { host, dryRun }) => (dryRun ? predict : measure)(host, args),
  plan({ path }, [found, details]) {
    if (!details) return { result: { stat: { exists: false } } };
    return {
      result: { stat: { exists: true, path: resultPath(path, found), ...details, lnk_target: found.target } },
    };
  },
});
