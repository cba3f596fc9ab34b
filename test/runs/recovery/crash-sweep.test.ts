import { describe, expect, test } from "vitest";
import { fakeWorkspace } from "../../engine/fake/workspace.ts";
import { note, reload, setLimit } from "../tasks.ts";

// As crash-sweep.lab.test.ts, but on two fake hosts, so that one is in the middle of a change as the other begins.

const SETTING = "/proc/sys/net/core/somaxconn";
const PLAYBOOK = [
  {
    hosts: "node*",
    tasks: [setLimit(2, { notify: "reload" }), { file: { path: "/srv/old", state: "absent" } }],
    handlers: [{ ...reload, shell: "cat /srv/conf > /srv/live" }],
  },
  {
    hosts: "node*",
    tasks: [
      { sysctl: { name: "net.core.somaxconn", value: 2, sysctl_file: "/srv/sysctl.conf" } },
      note("one"),
      note("two", { no_log: true }),
    ],
  },
];

function workspace() {
  const at = fakeWorkspace(2).write(PLAYBOOK);
  const files = { "/srv/conf": "limit 1\n", "/srv/live": "limit 1\n", "/srv/old/a": "a", [SETTING]: "1\n" };
  for (const host of at.hosts) for (const [path, text] of Object.entries(files)) host.write(path, text);
  return at;
}

const filesOf = (at) =>
  at.hosts.map((host) => ({ ...host.snapshot("/srv"), "/srv/log": undefined, setting: host.read(SETTING) }));

/** Kills the command at its nth request, and loses what its journal had not synced. Says whether it got that far. */
async function crashed(at, command, nth) {
  let requests = 0;
  const running = at[command]();
  for (const host of [...at.hosts, ...Object.values(at.keepers ?? {})])
    host.onRequest = () => ++requests === nth && running.kill();
  const { code } = await running;
  for (const host of at.hosts) host.onRequest = undefined;
  for (const keeper of Object.values(at.keepers ?? {})) keeper.onRequest = undefined;
  if (code !== "killed") return false;
  for (const run of at.store.runs.values()) run.journal = run.journal.subarray(0, run.synced);
  await Promise.all(at.hosts.flatMap(({ shells }) => [...shells].map(({ idle }) => idle)));
  return true;
}

/** Gives the number of crashes. */
async function sweep(command, check, setUp = async (_) => {}) {
  for (let nth = 1; ; nth++) {
    const at = workspace();
    const original = filesOf(at);
    await setUp(at);
    if (!(await crashed(at, command, nth))) return nth - 1;
    await check(at, `request ${nth}`, original);
  }
}

async function expectResumed(at, where) {
  const fixed = { "/srv/live": { content: "limit 2\n" }, "/srv/sysctl.conf": {}, setting: "2\n" };
  expect([(await at.resume({ run: at.store.ids()[0] })).code, at.logs()], where).toEqual([
    0,
    Array(2).fill(["one", "two"]),
  ]);
  expect(filesOf(at), where).toMatchObject([fixed, fixed]);
}

async function expectRolledBack(at, where, original) {
  expect([(await at.rollback({ run: at.store.ids()[0] })).code, filesOf(at)], where).toEqual([0, original]);
  for (const log of at.logs())
    expect([[], ["one", "unone"], ["one", "two", "untwo", "unone"]], where).toContainEqual(log);
}

test("from every request of a run, a resume does each thing once", async () => {
  expect(await sweep("apply", expectResumed)).toBeGreaterThan(25);
});

test("from every request of a run, a rollback ends where the run began", async () => {
  expect(await sweep("apply", expectRolledBack)).toBeGreaterThan(25);
});

test("from every request of a rollback, a second one ends where the run began", async () => {
  expect(await sweep("rollback", expectRolledBack, (at) => at.apply())).toBeGreaterThan(25);
});

test("the sweep fails if an intent reaches the disk only after its change", async () => {
  const careless = sweep(
    "apply",
    expectRolledBack,
    async ({ store }) => void Object.assign(store, { lies: true }),
  );
  await expect(careless).rejects.toThrow(/request \d+/);
});

describe("with the runner's disk destroyed, and the first keeper dead, a second machine", () => {
  const withKeepers = async (at) => void at.withKeepers("m1", "m2");
  /** A run that reached no keeper has changed nothing. */
  const elsewhere = (check) => async (at, where, original) => {
    at.changeMachine();
    at.keepers.m1.fault = "it is off";
    await at.fetch();
    if (at.store.ids().length > 0) return check(at, where, original);
    expect([filesOf(at), at.logs()], where).toEqual([original, [[], []]]);
  };

  test("resumes from every request of a run", async () => {
    expect(await sweep("apply", elsewhere(expectResumed), withKeepers)).toBeGreaterThan(40);
  });

  test("rolls back from every request of a run", async () => {
    expect(await sweep("apply", elsewhere(expectRolledBack), withKeepers)).toBeGreaterThan(40);
  });

  test("ends a rollback from every request of it", async () => {
    const applied = (at) => at.withKeepers("m1", "m2").apply();
    expect(await sweep("rollback", elsewhere(expectRolledBack), applied)).toBeGreaterThan(40);
  });

  test("cannot, if the keepers only say that they have each intent", async () => {
    const careless = async (at) => void Object.assign(at.withKeepers("m1", "m2").keepers.m2, { lags: true });
    await expect(sweep("apply", elsewhere(expectRolledBack), careless)).rejects.toThrow(/request \d+/);
  });
});
