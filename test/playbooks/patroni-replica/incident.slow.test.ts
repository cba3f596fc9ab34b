import { afterAll, beforeAll, expect, test } from "vitest";
import { PatroniSite } from "../../lab/incidents/patroni-replica/site.ts";
import { keys } from "../../lab/lab.ts";
import { operatorAt } from "../operator.ts";

const NAME = "keycloak-postgres";
const APPLY = ["apply", "patroni-replica", "-e", "observe=1"];

let site: PatroniSite;
let leader: string;
let behind: string;
let stopped: string;

beforeAll(async () => {
  site = await PatroniSite.start({ [NAME]: 3 });
  leader = await site.leader(NAME);
  [behind, stopped] = await site.replicas(NAME);
  // A new copy lacks this file, since the leader does.
  for (const pod of [behind, stopped]) await site.sh(pod, 'touch "$PGDATA/old-copy"');
});
afterAll(() => site?.cluster.lab.stop());

const { runbook, diagnose } = operatorAt(() => site.cluster.lab);
const apply = async (flags: string[] = [], exitCode = 0) =>
  (await runbook([...APPLY, "--yes", ...flags], exitCode)).replace(/\s+/g, " ");
const oldCopies = async () =>
  (await site.cluster.nodes[0].run("ls /srv/spilo/*/pgroot/data/old-copy")).stdout.split("\n").length - 1;

test("a healthy cluster is left alone", async () => {
  expect(await apply()).toMatch(/nothing to fix/i);
  expect(await oldCopies()).toBe(2);
});

const shows = (pod: string, query: string, value: string) =>
  site.eventually(async () => (await site.sql(pod, query)) === value, `${query} to give ${value}`);
const patroni = (pod: string, words: string) => site.sh(pod, `curl -sf localhost:8008/${words}`);

/** The check itself must fail, or diagnose would suggest the fix. */
async function expectRefusal(cause: RegExp): Promise<void> {
  const shown = await apply(["-e", "max_lag=1"], 1);
  expect(shown).toMatch(cause);
  expect(shown).not.toContain("Report the replicas that are stuck");
  expect(await oldCopies()).toBe(2);
}

test("a replica whose replay waits for a query is kept", async () => {
  await site.sql(behind, "alter system set max_standby_streaming_delay = -1", "select pg_reload_conf()");
  const reader = site.sql(behind, "select pg_sleep(200), count(*) from greetings").catch(() => {});
  const readers = "from pg_stat_activity where wait_event = 'PgSleep'";
  await shows(behind, `select count(*) ${readers}`, "1");
  await site.sql(leader, "truncate greetings");
  await site.writeLog(leader, 2);
  try {
    await expectRefusal(/its replay waits for a query/);
  } finally {
    await site.sql(behind, `select pg_cancel_backend(pid) ${readers}`);
    await reader;
  }
});

test("a replica that is set to be late is kept", async () => {
  const configure = async (edit: string, delay: string) => {
    await site.sh(behind, `sed -i '${edit}' "$PATRONICTL_CONFIG_FILE"`);
    await patroni(behind, "reload -X POST");
    await shows(behind, "show recovery_min_apply_delay", delay);
  };
  await configure("$a\\  recovery_conf: { recovery_min_apply_delay: 1h }", "1h");
  await site.sql(leader, "truncate greetings");
  await site.writeLog(leader, 2);
  try {
    await expectRefusal(/set to replay late/);
  } finally {
    await configure("/recovery_conf/d", "0");
  }
});

test("diagnose confirms it and nothing else", async () => {
  await site.leaveBehind(NAME, behind);
  await site.damage(stopped);
  expect(await diagnose(["-e", "observe=1"])).toMatchObject({ confirmed: ["patroni-replica"] });
});

test("a dry run lists both rebuilds, although the first master is down", async () => {
  await site.cluster.lab.operator.write("/root/two.ini", "[masters]\nncn-w001\nncn-m001\n");
  await site.cluster.nodes[0].sh("systemctl stop ssh");
  const shown = await apply(["--dry-run", "-i", "/root/two.ini"], 1);
  await site.cluster.nodes[0].sh("systemctl start ssh");
  expect(shown).toContain("Commit a write on the leader unknown");
  for (const pod of [behind, stopped]) expect(shown).toContain(`reinit --force ${NAME} ${pod}`);
  expect(await oldCopies()).toBe(2);
});

test("nothing is erased once Patroni is paused, also if the prompt was open by then", async () => {
  const pause = async (paused: boolean) => {
    await patroni(leader, `config -X PATCH -d '{"pause": ${paused}}'`);
    for (const pod of [leader, behind, stopped])
      await site.eventually(
        async () => (await patroni(pod, "patroni")).includes('"pause": true') === paused,
        `${pod} to learn of the pause`,
      );
  };
  const terminal = site.cluster.lab.runbookInTerminal(APPLY);
  await terminal.waitFor(/patronictl\s+reinit.*Go ahead/s);
  await pause(true);
  try {
    terminal.type(`y${keys.enter}`);
    await terminal.waitFor(/Patroni\s+is\s+now\s+paused/);
    terminal.hangUp();
    await terminal.exited;
    await expectRefusal(/Patroni is paused for maintenance/);
  } finally {
    await pause(false);
  }
});

test("a pod that is replaced while the prompt is open is not erased", async () => {
  const terminal = site.cluster.lab.runbookInTerminal(APPLY);
  await terminal.waitFor(/patronictl\s+reinit.*Go ahead/s);
  await site.kubectl(["delete", "pod", behind]);
  await site.eventually(() => site.sql(behind, "select 1"), "the new pod");
  terminal.type(`y${keys.enter}`);
  await terminal.waitFor(/has\s+been\s+replaced/);
  terminal.hangUp();
  await terminal.exited;
  expect(await oldCopies()).toBe(2);
});

test("each replica is rebuilt in turn, and writes reach both", async () => {
  const shown = await apply();
  expect(shown).toMatch(new RegExp(`Read on ${behind} that it is committed ok .* Erase ${stopped} `));
  expect(await oldCopies()).toBe(0);
  await site.sql(leader, "insert into greetings values ('hello')");
  for (const pod of [behind, stopped])
    await site.eventually(
      async () => (await site.sql(pod, "table greetings")) === "hello",
      `the row on ${pod}`,
    );
});

test("a cluster with no leader is only diagnosed, also under --force", async () => {
  for (const pod of [behind, stopped]) await site.sh(pod, 'touch "$PGDATA/old-copy"');
  for (const pod of [behind, stopped, leader]) await site.damage(pod);
  await site.eventually(
    async () => !(await site.sh(behind, "curl -s localhost:8008/cluster")).includes('"leader"'),
    "the leader to give up",
  );
  const shown = await apply(["--force"], 1);
  expect(shown).toMatch(/it has no leader|do not agree on a leader|does not run as one/);
  expect(shown).not.toContain("patronictl reinit");
  expect(await oldCopies()).toBe(2);
});
