import { expect } from "vitest";
import { Exit } from "../../src/base/errors/problem.ts";
import { freshFolder, jsonLines, stateOf } from "../ansible/site.ts";
import type { Lab, LabHost } from "../lab/lab.ts";
import type { Case } from "./cases.ts";

/** Each is the /bin/sh of some of the hosts. */
export const SHELLS = ["dash", "bash", "busybox"];
/** The lock, receipts and backups, which only a run that changes something may leave. */
const OURS = /\/runbook[^/]*(\/|$)/;

/** Where a case runs. */
export interface Bench {
  lab: Lab;
  hosts: LabHost[];
  /** For the task. */
  vars?: Record<string, string>;
  /** Comes before each piece of the case's shell code. */
  prelude?: string;
  /** What a task can change beyond the hosts. `strictly`, it also shows a write that has been taken back. */
  observe?(strictly: boolean): Promise<unknown>;
}

const everywhere = (bench: Bench, code = ":") =>
  Promise.all(
    bench.hosts.map((host) =>
      host.sh(`exec dash -ec "$CODE"`, { env: { CODE: `cd /case\n${bench.prelude ?? ""}\n${code}` } }),
    ),
  );

/** On the operator's host, for the playbooks and the runs. */
const folderOf = ({ hosts }: Bench) => `/play-${hosts[0].name}`;

/** All the files of each host, what `look` prints, what was fetched, and what lies beyond the hosts. */
async function observe(bench: Bench, one: Case, { strictly = false } = {}) {
  const counts = ([path]: [string, string]) =>
    (strictly || !OURS.test(path)) && !(one.volatile && new RegExp(one.volatile).test(path));
  const snapshots = await Promise.all(bench.hosts.map((host) => host.snapshot({ times: strictly })));
  return {
    files: snapshots.map((snapshot) => Object.fromEntries(Object.entries(snapshot).filter(counts))),
    look: one.look && (await everywhere(bench, `set +e; ${one.look}\n:`)),
    fetched: one.module === "fetch" && (await stateOf(bench.lab.operator)),
    beyond: await bench.observe?.(strictly),
  };
}

async function runbook(bench: Bench, args: string[], state = "state", exit = 0) {
  const { code, stdout, stderr } = await bench.lab.runbook([...args, "--yes", "--json"], {
    env: { RUNBOOK_STATE_DIR: `${folderOf(bench)}/${state}` },
  });
  const events = jsonLines(stdout);
  expect(code, [stderr, ...events.map(({ message }) => message)].filter(Boolean).join("\n")).toBe(exit);
  return events;
}

function apply(bench: Bench, playbook: string, { flags = [] as string[], exit = 0 } = {}) {
  const inventory = `${bench.hosts.map(({ name }) => name)},`;
  return runbook(
    bench,
    ["apply", `${folderOf(bench)}/${playbook}.yaml`, "-i", inventory, ...flags],
    "state",
    exit,
  );
}

const plannedIn = (events: ReturnType<typeof jsonLines>) => events.flatMap(({ planned = [] }) => planned);

async function prepare(bench: Bench, { task, returns, files, given = "", inCluster }: Case) {
  const playbook = (...tasks: unknown[]) => JSON.stringify([{ hosts: "all", vars: bench.vars, tasks }]);
  const playbooks = {
    "task.yaml": playbook(task),
    "checked.yaml": playbook(
      { ...task, register: "r" },
      { assert: { that: ["r is not skipped", ...returns] } },
    ),
  };
  // A cluster's cases run side by side, and fetch nothing.
  const fetched = inCluster ? "" : freshFolder("/case");
  await bench.lab.operator.sh(`${fetched}\n${freshFolder(folderOf(bench), { ...playbooks, ...files })}`);
  await Promise.all(bench.hosts.map((host) => host.sh(freshFolder("/case"))));
  await everywhere(bench, given);
}

async function onlyReads(bench: Bench, one: Case) {
  const before = await observe(bench, one, { strictly: true });
  const events = await apply(bench, "checked", { exit: one.exit });
  expect(events.filter(({ type }) => type === "intent" || type === "host-left")).toEqual([]);
  expect(await observe(bench, one, { strictly: true }), "it writes nothing").toEqual(before);
}

async function changesAndUndoes(bench: Bench, one: Case) {
  const [before, untouched] = [await observe(bench, one), await observe(bench, one, { strictly: true })];
  const planned = plannedIn(await apply(bench, "task", { flags: ["--dry-run"] }));
  expect(await observe(bench, one, { strictly: true }), "inspecting writes nothing").toEqual(untouched);

  const boots = one.reboots ? bench.hosts.map((host) => host.awaitShutdown().then(() => host.boot())) : [];
  const [events] = await Promise.all([apply(bench, "checked"), ...boots]);
  const made = events.flatMap(({ type, changes }) => (type === "intent" ? changes : []));
  const kinds = (changes: { kind: string }[]) => changes.map(({ kind }) => kind).sort();
  expect(made).not.toEqual([]);
  expect(kinds(made.map(({ change }) => change)), "the dry run foresaw the changes").toEqual(kinds(planned));
  await everywhere(bench, one.leaves);

  const again = plannedIn(await apply(bench, "task", { flags: ["--dry-run"] }));
  if (one.except.second_plan) expect(again, "the exception is needed").not.toEqual([]);
  else expect(again, "a second plan is empty").toEqual([]);

  // The copy does not know of the first rollback, so the second one really meets the hosts.
  await bench.lab.operator.sh(`cd ${folderOf(bench)}; cp -a state copy`);
  const expected = one.except.undo ? await observe(bench, one) : before;
  for (const state of ["state", "copy"]) {
    const exit = state === "copy" && one.except.second_undo ? Exit.needsPerson : Exit.done;
    const undone = (await runbook(bench, ["rollback"], state, exit)).filter(({ type }) => type === "undone");
    expect(undone).toHaveLength(made.length);
    expect(undone.some(({ outcome }) => outcome === "irreversible")).toBe(one.except.undo !== undefined);
    expect(await observe(bench, one), `after the rollback from ${state}`).toEqual(expected);
  }
}

export async function expectContract(bench: Bench, one: Case): Promise<void> {
  try {
    await prepare(bench, one);
    await (one.leaves === undefined ? onlyReads : changesAndUndoes)(bench, one);
  } finally {
    if (one.finally) await everywhere(bench, one.finally);
  }
}
