import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { holdersOf, startVipSite } from "../../lab/incidents/vip-lost/site.ts";
import { type LabHost, until } from "../../lab/lab.ts";
import { gatewayAddress } from "../../lab/network.ts";
import type { Site } from "../../lab/site/start.ts";
import { runTask } from "../../modules/one-task.ts";
import { operatorAt } from "../operator.ts";

// The two addresses have different members, so each test causes a fault on both at once.
const CONFIG = "/etc/keepalived/keepalived.conf";
const BREAK_HAPROXY =
  "mv /etc/haproxy/haproxy.cfg /root/; { cat /root/haproxy.cfg; echo nonsense; } >/etc/haproxy/haproxy.cfg";
const KILL_KEEPALIVED =
  "systemctl kill -s STOP keepalived; systemctl kill -s KILL keepalived; while pgrep -x keepalived; do sleep 0.1; done";

let site: Site;
let [m1, m2, m3]: LabHost[] = [];
let members: LabHost[];
/** The storage nodes, by their part when the test begins. */
let [holder, backup]: LabHost[] = [];

const { runbook, diagnose } = operatorAt(() => site.lab);
const fix = (flags: string[] = [], exitCode = 0) =>
  runbook(["apply", "vip-lost", "-i", site.inventory, "--yes", ...flags], exitCode);
const on = (hosts: LabHost[], script: string) => Promise.all(hosts.map((host) => host.sh(script)));
const holders = async () => ({
  api: await holdersOf(site.vip, site.masters),
  rgw: await holdersOf(gatewayAddress, site.storage),
});
const awaitHolders = (api: number, rgw: number) =>
  until(async () => {
    const now = await holders();
    return now.api.length === api && now.rgw.length === rgw && now;
  }, `${api} and ${rgw} holders`);
const running = async (unit: string) => {
  const states = await Promise.all(members.map((host) => host.run(`systemctl is-active ${unit}`)));
  return members.filter((_, index) => states[index].code === 0).map(({ name }) => name);
};
const state = async () => ({
  ...(await holders()),
  keepalived: await running("keepalived"),
  haproxy: await running("haproxy"),
});

async function mend() {
  await on(
    members,
    `nft flush ruleset
    [ ! -e /root/haproxy.cfg ] || mv /root/haproxy.cfg /etc/haproxy/
    systemctl -q unmask --runtime haproxy; systemctl reset-failed
    systemctl -q enable keepalived; systemctl start haproxy keepalived`,
  );
  await site.restoreVip();
  const { rgw } = await awaitHolders(1, 1);
  [holder, backup] = site.storage[0].name === rgw[0] ? site.storage : site.storage.toReversed();
}

beforeAll(async () => {
  site = await startVipSite({
    apiservers: 0,
    customise(node) {
      const config = node.files[CONFIG];
      const brisk = typeof config === "string" ? config.replace(/.*down_timer_adverts.*\n/, "") : config;
      return { ...node, files: { ...node.files, [CONFIG]: brisk } };
    },
  });
  [m1, m2, m3] = site.masters;
  members = [...site.masters, ...site.storage];
  await mend();
});
afterEach(mend);
afterAll(() => site?.stop());

test("a healthy site is left alone, and no host gives up an address that no other has", async () => {
  const files = async () =>
    (await Promise.all(members.map((host) => host.snapshot()))).map((snapshot) =>
      Object.entries(snapshot).filter(([path]) => !/runbook|\/log\b/.test(path)),
    );
  const before = [await state(), await files()];
  expect(await fix()).toContain("Nothing to fix");
  expect([await state(), await files()]).toEqual(before);

  // As when the other holder has gone while the prompt was waiting.
  const mac = (await m2.sh("cat /sys/class/net/eth0/address")).trim();
  const { shown } = await runTask(
    site.lab,
    m1,
    { vip_release: { kept_by: { [site.vip]: mac } } },
    { exitCode: 1 },
  );
  expect(shown).toContain("may be its last holder");
  expect(await state()).toEqual(before[0]);
});

test("no holder, and a holder whose HAProxy is dead", async () => {
  await site.dropVip();
  await backup.sh("systemctl stop keepalived");
  await on(members, "systemctl stop haproxy");
  await m1.sh(BREAK_HAPROXY);
  const before = await state();
  expect((await diagnose(["-i", site.inventory])).confirmed).toEqual(["vip-lost"]);
  expect(await fix(["--dry-run"])).toMatch(/service haproxy +stopped → started.*Start keepalived/s);
  expect(await state()).toEqual(before);

  await fix();
  // ncn-m001 would take the address, with no HAProxy behind it.
  const started = [m2.name, m3.name, holder.name];
  expect(await state()).toEqual({
    api: [m2.name],
    rgw: [holder.name],
    keepalived: started,
    haproxy: started,
  });
  expect(await site.lab.operator.sh("curl -sf http://rgw-vip")).toContain("buckets");
  expect((await site.kubectl(["get", "nodes"])).code).toBe(0);

  await runbook(["rollback", "--yes"]);
  expect(await state()).toEqual(before);
});

test("VRRP is blocked, and a killed keepalived has left the address behind", async () => {
  // Nobody hears ncn-m001, so ncn-m003 takes what ncn-m002 gives up.
  await m1.sh(`nft 'add table ip wall; add chain ip wall out { type filter hook output priority 0; }
    add rule ip wall out ip protocol 112 drop'`);
  await holder.sh(KILL_KEEPALIVED);
  await awaitHolders(2, 2);
  const before = await state();

  const shown = await fix();
  expect(shown).toMatch(/IP protocol 112.*left it behind.*keepalived stays stopped/s);
  expect(await state()).toMatchObject({
    api: [m1.name],
    rgw: [expect.any(String)],
    keepalived: [m1, ...site.storage].map(({ name }) => name),
  });
  expect((await site.kubectl(["get", "nodes"])).code).toBe(0);

  await runbook(["rollback", "--yes"]);
  await expect.poll(state, { timeout: 30_000 }).toEqual(before);
});

test("the last holder keeps the address until another has it, and an unreachable one is minded", async () => {
  await on([m3, m2, backup], "systemctl stop keepalived");
  await holder.sh(KILL_KEEPALIVED);
  await m1.sh(`nft 'add table ip wall; add chain ip wall in { type filter hook input priority 0; }
    add rule ip wall in tcp dport 22 reject with tcp reset'`);
  const watches = site.storage.map((host) => host.start(["ip", "-ts", "-o", "monitor", "address"]));

  expect(await fix([], 1)).toContain("so ncn-m001, which this run cannot see, holds it");
  expect(await state()).toMatchObject({
    api: [m1.name],
    rgw: [expect.any(String)],
    keepalived: [m1, ...site.storage].map(({ name }) => name),
  });
  for (const watch of watches) watch.kill("SIGTERM");
  const events = watches.flatMap(({ stdout }) => stdout.split("\n").filter(Boolean)).sort();
  expect(events.slice(0, 2).map((line) => line.includes("Deleted"))).toEqual([false, true]);

  await m1.sh("systemctl stop haproxy");
  const before = await state();
  const limited = ["--limit", "ncn-m002,ncn-m003"];
  expect(await fix([...limited, "--force"], 1)).toContain("has a holder that takes no connection");
  expect(await state()).toEqual(before);

  await m1.cutLink();
  await on([m2, m3], "ip neighbour flush dev eth0");
  try {
    expect(await fix(limited, 1)).toContain("Run this again with every member");
    // With its link back, the first master takes the address again.
    expect(await holdersOf(site.vip, [m2, m3])).toEqual([m2.name]);
  } finally {
    await m1.restoreLink();
  }
});

test("it starts no disabled keepalived, and drops no holder for its HAProxy", async () => {
  await site.dropVip();
  await on(site.masters, "systemctl -q disable keepalived");
  await backup.sh("systemctl stop keepalived");
  await holder.sh("systemctl -q mask --runtime --now haproxy");
  const before = await state();
  expect(await fix(["--force"], 1)).toMatch(/keepalived is disabled.*HAProxy is masked/s);
  expect(await state()).toEqual(before);

  await holder.sh(`systemctl -q unmask --runtime haproxy; ${BREAK_HAPROXY}`);
  expect(await fix(["--limit", "storage"], 1)).toMatch(
    /Check that each address has one holder.*HAProxy is not running/s,
  );
  expect(await state()).toEqual(before);
});

test("an HAProxy whose file is empty, or cannot be seen, is not taken for none", async () => {
  await m1.sh("chmod 750 /etc/haproxy");
  const task = { keepalived_status: {}, become: true, become_user: "nobody" };
  const { shown } = await runTask(site.lab, m1, task, { exitCode: 1 });
  expect(shown).toContain("/etc/haproxy: Permission denied");

  await backup.sh("systemctl stop keepalived");
  await holder.sh(`mv /etc/haproxy/haproxy.cfg /root/; : >/etc/haproxy/haproxy.cfg
    systemctl restart haproxy || :`);
  expect(await fix(["--limit", "storage"], 1)).toMatch(/HAProxy .*not listen/);
});
