import * as z from "zod";
import { startOf } from "../../../base/text/cut.ts";

export const LOST = "its data is lost";

/** What a line of etcd's log may mean. The first that fits wins, so "failed to read WAL: no space left" is no damage. */
const CAUSES = [
  ["full disk", /no space left on device|disk quota exceeded/i, "its disk is full"],
  ["disk", /input\/output error|read-only file system/i, "its disk is failing or read-only"],
  ["permission", /permission denied|operation not permitted/i, "it may not open a file or a port"],
  [
    "resources",
    /too many open files|cannot allocate memory|out of memory/i,
    "it is short of memory or open files",
  ],
  ["port", /address already in use/i, "another program has its port"],
  ["lock", /file already locked/i, "another etcd has its data"],
  [
    "setting",
    /flag provided but not defined|flag needs an argument|bad flag syntax|invalid (boolean )?value .* for|not a valid flag|verify(ing)? flags|conflicting environment variable|cannot assign requested address|error setting up initial cluster|error validating peerURLs|--initial-cluster|Failed at step|Failed to (locate executable|execute|load environment)/i,
    "a setting of its unit is wrong",
  ],
  [
    "certificate",
    /x509:|tls:|\.(crt|key|pem)\b|cert(ificate)? (or key )?file|KeyFile/i,
    "a certificate is bad or missing",
  ],
  ["removed", /has been permanently removed/, "the cluster has removed it"],
  ["lost", /has already been bootstrapped|tocommit\(\d+\) is out of range|database file .* is missing/, LOST],
  [
    "damaged",
    /crc mismatch|read wal error|failed to (read|repair) WAL|cannot be repaired|cannot use none as id|state\.commit \d+ is out of range|wal: (file not found|snapshot (not found|mismatch)|slice bounds|conflicting metadata|max entry size)|\[wal\] max entry size|unexpected block type|proto: (Record: |Entry: )?(illegal|wrong wireType|wiretype end group|negative length|integer overflow)|snap: (snapshot file doesn't exist|empty snapshot)|failed to find database snapshot file|does not match with snapshot|invalid database|checksum error|file size too small|failed to get all reachable pages|invalid freelist page|invalid page type|page \d+ already freed|Page expected to be/i,
    "its data is damaged",
  ],
  ["cluster", /cluster ID mismatch/, "its data is that of another cluster than its peers'"],
  [
    "peers",
    /i\/o timeout|no route to host|connection refused|failed to publish local member|publish error|cannot fetch cluster info/i,
    "it cannot reach a peer, as one that is down or behind a firewall, or has no quorum",
  ],
] as const;

export type CauseKind = (typeof CAUSES)[number][0] | "misplaced" | "unknown";

export interface Cause {
  kind: CauseKind;
  /** Completes a sentence about the member. */
  meaning: string;
  /** The line, without its time and stack. */
  line: string;
}

/** The ways in which etcd's two loggers, Go, and systemd say that the process ends. */
const FATAL =
  /^\{"level":"(fatal|panic)"|^[\d:. -]+ C \| |^(panic|fatal error): |^(flag provided but|flag needs an|bad flag syntax|invalid (boolean )?value )|verify(ing)? flags|Failed (at step|to locate executable|to execute|to load environment)/;
/** etcd ends on some errors that it logs as mere warnings. */
const FAILED_START = /"msg":"failed to (start etcd|read WAL)|error setting up initial cluster/;
/** A member that comes back as one that was removed, as with an empty data folder, ends with exit code 0. */
const REMOVED = /the member has been permanently removed/;
const WARNING = /^\{"level":"(warn|error)"|^[\d:. -]+ [WE] \| |rejected connection/;
const SYSTEMD = /^(Start(ed|ing) |Stopp(ed|ing) |Failed to start |\S+\.service: )/;
/** How far back a running member's warnings still tell of its present state. */
const RECENT_LINES = 100;

const field = (line: string, name: string) => {
  const text = new RegExp(`"${name}":("(?:[^"\\\\]|\\\\.)*")`).exec(line)?.[1];
  try {
    return z.string().parse(JSON.parse(text ?? ""));
  } catch {
    return undefined;
  }
};

/** A JSON line may have been cut inside its stack, so its fields are taken one by one. */
function shortened(line: string): string {
  const fields = line.includes('{"level"') ? ["msg", "error"].flatMap((name) => field(line, name) ?? []) : [];
  return startOf((fields.join(": ") || line.replace(/^[\d:. -]+ [A-Z] \| /, "")).trim(), 300);
}

function causeOf(whole: string): Cause {
  const line = shortened(whole);
  const [kind, , meaning] = CAUSES.find(([, pattern]) => pattern.test(line)) ?? [];
  return { kind: kind ?? "unknown", meaning: meaning ?? "the cause is not one that is known", line };
}

export const showsBadData = (cause?: Cause) => ["lost", "damaged", "removed"].includes(cause?.kind ?? "");

/** Why a run ended: its first fatal line, which a stack or the usage may follow. */
export function fatalCause(log: string[]): Cause | undefined {
  const line = log.find((one) => FATAL.test(one)) ?? log.findLast((one) => FAILED_START.test(one));
  return line === undefined ? undefined : causeOf(line);
}

export function removalCause(log: string[]): Cause | undefined {
  const line = log.slice(-RECENT_LINES).find((one) => REMOVED.test(one));
  return line === undefined ? undefined : causeOf(line);
}

/** The last that etcd itself said, for a run that failed with no fatal line. It is never taken for damage. */
export function lastWords(log: string[]): Cause | undefined {
  const line = log.findLast((one) => one.trim() && !SYSTEMD.test(one)) ?? log.findLast(Boolean);
  return line === undefined ? undefined : { ...causeOf(""), line: shortened(line) };
}

/** What a member that still runs complains of. etcd ends on damage, so a warning is no evidence of it. */
export function warningCause(log: string[]): Cause | undefined {
  const warnings = log
    .slice(-RECENT_LINES)
    .filter((line) => WARNING.test(line))
    .map(causeOf);
  const kinds: CauseKind[] = ["full disk", "disk", "resources", "certificate", "cluster", "peers"];
  return kinds.flatMap((kind) => warnings.findLast((cause) => cause.kind === kind) ?? [])[0];
}
