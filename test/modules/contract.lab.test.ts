import { afterAll, beforeAll, expect, test } from "vitest";
import { Exit } from "../../src/base/errors/problem.ts";
import { Pool } from "../ansible/pool.ts";
import { freshFolder, jsonLines, provision, stateOf } from "../ansible/site.ts";
import { type Lab, startLab } from "../lab/lab.ts";
import { type Case, cases, packages } from "./cases.ts";

/** Every case runs on three hosts, each with one of these as its /bin/sh. */
const SHELLS = ["dash", "bash", "busybox"];
/** The lock, receipts and backups, which only a run that changes something may leave. */
const OURS = /\/runbook[^/]*(\/|$)/;

let labs: Lab[] = [];
let pool: Pool<Lab>;

async function startHosts(): Promise<Lab> {
  const hosts = SHELLS.map((name) => ({ name, systemd: true }));
  const lab = await startLab({ hosts, packages: { debian: packages } });
  await Promise.all(lab.hosts.map(provision));
  await Promise.all(
    lab.hosts.map((host) => host.sh(`ln -sf $(command -v ${host.name}) /bin/sh; usermod -s /bin/sh root`)),
  );
  return lab;
}

beforeAll(async () => {
  labs = await Promise.all([startHosts(), startHosts()]);
  pool = new Pool(labs);
});
afterAll(() => Promise.all(labs.map((lab) => lab.stop())));

const everywhere = (lab: Lab, code = ":") =>
  Promise.all(
    lab.hosts.map((host) => host.sh(`exec dash -ec "$CODE"`, { env: { CODE: `cd /case\n${code}` } })),
  );

/** All the files of each host, what `look` prints, and what was fetched. */
async function observe(lab: Lab, one: Case, { strictly = false } = {}) {
  const counts = ([path]: [string, string]) =>
    (strictly || !OURS.test(path)) && !(one.volatile && new RegExp(one.volatile).test(path));
  const snapshots = await Promise.all(lab.hosts.map((host) => host.snapshot({ times: strictly })));
  return {
    files: snapshots.map((snapshot) => Object.fromEntries(Object.entries(snapshot).filter(counts))),
    look: one.look && (await everywhere(lab, `set +e; ${one.look}\n:`)),
    fetched: one.module === "fetch" && (await stateOf(lab.operator)),
  };
}

async function runbook(lab: Lab, args: string[], state = "/play/state", exit = 0) {
  const { code, stdout, stderr } = await lab.runbook([...args, "--yes", "--json"], {
    env: { RUNBOOK_STATE_DIR: state },
  });
  const events = jsonLines(stdout);
  expect(code, [stderr, ...events.map(({ message }) => message)].filter(Boolean).join("\n")).toBe(exit);
  return events;
}

const apply = (lab: Lab, playbook: string, ...flags: string[]) =>
  runbook(lab, ["apply", `/play/${playbook}.yaml`, "-i", SHELLS.join(","), ...flags]);

const plannedIn = (events: ReturnType<typeof jsonLines>) => events.flatMap(({ planned = [] }) => planned);

async function prepare(lab: Lab, { task, returns, files, given = "" }: Case) {
  const playbook = (...tasks: unknown[]) => JSON.stringify([{ hosts: "all", tasks }]);
  const playbooks = {
    "task.yaml": playbook(task),
    "checked.yaml": playbook(
      { ...task, register: "r" },
      { assert: { that: ["r is not skipped", ...returns] } },
    ),
  };
  await lab.operator.sh(`${freshFolder("/case")}\n${freshFolder("/play", { ...playbooks, ...files })}`);
  await Promise.all(lab.hosts.map((host) => host.sh(freshFolder("/case"))));
  await everywhere(lab, given);
}

async function onlyReads(lab: Lab, one: Case) {
  const before = await observe(lab, one, { strictly: true });
  const events = await apply(lab, "checked");
  expect(events.filter(({ type }) => type === "intent")).toEqual([]);
  expect(await observe(lab, one, { strictly: true }), "it writes nothing").toEqual(before);
}

async function changesAndUndoes(lab: Lab, one: Case) {
  const [before, untouched] = [await observe(lab, one), await observe(lab, one, { strictly: true })];
  const planned = plannedIn(await apply(lab, "task", "--dry-run"));
  expect(await observe(lab, one, { strictly: true }), "inspecting writes nothing").toEqual(untouched);

  const boots = one.reboots ? lab.hosts.map((host) => host.awaitShutdown().then(() => host.boot())) : [];
  const [events] = await Promise.all([apply(lab, "checked"), ...boots]);
  const made = events.flatMap(({ type, changes }) => (type === "intent" ? changes : []));
  const kinds = (changes: { kind: string }[]) => changes.map(({ kind }) => kind).sort();
  expect(made).not.toEqual([]);
  expect(kinds(made.map(({ change }) => change)), "the dry run foresaw the changes").toEqual(kinds(planned));
  await everywhere(lab, one.leaves);

  const again = plannedIn(await apply(lab, "task", "--dry-run"));
  if (one.except.second_plan) expect(again, "the exception is needed").not.toEqual([]);
  else expect(again, "a second plan is empty").toEqual([]);

  // The copy does not know of the first rollback, so the second one really meets the hosts.
  await lab.operator.sh("cp -a /play/state /play/copy");
  const expected = one.except.undo ? await observe(lab, one) : before;
  for (const state of ["/play/state", "/play/copy"]) {
    const exit = state === "/play/copy" && one.except.second_undo ? Exit.needsPerson : Exit.done;
    const undone = (await runbook(lab, ["rollback"], state, exit)).filter(({ type }) => type === "undone");
    expect(undone).toHaveLength(made.length);
    expect(undone.some(({ outcome }) => outcome === "irreversible")).toBe(one.except.undo !== undefined);
    expect(await observe(lab, one), `after the rollback from ${state}`).toEqual(expected);
  }
}

async function inOwnLab(work: (lab: Lab) => Promise<void>) {
  const lab = await startHosts();
  await work(lab).finally(() => lab.stop());
}

for (const one of cases) {
  const use = one.reboots ? inOwnLab : (work: (lab: Lab) => Promise<void>) => pool.use(work);
  test.concurrent(`${one.module} ${one.name}`, () =>
    use(async (lab) => {
      try {
        await prepare(lab, one);
        await (one.leaves === undefined ? onlyReads : changesAndUndoes)(lab, one);
      } finally {
        if (one.finally) await everywhere(lab, one.finally);
      }
    }));
}
