import { sh, shellCode } from "../../../base/shell.ts";
import type { Shell } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import type { Installation } from "./installation.ts";
import type { LastRun } from "./last-run.ts";
import functions from "./missing-data.sh?raw";

const SEARCH_SECONDS = 15;
/** The exit code of `timeout`. */
const TIMED_OUT = "124";

/** A write-ahead log's second record holds the IDs of its member and its cluster, as varints of protobuf. */
const METADATA = / 08 01 10(?: [89a-f].)* [0-7]. 1a .. 08((?: [89a-f].)* [0-7].) 10((?: [89a-f].)* [0-7].)?/;
/** Where a replacement leaves the old member's log. */
const SET_ASIDE = /\/member\.broken-\d+\/wal$/;

function idsIn(bytes: string): { member?: string; cluster?: string } {
  const [, member, cluster] = METADATA.exec(bytes) ?? [];
  const decoded = (varint?: string) =>
    varint
      ?.trim()
      .split(" ")
      .reduceRight((id, byte) => (id << 7n) | (BigInt(`0x${byte}`) & 0x7fn), 0n)
      .toString(16);
  return { member: decoded(member), cluster: decoded(cluster) };
}

const linesOf = (printed: string, word: string) =>
  printed
    .split("\n")
    .map((line) => line.split("\t"))
    .filter(([first]) => first === word)
    .map(([, ...rest]) => rest);

const logFolderOf = ({ data_dir, wal_dir }: Installation) =>
  wal_dir ?? (data_dir ? `${data_dir}/member/wal` : "");

/** A log or a database that is where a host's settings say. */
export interface HeldData {
  path: string;
  /** The IDs of the member and the cluster that wrote it, if its log tells. */
  member?: string;
  cluster?: string;
}

export async function readHeldData(host: Shell, installation: Installation): Promise<HeldData | undefined> {
  const { data_dir } = installation;
  if (data_dir === null) return undefined;
  const script = sh`${shellCode(functions)}held_data ${data_dir} ${logFolderOf(installation)}`;
  const printed = outputOf(await host.run(script), "look at etcd's data");
  const [log] = linesOf(printed, "own");
  if (!log && linesOf(printed, "database").length === 0) return undefined;
  return { path: data_dir, ...idsIn(log?.[1] ?? "") };
}

/** Whether a log may be the member's. One that was set aside is an earlier member's, unless it says otherwise. */
function mayBelong([path = "", bytes = ""]: string[], id?: string): boolean {
  const { member } = idsIn(bytes);
  return id && member ? member === id : !SET_ASIDE.test(path);
}

/**
 * An empty folder is weak evidence, so data counts as lost only after a whole search has found it nowhere.
 * `printed` is what missing-data.sh saw, and `id` is the member's, if that is known.
 */
export function weighSearch(run: LastRun, printed: string, folder: string | null, id?: string): LastRun {
  const { cause } = run;
  if (!cause) return run;
  const seen = (word: string) => linesOf(printed, word);
  const doubted = (meaning: string): LastRun => ({ ...run, cause: { ...cause, kind: "misplaced", meaning } });
  const volume = seen("volume")[0]?.[0];
  if (cause.kind !== "lost") return volume ? doubted(`its data seems unfit, but ${volume}`) : run;

  // etcd says this only where it finds no log, so one has come since, as by a mount.
  if (seen("own").length > 0 && cause.line.includes("already been bootstrapped"))
    return { ...run, outdated: true };
  const copies = seen("data")
    .filter((log) => mayBelong(log, id))
    .map(([path = ""]) => path);
  const isDataFolder = (log: string) => log.endsWith("/member/wal") && log !== `${folder}/member/wal`;
  const code = seen("search")[0]?.[0];
  const flag = folder ? `--data-dir=${folder} may be wrong` : "--data-dir is missing, or is not a full path";
  const ended = code === TIMED_OUT ? `did not end in ${SEARCH_SECONDS}s` : "failed";
  const doubts = [
    volume,
    ...copies.map(
      (log) => `${isDataFolder(log) ? log.replace(/\/member\/wal$/, "") : log} has a member's data`,
    ),
    (!folder || (copies.some(isDataFolder) && !volume)) && flag,
    !volume && !copies.every(isDataFolder) && "its log may have been moved, or --wal-dir dropped or changed",
    code !== "0" && `the search for it on the local disks ${ended}`,
  ].filter(Boolean);
  return doubts.length > 0 ? doubted(`it finds no data, but ${doubts.join("; ")}`) : run;
}

/** Data that seems lost or damaged may be on a volume that is not mounted, or in another folder. */
export async function lookForData(
  host: Shell,
  run: LastRun,
  installation: Installation,
  id?: string,
): Promise<LastRun> {
  const { data_dir, unit } = installation;
  const script =
    run.cause?.kind === "lost"
      ? sh`find_data ${data_dir ?? ""} ${unit ?? ""} ${SEARCH_SECONDS} ${logFolderOf(installation)}`
      : sh`unmounted ${data_dir ?? ""}`;
  const { stdout } = await host.run(sh`${shellCode(functions)}${script}`);
  return weighSearch(run, `${stdout}`, data_dir, id);
}
