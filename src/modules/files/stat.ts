import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh, shellCode } from "../../base/shell.ts";
import { Unreadable } from "../../base/values/value.ts";
import type { HostReader, Identity, PathInfo } from "../../host/reader.ts";
import { outputOf } from "../commands/result.ts";
import { expanding } from "../commands/words.ts";
import { type ArgsOf, flag, oneOf } from "../fields.ts";
import { defineModule, type Result } from "../module.ts";
import { expandPath, inspectPath, pathField, resultPath } from "./common/paths.ts";
import { KINDS, parseStatus, STATUS_FORMAT, statusFields } from "./common/status.ts";
import { digest } from "./common/write.ts";
import script from "./stat.sh?raw";

const fields = {
  path: pathField("The path.").alias("dest", "name"),
  follow: flag("Describe what a link points at.").default(false),
  get_checksum: flag("Work out a file's checksum.").default(true),
  checksum_algorithm: oneOf(["md5", "sha1", "sha224", "sha256", "sha384", "sha512"], "Which checksum.")
    .alias("checksum", "checksum_algo")
    .default("sha1"),
  get_mime: flag("Has no effect: the MIME type is never returned.").alias("mime").default(false),
  get_attributes: flag("Has no effect: lsattr's flags are never returned.").default(false),
};

type Args = ArgsOf<typeof fields>;
type Facts = [found: PathInfo, details?: Result];

async function measure(
  host: HostReader,
  { path, follow, get_checksum, checksum_algorithm }: Args,
): Promise<Facts> {
  const summer = get_checksum ? `${checksum_algorithm}sum` : "";
  const expanded = await expandPath(host, path);
  const word = expanded === path ? expanding(path) : expanded;
  const settings = sh`path=${word} follow=${follow ? "-L" : ""} format=${STATUS_FORMAT} summer=${summer}`;
  const [found, output] = await Promise.all([
    inspectPath(host, path, { follow }),
    host.lookInto(expanded, sh`${settings}\n${shellCode(script)}`),
  ]);
  if (found.type === "absent" || output.stdout.length === 0) return [found];
  const [status = "", access = "", sum = "", ...leadsTo] = outputOf(output, `read ${path}`)
    .trimEnd()
    .split("\n");
  const details = {
    ...statusFields(parseStatus(status)),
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
  const checksum = content ? digest(checksum_algorithm, content) : unknown;
  const details = {
    ...statusFields({ bits, size, uid, gid, mtime }),
    ...Object.fromEntries(["atime", "ctime", "inode", "nlink", "dev"].map((name) => [name, unknown])),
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
    "planned so far, and leaves atime, ctime, inode, nlink and dev unknown.",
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
