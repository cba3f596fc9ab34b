import { afterAll, beforeAll, expect, test } from "vitest";
import { BSS, EtcdPodsSite, FAS } from "../lab/incidents/etcd-nospace-pods/site.ts";
import { etcdctl } from "../lab/site/etcd.ts";
import { operatorAt } from "./operator.ts";

const FIRST = `${BSS}-0`;

let site: EtcdPodsSite;

beforeAll(async () => {
  site = await EtcdPodsSite.start({ operator: true });
  await site.sh(FIRST, "etcdctl put /precious kept");
});
afterAll(() => site?.cluster.lab.stop());

const { runbook } = operatorAt(() => site.cluster.lab);
const nospace = async (exitCode = 0) =>
  (await runbook(["apply", "etcd-nospace", "--yes"], exitCode)).replace(/\s+/g, " ");
const said = async (pod: string, words: string) => (await site.sh(pod, `etcdctl ${words}`)).stdout;
const hasHistory = async (pod: string) => (await site.sh(pod, "etcdctl get /precious --rev 2")).code === 0;

const raise = (alarm: string) => `-sf -d '${JSON.stringify({ action: "ACTIVATE", memberID: "1", alarm })}'`;
const raiseOnMaster = () =>
  site.cluster.master.sh(
    `curl ${raise("NOSPACE")} ${etcdctl.slice(etcdctl.indexOf("--cacert"))} https://127.0.0.1:2379/v3/maintenance/alarm`,
  );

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

test("with the API down, Kubernetes' etcd is fixed, and the pods are said not to be looked at", async () => {
  await site.cluster.master.sh("systemctl stop kube-apiserver");
  await raiseOnMaster();
  expect(await nospace()).toMatch(/alarm disarm .* which run as pods, were not looked at: cannot list pods/);
  expect(await site.cluster.master.sh(`${etcdctl} put /greeting hello`)).toBe("OK");
});
