import { afterAll, beforeAll, expect, test } from "vitest";
import { NodeLab } from "../../lab/incidents/nodes/cluster.ts";
import {
  bootAgain,
  dressAsCsm,
  GRUB,
  grubWith,
  setBss,
  shutdownFiles,
} from "../../lab/incidents/nodes/machines.ts";
import type { LabHost } from "../../lab/lab.ts";
import { commandsFor } from "../node-commands.ts";

let site: NodeLab;
let master: LabHost;
let first: LabHost;
let second: LabHost;
/** Each host that has been down, with the pods that were bound to it then. */
const reboots: string[] = [];
const { say, apply, leavesAlone, leavesNoTrace, quitAtPrompt } = commandsFor("rolling-reboot", () => site);
const cordons = () => site.kubectl("get nodes --field-selector spec.unschedulable=true -o name");
const on = ({ xname }: LabHost) => ["-l", `${xname}`];
const refusal = (host: LabHost, ...flags: string[]) =>
  leavesAlone([host], () => apply(1, ...on(host), ...flags));

beforeAll(async () => {
  site = await NodeLab.start({ files: shutdownFiles, hosts: [{ name: "ncn-s001", systemd: true }] });
  const { lab, nodes } = site.cluster;
  [master, first, second] = [site.cluster.master, ...nodes];
  await site.nameHosts(({ xname, address }) => `${xname} ansible_host=${address}`);
  await dressAsCsm(master, lab.hosts);
  await site.run("Deployment", "web", second);
  bootAgain(lab, async ({ name }) => {
    const pods =
      name === master.name
        ? ""
        : await site.kubectl(`get pods --field-selector spec.nodeName=${name} -o name`);
    reboots.push(name + pods);
  });
});
afterAll(() => site?.cluster.lab.stop());

test("a dry run gives the order and the gates that are skipped, and changes nothing", async () => {
  const said = await leavesNoTrace([first, second], () => apply(0, "--dry-run"));
  const order = [site.cluster.lab.host("ncn-s001"), second, first, master].map(({ xname }) => xname);
  expect(said).toContain(`in this order: ${order.join(", ")}`);
  expect(said).toContain("Skipped, as the site has none: Ceph, Patroni.");
});

test("one run names each host that would be wiped, cannot be looked up or is the installer", async () => {
  await second.write(GRUB, grubWith("metal.no-wipe=0"));
  await first.write("/etc/pit-release", "1\n");
  const said = await leavesAlone([first, second], () => apply(1, "--force"));
  expect(said).toMatch(/boot from disk .* would wipe its disks/);
  expect(said).toContain("It is the installer");
  await second.write(GRUB, grubWith("metal.no-wipe=1"));
  await first.sh("rm /etc/pit-release");

  await master.sh(`rm /srv/csm/${first.xname}.params`);
  expect(await refusal(first)).toContain("Whether a reboot would wipe it is not known");
  await setBss(master, first, "metal.no-wipe=1");
});

test.each([
  ["status", "failed", "CFS has given up"],
  ["bgp", "Idle", "BGP sessions"],
])("it refuses if CSM's %s is %s", async (file, value, words) => {
  const sound = await master.read(`/srv/csm/${file}`);
  await master.write(`/srv/csm/${file}`, value);
  expect(await refusal(first)).toContain(words);
  await master.write(`/srv/csm/${file}`, sound);
});

test("it refuses while a host outside --limit is down", async () => {
  const storage = site.cluster.lab.host("ncn-s001");
  await storage.cutLink();
  expect(await refusal(first, "-T", "3")).toContain(`${storage.xname} does not answer`);
  await storage.restoreLink();

  await site.kubectl("create -f -", { apiVersion: "v1", kind: "Node", metadata: { name: "lost" } });
  expect(await refusal(first)).toContain("lost is not Ready");
  await site.kubectl("delete node lost");
});

test("a resume reads BSS again", async () => {
  await quitAtPrompt(...on(first));
  await setBss(master, first, "metal.no-wipe=0");
  const said = await leavesAlone([first], () => say(["resume", "--yes"], 1));
  expect(said).toContain("would wipe its disks: metal.no-wipe is off in BSS");
  await setBss(master, first, "metal.no-wipe=1");
});

test("it stops at a budget that blocks, and a rollback lifts the cordon", async () => {
  await site.kubectl("create poddisruptionbudget web --selector app=web --min-available 1");
  expect(await apply(1, ...on(second), "-e", "drain_timeout=3")).toContain(
    "the disruption budget default/web",
  );
  expect([reboots, await cordons()]).toEqual([[], "node/ncn-w002"]);
  await say(["rollback", "--yes"], 0);
  expect(await cordons()).toBe("");
  await site.kubectl("delete poddisruptionbudget web");
});

test("every host is drained and rebooted once, in order", { timeout: 600_000 }, async () => {
  await apply(0);
  expect([reboots, await cordons()]).toEqual([["ncn-s001", "ncn-w002", "ncn-w001", "ncn-m001"], ""]);
  expect(await site.kubectl("get deployment web --no-headers")).toContain("1/1");
});

test("a cordon that was there stays", async () => {
  await site.kubectl("cordon ncn-w001");
  await apply(0, ...on(first));
  expect([reboots.slice(4), await cordons()]).toEqual([["ncn-w001"], "node/ncn-w001"]);
});
