import type { Lab } from "../lab/lab.ts";
import { type Case, REGISTERED } from "./cases.ts";
import { freshFolder, stateOf } from "./site.ts";

/** One task on one host, as either tool reports it. */
export interface Step {
  host: string;
  module: string;
  status: string;
  /** What a `debug` showed, once for each item of its loop. */
  messages: string[];
}

export interface Outcome {
  succeeded: boolean;
  /** By host. */
  tasks: Record<string, string[]>;
  registered: Record<string, unknown>;
  files: Record<string, Record<string, string>>;
}

/** These steer the run, and only Ansible reports them as tasks. */
const CONTROL_FLOW = /^(meta|gather_facts|(include|import)_(tasks|role))$/;

const VARYING = `start end stop delta elapsed atime mtime ctime inode dev backup_file blocks block_size version
  attributes attr_flags discovered_interpreter_python changed_when_result`;
/** docs/ansible-differences.md lists these as not returned. */
const LEFT_OUT = "invocation diff exception warnings deprecations failed_when_suppressed_exception";

/** Drops what is not compared. Why a task failed is said in each tool's own words. */
export function comparable(value: unknown, ignore: string[] = []): unknown {
  if (Array.isArray(value)) return value.map((item) => comparable(item, ignore));
  if (value === null || typeof value !== "object") return value;
  const dropped = [
    ...`${VARYING} ${LEFT_OUT}`.split(/\s+/),
    ...ignore,
    ...("failed" in value && value.failed ? ["msg"] : []),
  ];
  const kept = Object.entries(value).filter(([key]) => !dropped.includes(key));
  return Object.fromEntries(kept.map(([key, item]) => [key, comparable(item, ignore)]));
}

async function filesOf(lab: Lab, { machines, look }: Case, first?: (name: string) => string) {
  const states = machines.map(
    async (name) => [name, await stateOf(lab.host(name), look, first?.(name))] as const,
  );
  return Object.fromEntries((await Promise.all(states)).filter(([, files]) => Object.keys(files).length > 0));
}

export const currentFiles = (lab: Lab, one: Case) => filesOf(lab, one);

/** Sets the hosts up, puts the playbook in the operator's /play, and gives the files as they then are. */
export async function prepare(lab: Lab, one: Case, playbook: string): Promise<Outcome["files"]> {
  const [files] = await Promise.all([
    filesOf(lab, one, (name) => `${freshFolder("/case")}\n${name === "operator" ? "" : (one.given ?? "")}`),
    lab.operator.sh(freshFolder("/play", { "case.yaml": playbook, ...one.files })),
  ]);
  return files;
}

export async function outcomeOf(lab: Lab, one: Case, code: number, steps: Step[]): Promise<Outcome> {
  const outcome: Outcome = {
    succeeded: code === 0,
    tasks: {},
    registered: {},
    files: await currentFiles(lab, one),
  };
  for (const { host, module, status, messages } of steps.toSorted((a, b) => a.host.localeCompare(b.host))) {
    const shown = module === "debug" && /ok|changed/.test(status) ? messages : [];
    if (shown[0]?.startsWith(REGISTERED)) {
      outcome.registered[host] = comparable(JSON.parse(shown[0].slice(REGISTERED.length)), one.ignore);
    } else if (!CONTROL_FLOW.test(module)) {
      outcome.tasks[host] ??= [];
      outcome.tasks[host].push(
        [
          `${module.replace("systemd_service", "systemd")} ${status}`,
          ...(one.ignore?.includes("shown") ? [] : shown),
        ].join(" | "),
      );
    }
  }
  return outcome;
}
