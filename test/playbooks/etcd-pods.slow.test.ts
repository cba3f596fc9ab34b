import { afterAll, beforeAll, expect, test } from "vitest";
import { BSS, EtcdPodsSite, FAS } from "../lab/incidents/etcd-nospace-pods/site.ts";
import { keys } from "../lab/lab.ts";
import { etcdctl } from "../lab/site/etcd.ts";
import { apiserverReady } from "../lab/site/kubernetes.ts";
import { operatorAt } from "./operator.ts";

const FIRST = `${BSS}-0`;

let site: EtcdPodsSite;

beforeAll(async () => {
  site = await EtcdPodsSite.start({ operator: true });
  await site.sh(FIRST, "etcdctl put /precious kept");
});
afterAll(() => site?.cluster.lab.stop());

const { runbook, diagnose } = operatorAt(() => site.cluster.lab);
const nospace = async (exitCode = 0) =>
  (await runbook(["apply", "etcd-nospace", "--yes"], exitCode)).replace(/\s+/g, " ");
const said = async (pod: string, words: string) => (await site.sh(pod, `etcdctl ${words}`)).stdout;
const hasHistory = async (pod: string) => (await site.sh(pod, "etcdctl get /precious --rev 2")).code === 0;

const raise = (alarm: string) => `-sf -d '${JSON.stringify({ action: "ACTIVATE", memberID: "1", alarm })}'`;
const raiseOnMaster = () =>
  site.cluster.master.sh(
    `curl ${raise("NOSPACE")} ${etcdctl.slice(etcdctl.indexOf("--cacert"))} https://127.0.0.1:2379/v3/maintenance/alarm`,
  );

test("healthy clusters are left alone, and only the one with TLS takes a closer look", async () => {
  const shown = await nospace();
  expect(shown).toMatch(/nothing to fix/i);
  expect(shown.match(/Ask the members of \S+/g)?.at(-1)).toContain("cray-vault-etcd");
  expect(shown).not.toMatch(/members of services\/cray-(bss|fas)|not looked at/);
});

test("diagnose confirms it and nothing else, in etcd 3.3 too", async () => {
  await site.fill(FAS);
  expect(await diagnose()).toMatchObject({ confirmed: ["etcd-nospace"] });
});

test("a dry run lists the steps in the pod, and takes none", async () => {
  const shown = (await runbook(["apply", "etcd-nospace", "--dry-run"])).replace(/\s+/g, " ");
  for (const step of ["snapshot save", "compact", "defrag", "alarm disarm"])
    expect(shown).toContain(`in Pod services/${FAS}: etcdctl ${step}`);
  expect(await said(FAS, "alarm list")).toContain("NOSPACE");
  expect(await said(FAS, "get /busy --rev 2 --keys-only")).toContain("/busy");
});

test("a pod that is replaced while the prompt is open is left alone", async () => {
  const terminal = site.cluster.lab.runbookInTerminal(["apply", "etcd-nospace"]);
  await terminal.waitFor(/snapshot\s+save.*Go ahead/s);
  await site.kubectl(
    ["replace", "--force", "-f", "-"],
    await site.kubectl(["get", "pod", FAS, "-o", "json"]),
  );
  await site.serving(FAS);
  terminal.type(`y${keys.enter}`);
  await terminal.waitFor(/has\s+been\s+replaced/);
  terminal.hangUp();
  await terminal.exited;
  expect((await site.sh(FAS, "ls /var/etcd/data/member")).stdout).toBe("snap\nwal\n");
});

test("Kubernetes' etcd comes first, and a cluster with another alarm holds up no other", async () => {
  await Promise.all([site.fill(FIRST), site.fill(FAS)]);
  const address = await site.kubectl(["get", "pod", FAS, "-o", "jsonpath={.status.podIP}"]);
  await site.cluster.nodes[0].sh(`curl ${raise("CORRUPT")} http://${address}:2379/v3beta/maintenance/alarm`);
  await raiseOnMaster();
  const status = await said(FIRST, "endpoint status --cluster");
  const leader = /^http:\/\/([\w-]+)\S*, \w+, [\d.]+, [^,]+, true/m.exec(status)?.[1];

  const shown = await nospace(1);
  expect(shown).toMatch(/~ etcdctl alarm disarm .*~ in Pod \S+ etcdctl snapshot save \/bitnami\/etcd\/data/);
  const defragmented = [...shown.matchAll(/in Pod services\/(\S+): etcdctl defrag/g)].map(([, pod]) => pod);
  expect(new Set(defragmented).size).toBe(3);
  expect(defragmented[2]).toBe(leader);
  expect(await said(FIRST, "put /greeting hello")).toBe("OK\n");
  expect(await said(FIRST, "get /precious --print-value-only")).toBe("kept\n");
  expect(await hasHistory(FIRST)).toBe(false);
  expect(await site.cluster.nodes[0].sh("stat -c %a /srv/etcd/*/data/member/snapshots/*")).toBe("600");

  expect(shown).toMatch(/none was left out failed .*cray-fas-etcd: etcd's alarms are CORRUPT and NOSPACE/);
  expect(shown).not.toContain(`in Pod services/${FAS}`);
}, 400_000);

test("a full cluster that lacks a pod is refused", async () => {
  await site.kubectl(["delete", "pod", FAS, "--wait=false"]);
  await site.fill(FIRST);
  await site.kubectl(["scale", "statefulset", BSS, "--replicas=2"]);
  await site.kubectl(["wait", "--for=delete", `pod/${BSS}-2`, `pod/${FAS}`]).catch(() => {});
  const shown = await nospace(1);
  expect(shown).toMatch(
    /The NOSPACE alarm is raised, but cray-bss-bitnami-etcd-2 .* Bring that pod back first/,
  );
  expect(shown).not.toContain("in Pod");
});

test("with the API down, Kubernetes' etcd is fixed, and the run fails for the pods until a resume sees them", async () => {
  const { master } = site.cluster;
  await site.kubectl(["delete", "statefulset", BSS]);
  await site.kubectl(["delete", "pods", "--all", "--force"]);
  await master.sh("systemctl stop kube-apiserver");
  expect(await nospace(1)).toContain("that of a service may be: cannot list pods");
  await raiseOnMaster();
  const shown = await runbook(["apply", "etcd-nospace", "--yes", "-e", "settle=15"], 1);
  expect(shown.replace(/\s+/g, " ")).toMatch(/alarm disarm .* takes writes again, but .*: cannot list pods/);
  expect(await master.sh(`${etcdctl} put /greeting hello`)).toBe("OK");
  await master.sh("systemctl start kube-apiserver");
  await apiserverReady(master);
  expect(await runbook(["resume", "--yes"], 0)).toMatch(/Glance at the services' clusters +ok/);
});
