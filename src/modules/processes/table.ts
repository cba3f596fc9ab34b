import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { type Command, sh } from "../../base/shell.ts";
import type { HostReader, Invocation, Output } from "../../host/reader.ts";

/** The unit of times in /proc, whatever the kernel's own clock rate. */
export const TICKS_PER_SECOND = 100;
const CANNOT_EXECUTE = 126;
/** How many processes one command asks about. */
const BATCH = 2000;

/** What /proc/PID/stat tells. */
export interface Entry {
  pid: number;
  ppid: number;
  /** The kernel's name for the program, at most 15 bytes. */
  name: string;
  zombie: boolean;
  /** By a signal or a debugger. */
  stopped: boolean;
  terminal?: string;
  /** In ticks since boot. With the PID, it names one process for good. */
  start: number;
}

export interface ProcessTable {
  entries: Map<number, Entry>;
  /** The process that read the table. */
  reader: number;
  ageOf(entry: Entry): number;
}

export interface Details {
  argv: string[];
  user: string;
  uid: number;
  unit?: string;
}

function terminalName(device: number): string | undefined {
  if (device === 0) return undefined;
  const major = (device >> 8) & 0xfff;
  const minor = (device & 0xff) | ((device >>> 12) & 0xfff00);
  if (major === 136) return `pts/${minor}`;
  if (major === 4) return minor < 64 ? `tty${minor}` : `ttyS${minor - 64}`;
  return `${major}:${minor}`;
}

/** The name may hold spaces and parentheses, so the fields are counted from the last one. */
export function parseStat(stat: string): Entry {
  const close = stat.lastIndexOf(")");
  const fields = stat.slice(close + 2).split(" ");
  return {
    pid: Number.parseInt(stat, 10),
    ppid: Number(fields[1]),
    name: stat.slice(stat.indexOf("(") + 1, close),
    // A process whose first thread has ended looks like a zombie while the others run.
    zombie: fields[0] === "Z" && fields[17] === "1",
    stopped: fields[0] === "T" || fields[0] === "t",
    terminal: terminalName(Number(fields[4])),
    start: Number(fields[19]),
  };
}

/** Runs one program in /proc, with no shell around it, so that a host that is out of processes can be listed. */
export function frugally(...words: (Command | string)[]): Invocation {
  return { script: sh`${words}`, words, cwd: "/proc", frugal: true, bytes: LIMITS.listingBytes };
}

/**
 * One `grep` reads any number of files. It puts the file's name before each NUL-ended record,
 * so no process can pose as another through its name or arguments.
 */
const dump = (...files: (Command | string)[]) => frugally("grep", "-sazH", "", ...files);

/** Both programs exit with 1 or 2 if a process has ended meanwhile. */
function recordsOf({ code, stdout, stderr, cut }: Output): Map<string, string[]> {
  if (cut.includes("stdout"))
    throw new TaskFailure(`the process table is larger than ${formatBytes(LIMITS.listingBytes)}`);
  if (code > 2 || (code === 2 && stdout.length === 0 && stderr.length > 0))
    throw new TaskFailure(`cannot read /proc: ${`${stderr}`.trim() || `exit code ${code}`}`);
  const records = new Map<string, string[]>();
  for (const record of stdout.toString().split("\0")) {
    const colon = record.indexOf(":");
    if (colon < 0) continue;
    const file = record.slice(0, colon);
    if (!records.has(file)) records.set(file, []);
    records.get(file)?.push(record.slice(colon + 1));
  }
  return records;
}

async function readRecords(host: HostReader, programs: Invocation[]): Promise<Map<string, string[]>> {
  const outputs = await Promise.all(programs.map((program) => host.run(program)));
  return new Map(outputs.flatMap((output) => [...recordsOf(output)]));
}

async function readStats(host: HostReader): Promise<Map<string, string[]>> {
  const whole = await host.run(dump(sh`[0-9]*/stat self/stat uptime`));
  if (whole.code !== CANNOT_EXECUTE) return recordsOf(whole);
  // From about 100,000 processes the names pass the kernel's limit on arguments, so they go by their last digit.
  const tenths = [..."0123456789"].map((digit) => dump(sh`*${digit}/stat`));
  return readRecords(host, [...tenths, dump("self/stat", "uptime")]);
}

/** Costs one fork, and cannot block on a process that is stuck in the kernel. */
export async function readTable(host: HostReader): Promise<ProcessTable> {
  const records = await readStats(host);
  const uptime = Number.parseFloat(records.get("uptime")?.[0] ?? "");
  if (Number.isNaN(uptime))
    throw new TaskFailure("cannot list processes: it takes Linux's /proc and GNU grep");
  const entries = [...records]
    .filter(([file]) => file.endsWith("/stat"))
    .map(([, [stat = ""]]) => parseStat(stat));
  return {
    entries: new Map(entries.map((entry) => [entry.pid, entry])),
    reader: Number.parseInt(records.get("self/stat")?.[0] ?? "", 10),
    ageOf: (entry) => Math.max(0, Math.floor(uptime - entry.start / TICKS_PER_SECOND)),
  };
}

/** Costs two forks for each batch. Kernel threads, and processes that have ended, are left out. */
export async function readDetails(host: HostReader, pids: number[]): Promise<Map<number, Details>> {
  const details = new Map<number, Details>();
  const batches = Array.from({ length: Math.ceil(pids.length / BATCH) }, (_, at) =>
    pids.slice(at * BATCH, (at + 1) * BATCH),
  );
  const records = await readRecords(
    host,
    batches.flatMap((batch) => [
      dump(...batch.flatMap((pid) => [`${pid}/cmdline`, `${pid}/cgroup`])),
      frugally("stat", "--printf", "%n:%U %u\\0", ...batch.map(String)),
    ]),
  );
  for (const pid of pids) {
    const argv = records.get(`${pid}/cmdline`);
    const [name, uid] = records.get(String(pid))?.[0]?.split(/ (?=\d+$)/) ?? [];
    if (!argv || !name || !uid) continue;
    const unit = /\/([^/\n]+\.service)$/m.exec(records.get(`${pid}/cgroup`)?.[0] ?? "")?.[1];
    details.set(pid, { argv, user: name === "UNKNOWN" ? uid : name, uid: Number(uid), unit });
  }
  return details;
}

/** Under `hidepid`, a table that lacks a process does not show that it is not there. */
export function checkAllVisible({ entries }: ProcessTable): void {
  if (!entries.has(1))
    throw new TaskFailure("/proc hides other users' processes from this login; it needs -b");
}

/** Nearest first. */
export function ancestorsOf({ entries }: ProcessTable, pid: number): Entry[] {
  const chain = new Set<Entry>();
  let parent = entries.get(entries.get(pid)?.ppid ?? 0);
  // The table is not read in one instant, so a reused PID can close a loop.
  for (; parent && !chain.has(parent); parent = entries.get(parent.ppid)) chain.add(parent);
  return [...chain];
}
