import { sh, shellCode } from "../../base/shell.ts";
import { TaskFailure } from "../../base/task-failure.ts";
import type { Output, PathInfo } from "../../host/reader.ts";
import { flag, oneOf } from "../fields.ts";
import { defineModule, type Result } from "../module.ts";
import { KINDS, parseStatus, STATUS_FORMAT, statusFields } from "./file-status.ts";
import { digest } from "./file-write.ts";
import { look, pathField, reported } from "./paths.ts";
import script from "./stat.sh?raw";
import { expanding } from "./words.ts";

const KIND_OF = {
  file: KINDS.isreg,
  directory: KINDS.isdir,
  link: KINDS.islnk,
  other: undefined,
  absent: undefined,
};

/** What `found` says wins over the script's `output`, since only it knows of a dry run's changes. */
function fieldsOf(found: PathInfo, output: Output): Result {
  const [line = "", access = "", sum = "", ...leadsTo] = output.stdout.toString().trimEnd().split("\n");
  const real = line === "" ? undefined : parseStatus(line);
  const { mode = 0, size, uid, gid, owner, group } = found;
  const bits = (KIND_OF[found.type] ?? (real?.bits ?? 0) & 0o170000) | mode;
  const may = (letter: string, bit: number) =>
    real?.bits === bits ? access.includes(letter) : (mode & bit) !== 0;
  return {
    ...statusFields({
      ...real,
      bits,
      size,
      uid,
      gid,
      mtime: found.mtime ?? real?.mtime,
      pw_name: real && real.uid === uid ? real.pw_name : owner,
      gr_name: real && real.gid === gid ? real.gr_name : group,
    }),
    readable: may("r", 0o400),
    writeable: may("w", 0o200),
    executable: may("x", 0o100),
    lnk_target: found.target,
    lnk_source: found.target && (leadsTo.join("\n") || found.target),
    checksum: sum.split(" ")[0] || undefined,
  };
}

export const stat = defineModule({
  name: "stat",
  summary: "Tells what stands at a path.",
  notes:
    "Returns `stat`, with exists, isreg, isdir, islnk, mode, size, uid, gid, pw_name, gr_name, mtime, " +
    "checksum, lnk_target, lnk_source and more. Times are whole seconds.",
  example: "stat:\n  path: /etc/queue.conf\nregister: config",
  fields: {
    path: pathField("The path.").alias("dest", "name"),
    follow: flag("Describe what a link points at.").default(false),
    get_checksum: flag("Work out a file's checksum.").default(true),
    checksum_algorithm: oneOf(["md5", "sha1", "sha224", "sha256", "sha384", "sha512"], "Which checksum.")
      .alias("checksum", "checksum_algo")
      .default("sha1"),
    get_mime: flag("Has no effect: the MIME type is never returned.").alias("mime").default(false),
    get_attributes: flag("Has no effect: lsattr's flags are never returned.").default(false),
  },
  effect: "reads",
  inspect({ path, follow, get_checksum, checksum_algorithm }, { host, dryRun }) {
    const summer = get_checksum ? `${checksum_algorithm}sum` : "";
    const settings = sh`path=${expanding(path)} follow=${follow ? "-L" : ""} format=${STATUS_FORMAT} summer=${summer}`;
    // A planned file has only its content to sum. One that is too large to fetch was not planned.
    const found = look(host, path, { follow, content: dryRun && get_checksum }).catch((error) => {
      if (dryRun && error instanceof TaskFailure) return look(host, path, { follow });
      throw error;
    });
    return Promise.all([found, host.run(sh`${settings}\n${shellCode(script)}`)]);
  },
  plan({ path, checksum_algorithm }, [found, output]) {
    if (found.type === "absent") return { result: { stat: { exists: false } } };
    const summed = found.content && { checksum: digest(checksum_algorithm, found.content) };
    return {
      result: { stat: { exists: true, path: reported(path, found), ...fieldsOf(found, output), ...summed } },
    };
  },
});
