import { afterAll, beforeAll, expect, test } from "vitest";
import {
  addWebhooks,
  SIX_READS,
  silence,
  startPlainCheckSite,
} from "../lab/incidents/apiserver/silent-server.ts";
import { until } from "../lab/lab.ts";
import type { Site } from "../lab/site/start.ts";
import { confirmedIn, runbook } from "./apiserver-commands.ts";
import { defaults, global, lines, servers } from "./haproxy-exhaustion/layouts.ts";

const CONFIG = "/etc/haproxy/haproxy.cfg";
const ALL_UP = ["UP", "UP", "UP"];
const HOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";

// The tests follow one story, since an API server is slow to recover from lost packets.
let site: Site;
beforeAll(async () => {
  site = await startPlainCheckSite(2);
});
afterAll(() => site?.stop());

const apply = (flags: string[] = [], exitCode = 0) =>
  runbook(
    site.lab,
    ["apply", "apiserver-timeouts", "-i", site.inventory, "-y", "-e", "verify_reads=4", ...flags],
    exitCode,
  );
const rollBack = () => runbook(site.lab, ["rollback", "-y"]);
const diagnose = () => confirmedIn(site.lab, ["-i", site.inventory]);
const statuses = async (master = site.masters[0]) =>
  (await site.servers(master)).map(({ status }) => status.replace(/ .*/, ""));
const readsWork = async () => (await site.lab.operator.start(["bash", "-lc", SIX_READS]).done).code === 0;
const webhooks = async () => JSON.parse((await site.kubectl(["get", "--raw", HOOKS])).stdout).items;
const order = (line: string) =>
  site.masters[0].sh(`echo '@1 ${line}' | socat stdio /run/haproxy-master.sock`);

test("a healthy site has no incident, and is left alone", async () => {
  expect(await diagnose()).toEqual([]);
  expect(await apply()).toContain("Nothing to fix");
  expect(await statuses()).toEqual(ALL_UP);
});

test("a full HAProxy, which looks alike, is told apart", async () => {
  await site.exhaust();
  expect(await diagnose()).toEqual(["haproxy-exhaustion"]);
  await site.clearLeak();
});

test("only a stale webhook is removed, when it is named, and a rollback creates it again", async () => {
  await addWebhooks(site);
  const before = await webhooks();
  const refusal = await apply(["-e", "remove_webhooks=multus.openshift.io,asleep.example.com"], 1);
  expect(refusal).toContain("asleep.example.com is unreachable, and only a stale webhook is removed");
  expect(await apply([], 1)).toContain("-e remove_webhooks=multus.openshift.io ");
  expect(await webhooks()).toEqual(before);

  await apply(["-e", "remove_webhooks=multus.openshift.io", "-e", "ignore_webhooks=asleep.example.com"]);
  expect((await webhooks()).map(({ metadata }) => metadata.name)).toEqual([
    "asleep.example.com",
    "policy.example.com",
  ]);
  await rollBack();
  const essence = ({ metadata: { name, labels }, webhooks }) => ({ name, labels, webhooks });
  expect((await webhooks()).map(essence)).toEqual(before.map(essence));
  await site.kubectl(["delete", "--raw", HOOKS]);
});

/** A fault that shows at once: the first master's kubectl cannot reach the server, though its HAProxy can. */
async function whileRefusing(names: string[], work: () => Promise<void>) {
  const addresses = names.map((name) => site.lab.host(name).address).join();
  const rule = `OUTPUT -p tcp -d ${addresses} --dport 6443 -m owner --uid-owner root -j REJECT --reject-with tcp-reset`;
  await site.masters[0].sh(`iptables -A ${rule}`);
  await work().finally(() => site.masters[0].sh(`iptables -D ${rule}`));
}

test("no server is blamed if none answers", () =>
  whileRefusing(["ncn-m001", "ncn-m002", "ncn-m003"], async () => {
    expect(await apply([], 1)).toContain("none can be singled out");
  }));

test("a dry run names the server, and leaves it in service", () =>
  whileRefusing(["ncn-m002"], async () => {
    expect(await apply(["--dry-run"])).toContain("k8s-api/k8s-api-2 ready → drain");
    expect(await statuses()).toEqual(ALL_UP);
  }));

test("nothing is drained if two are bad", () =>
  whileRefusing(["ncn-m002", "ncn-m003"], async () => {
    expect(await apply([], 1)).toContain("More than one API server is bad");
    expect(await statuses()).toEqual(ALL_UP);
  }));

test("nothing is drained if one good server would be left", () =>
  whileRefusing(["ncn-m002"], async () => {
    await order("set server k8s-api/k8s-api-3 state drain");
    expect(await apply([], 1)).toContain("Fewer than two good API servers would stay in service in k8s-api");
    await order("set server k8s-api/k8s-api-3 state ready");
    expect(await statuses()).toEqual(ALL_UP);
  }));

test("a balancer with no socket for orders has its file edited, and restored", () =>
  whileRefusing(["ncn-m002"], async () => {
    const [balancer] = site.masters;
    const original = await balancer.read(CONFIG);
    await site.lab.operator.write("/root/balancers.ini", `[balancers]\n${balancer.name}\n`);
    await apply(["-i", "/root/balancers.ini", "-e", "master_socket=/run/none"]);
    expect(await balancer.read(CONFIG)).toBe(original.replace(/k8s-api-2 .*/, "$& disabled"));
    expect(await statuses()).toEqual(["UP", "MAINT", "UP"]);
    expect(await statuses(site.masters[1])).toEqual(ALL_UP);
    await rollBack();
    expect(await balancer.read(CONFIG)).toBe(original);
    expect(await statuses()).toEqual(ALL_UP);
  }));

test.each([
  ["a socket", "stats socket /var/lib/haproxy/stats level operator"],
  ["no socket", "daemon"],
])("a dead bootstrap server does not count as a second bad one, on a balancer with %s", (_, setting) =>
  whileRefusing(["ncn-m002"], async () => {
    const balancer = site.lab.host("ncn-m003");
    const original = await balancer.read(CONFIG);
    const dead = `  server bootstrap ${site.workers[0].address}:6443 check inter 100ms`;
    const listen = ["listen api-server-6443", "  bind *:6442", dead, ...servers(site)];
    const config = lines(global("user haproxy", setting), defaults(), listen);
    await balancer.write(CONFIG, config);
    await balancer.sh("systemctl restart haproxy");
    await site.lab.operator.write("/root/balancers.ini", `[balancers]\n${balancer.name}\n`);
    try {
      await apply(["-i", "/root/balancers.ini", "-e", "master_socket=/run/none"]);
      expect(await balancer.read(CONFIG)).toBe(config.replace(/server m2 .*/, "$& disabled"));
      await rollBack();
      expect(await balancer.read(CONFIG)).toBe(config);
    } finally {
      await balancer.write(CONFIG, original);
      await balancer.sh("systemctl reset-failed; systemctl restart haproxy");
    }
  }),
);

test("a server that has lost etcd fails a share of the reads, and is the one incident", async () => {
  expect(await readsWork()).toBe(true);
  await silence(site, "ncn-m002");
  await site.lab.operator.write("/root/outside.ini", "[masters]\nncn-w001\n");
  const outside = ["apply", "apiserver-timeouts", "-i", "/root/outside.ini", "-y", "-e", "request_timeout=2"];
  expect(await runbook(site.lab, outside, 1)).toContain("put it in the group balancers");
  expect(await Promise.all([readsWork(), diagnose()])).toEqual([false, ["apiserver-timeouts"]]);
});

test("it is drained on every master, its clients are moved, and a rollback puts it back", async () => {
  const holders = [1, 2, 3].map(() => site.lab.operator.start(["socat", "-u", `TCP:${site.vip}:6442`, "-"]));
  await until(async () => (await site.servers())[1].scur > 0, "a client of the bad server");
  await apply();
  for (const master of site.masters) expect(await statuses(master)).toEqual(["UP", "DRAIN", "UP"]);
  expect((await site.servers())[1].scur).toBe(0);
  for (const holder of holders) holder.kill("SIGTERM");
  expect(await Promise.all([readsWork(), apply()])).toEqual([
    true,
    expect.stringContaining("Nothing to fix"),
  ]);
  await rollBack();
  for (const master of site.masters) expect(await statuses(master)).toEqual(ALL_UP);
});
