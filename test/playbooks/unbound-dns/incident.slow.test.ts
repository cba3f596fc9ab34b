import { afterAll, beforeAll, expect, test } from "vitest";
import { readRecords } from "../../../src/modules/network/unbound/records.ts";
import {
  badRecord,
  goodRecords,
  NAME,
  packed,
  SOURCES,
  unboundConf,
} from "../../lab/incidents/unbound-dns/chart.ts";
import { RESOLVER, UnboundSite } from "../../lab/incidents/unbound-dns/site.ts";
import { until } from "../../lab/lab.ts";
import { keys } from "../../lab/terminal.ts";
import { operatorAt } from "../operator.ts";

const MANAGER = `cronjob/${NAME}-manager`;
const NEVER = "0 0 29 2 *";
const INTERNAL = "api-gw-service-nmn.local";

let site: UnboundSite;
beforeAll(async () => {
  site = await UnboundSite.start({ schedule: NEVER });
});
afterAll(() => site?.cluster.lab.stop());

const { runbook, diagnose } = operatorAt(() => site.cluster.lab);
const fix = (flags: string[] = [], exitCode = 0) =>
  runbook(["apply", "unbound-dns", "-i", site.inventory, "--yes", "-e", "settle=2m", ...flags], exitCode);
const read = (object: string, path: string) => site.kubectl(["get", object, "-o", `jsonpath=${path}`]);
const config = () => read(`configmap/${NAME}`, "{.data.unbound\\.conf}");
const restarts = () => read(`deployment/${NAME}`, "{.metadata.generation}");
/** What any change of the playbook's would show in. */
const objects = () =>
  read(
    "configmaps,deployments,cronjobs,jobs",
    "{range .items[*]}{.metadata.uid} {.metadata.generation} {.data} {.binaryData}{end}",
  );
const setSources = (records: unknown[]) =>
  site.worker.write(`${SOURCES}/records.json`, JSON.stringify(records));

test("a healthy site is left alone, and so are ready pods that cannot be reached", async () => {
  const before = await objects();
  // As behind a firewall that lets only the pods reach the forwarder.
  const route = `blackhole ${site.servers[0].address}`;
  await site.cluster.master.sh(`ip route add ${route}`);
  expect(await fix()).toMatch(/but Unbound copes.*Nothing to fix/s);
  await site.worker.sh(`ip address del ${RESOLVER}/32 dev lo`);
  const shown = await fix(["--force"], 1).finally(() =>
    Promise.all([
      site.worker.sh(`ip address add ${RESOLVER}/32 dev lo`),
      site.cluster.master.sh(`ip route del ${route}`),
    ]),
  );
  expect(shown).toContain("though every pod is ready");
  expect(await objects()).toBe(before);
});

test("a record counts as bad if Unbound refuses it", async () => {
  const names = ["a", "a_b.nmn", "", "a.", ".a", "a..b", "a b", " a", "a;b", "a".repeat(63), "a".repeat(64)];
  const records = [
    ...names.map((hostname) => ({ hostname, "ip-address": "10.0.0.1" })),
    ...["", "10.0.0", "10.0.0.256", "fd00::1"].map((ip) => ({ hostname: "a", "ip-address": ip })),
  ];
  const checks = records.map(({ hostname, "ip-address": ip }) => {
    const lines = [hostname, `${hostname}.local`].map(
      (name) => `local-data: "${name} A ${ip}"\nlocal-data-ptr: "${ip} ${name}"`,
    );
    return `echo 'server:\nusername: ""\nchroot: ""\ndirectory: ""\n${lines.join("\n")}' >/tmp/try.conf
      unbound-checkconf /tmp/try.conf >/dev/null 2>&1 && echo good || echo bad`;
  });
  const verdicts = (await site.servers[0].sh(checks.join("\n"))).trim().split("\n");
  expect(records.map((record) => [record, readRecords(packed([record]), true).state])).toEqual(
    records.map((record, index) => [record, verdicts[index]]),
  );
});

test("the pods are not restarted on records that were emptied while the question waited", async () => {
  await site.setRecords(packed([...goodRecords, { hostname: "new", "ip-address": "10.252.2.2" }]));
  const before = await restarts();
  const args = ["apply", "unbound-dns", "-i", site.inventory, "-e", "internal_name=new.local"];
  const terminal = site.cluster.lab.runbookInTerminal(args, { columns: 200, rows: 60 });
  await terminal.waitFor(/Restart Unbound.*\[q\]/s, 120_000);
  await site.setRecords(packed([]));
  terminal.type("y\r");
  await terminal.waitFor("no longer passes", 120_000);
  terminal.type(keys.ctrlC);
  await terminal.exited;
  expect(await restarts()).toBe(before);
});

test("a hung job is deleted once it is old, and records that cannot be decoded are written again", async () => {
  await setSources([...goodRecords, { hostname: "nid000001", "ip-address": "10.252.2.1" }]);
  await site.setRecords(packed(goodRecords));
  await site.worker.sh(`touch ${SOURCES}/hang`);
  await site.patch(MANAGER, { spec: { schedule: "* * * * *" } });
  const isHanging = async () =>
    (await site.worker.run("pgrep -P $(pgrep -f '^sh /srv/unbound/manager.sh') sleep")).code === 0;
  await until(isHanging, "a scheduled job to hang", { timeout: 120_000, every: 1000 });
  await site.patch(MANAGER, { spec: { schedule: NEVER } });
  await site.worker.sh(`rm ${SOURCES}/hang`);
  const job = await read(MANAGER, "{.status.active[0].name}");
  expect(await fix()).toContain("Nothing to fix");

  await site.setRecords(btoa("not gzip"));
  expect(await fix(["-e", "hung_after=1s"])).toContain(`The job ${job} has been running`);
  expect(await site.kubectl(["get", "jobs", "-o", "name"])).not.toContain(job);
  expect(await site.resolves("nid000001.local")).toBe(true);
});

/** Answers yes to the edit of the forwarders, after `meanwhile`, and waits for the refusal. */
async function refusesAfter(meanwhile: () => Promise<unknown>, refusal: RegExp) {
  const before = await restarts();
  const args = ["apply", "unbound-dns", "-i", site.inventory];
  const terminal = site.cluster.lab.runbookInTerminal(args, { columns: 200, rows: 60 });
  await terminal.waitFor(/Change the forwarders.*\[q\]/s, 120_000);
  await meanwhile();
  terminal.type("y\r");
  await terminal.waitFor(refusal, 120_000);
  terminal.type(keys.ctrlC);
  expect(await terminal.exited).not.toBe(0);
  expect(await restarts()).toBe(before);
}

test("the forwarders stay if they come back, or are edited, while the question waits", async () => {
  const [server] = site.servers;
  const setConfig = (text: string) => site.patch(`configmap/${NAME}`, { data: { "unbound.conf": text } });
  const usual = unboundConf(server.address);
  await server.cutLink();
  await refusesAfter(() => setConfig(`${usual}# edited\n`), /testing value|test failed|rejected/);
  expect(await config()).toBe(`${usual}# edited\n`);
  await setConfig(usual);
  await refusesAfter(() => server.restoreLink(), /no longer answer as they did/);
  expect(await config()).toBe(usual);
});

test("a dead forwarder is dropped until it answers, or replaced by one that does", async () => {
  const [dead, other] = site.servers;
  await dead.cutLink();
  const before = await objects();
  expect(await fix(["-e", `forwarders=${other.address}@54`], 1)).toContain("is no better");
  expect(await fix(["--dry-run"])).toMatch(/- +forward-addr/);
  expect(await objects()).toBe(before);

  await site.cluster.lab.operator.sh(`cp -r /opt/runbook/playbooks /tmp/brief
    sed -i 's/for: 24h/for: 1s/' /tmp/brief/unbound-dns.yaml`);
  await runbook(["apply", "/tmp/brief/unbound-dns.yaml", "-i", site.inventory, "--yes"]);
  expect(await runbook(["expire", "--yes"], 3)).toContain("still gives no answer");
  expect(await config()).not.toContain("forward");
  await dead.restoreLink();
  await runbook(["expire", "--yes"]);
  expect(await config()).toBe(unboundConf(dead.address));

  await dead.cutLink();
  await fix(["-e", `forwarders=${other.address}`]);
  expect([await config(), await site.resolves("www.site.example")]).toEqual([
    unboundConf(other.address),
    true,
  ]);
});

test("a bad record that its source still gives is taken out only on the operator's word", async () => {
  await setSources([...goodRecords, badRecord]);
  await site.setRecords(packed([...goodRecords, badRecord]));
  await site.reload();
  await site.awaitLookup(INTERNAL, false);
  expect((await diagnose(["-i", site.inventory])).confirmed).toEqual(["unbound-dns"]);
  const before = await restarts();
  expect(await fix(["--dry-run"])).toMatch(/Run the manager +would change.*Restart Unbound/s);
  expect(await fix([], 1)).toContain("-e suspend_manager=true");
  expect(await restarts()).toBe(before);

  await fix(["-e", "suspend_manager=true"]);
  expect([await read(MANAGER, "{.spec.suspend}"), await site.resolves(INTERNAL)]).toEqual(["true", true]);
});

test("with no records and no manager that works, the pods keep those that they have", async () => {
  await site.patch(MANAGER, { spec: { suspend: true } });
  await site.setRecords(packed([]));
  const [before, generation] = [await objects(), await restarts()];
  expect(await fix([], 1)).toContain("is suspended, so it is not run");
  expect(await objects()).toBe(before);

  await site.patch(MANAGER, { spec: { suspend: false } });
  await site.worker.sh(`rm ${SOURCES}/records.json`);
  expect(await fix([], 1)).toContain("cray-sls does not answer");
  expect([await restarts(), await site.resolves(INTERNAL)]).toEqual([generation, true]);
});

test("the pods are not restarted if the manager leaves the records incomplete", async () => {
  await setSources([{ hostname: "other", "ip-address": "10.252.2.3" }]);
  const before = await restarts();
  expect(await fix(["-e", "internal_name=absent.local"], 1)).toMatch(/lack absent.local.*not\s+restarted/s);
  expect(await restarts()).toBe(before);
});
