import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes } from "../../base/limits.ts";
import { type Command, sh, shellCode } from "../../base/shell.ts";
import type { HostReader } from "../../host/reader.ts";
import { listing } from "../../host/replies/output.ts";
import { checkAllVisible, type Entry, readDetails, readTable, TICKS_PER_SECOND } from "../processes/table.ts";
import { type CommandLine, parseCommandLine } from "./command-line.ts";
import functions from "./process.sh?raw";

/** One running HAProxy, with all its processes. */
export interface Instance extends CommandLine {
  /** The master process, or the newest worker if there is none. */
  main: Entry;
  hasMaster: boolean;
  /** The newest worker, which takes the new connections. */
  worker: Entry;
  /** The newest worker, and those that a reload has left behind. */
  workerPids: number[];
  /** The systemd service that it runs in, which need not be its own. */
  service?: string;
}

export interface ConfigFile {
  path: string;
  /** As Latin-1. */
  content: string;
  /** When it was last changed, in the ticks since boot that a process's `start` is in. */
  changed: number;
}

export interface Configuration {
  files: ConfigFile[];
  /** The process's own, for the variables in its files. */
  environment: Map<string, string>;
}

/** A script that may call the functions of process.sh. */
export const atProcess = (script: Command): Command => sh`${shellCode(functions)}${script}`;

const newestFirst = (a: Entry, b: Entry) => b.start - a.start || b.pid - a.pid;

export async function findInstances(host: HostReader): Promise<Instance[]> {
  const table = await readTable(host);
  checkAllVisible(table);
  const entries = [...table.entries.values()]
    .filter(({ name, zombie }) => /^haproxy(-systemd|-?[\d.]*)$/.test(name) && !zombie)
    .sort(newestFirst);
  const details = await readDetails(
    host,
    entries.map(({ pid }) => pid),
  );
  const running = entries.flatMap((entry) => {
    const { argv, unit } = details.get(entry.pid) ?? {};
    const commandLine = argv && parseCommandLine(argv);
    return commandLine && !commandLine.checkOnly ? [{ entry, commandLine, unit }] : [];
  });
  // With no master, old workers are known by having been started on the same files.
  const families = new Map<string, typeof running>();
  for (const one of running) {
    const { entry, commandLine, unit } = one;
    const parent = running.find((other) => other.entry.pid === entry.ppid);
    const isMaster = running.some((other) => other.entry.ppid === entry.pid);
    const key = JSON.stringify(parent?.entry.pid ?? (isMaster ? entry.pid : [commandLine.sources, unit]));
    families.set(key, [...(families.get(key) ?? []), one]);
  }
  return [...families].flatMap(([key, family]) => {
    const master = family.find(({ entry }) => String(entry.pid) === key);
    const workers = family.filter((one) => one !== master);
    const [newest] = workers;
    if (!newest) return [];
    return {
      ...(master ?? newest).commandLine,
      main: (master ?? newest).entry,
      hasMaster: master !== undefined,
      worker: newest.entry,
      workerPids: workers.map(({ entry }) => entry.pid),
      service: (master ?? newest).unit,
    };
  });
}

/** Reads files and folders as HAProxy would. With `pid`, their paths are that process's own. */
export async function readConfiguration(
  host: HostReader,
  sources: string[],
  pid?: number,
): Promise<Configuration> {
  const { code, stdout, stderr, cut } = await host.run(
    listing(atProcess(sh`print_configuration ${pid ?? ""} ${sources}`)),
  );
  if (cut.includes("stdout"))
    throw new TaskFailure(`HAProxy's configuration is larger than ${formatBytes(stdout.length)}`);
  if (code !== 0) {
    const cause = `${stderr}`
      .trim()
      .split("\n")
      .at(-1)
      ?.replace(/^.*?(?=\/)/, "");
    throw new TaskFailure(`cannot read HAProxy's configuration: ${cause}`);
  }
  const [now = "", uptime = "", variables = "", ...fields] = stdout.toString("latin1").split("\0");
  const booted = Number.parseFloat(now) - Number.parseFloat(uptime);
  const files: ConfigFile[] = [];
  for (let at = 0; at + 2 < fields.length; at += 3) {
    const [path = "", time = "", content = ""] = fields.slice(at, at + 3);
    const changed = (Number.parseFloat(time) - booted) * TICKS_PER_SECOND;
    files.push({ path: Buffer.from(path, "latin1").toString(), content, changed });
  }
  const pairs = [...variables.matchAll(/^(\w+)=(.*)$/gm)].map(
    ([, name = "", value = ""]) => [name, value] as const,
  );
  return { files, environment: new Map(pairs) };
}
