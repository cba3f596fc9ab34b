import { afterAll, beforeAll, expect, test } from "vitest";
import { KubeadmSite } from "../../lab/incidents/certs-expired/site.ts";
import type { Lab } from "../../lab/lab.ts";
import { inventoryPath } from "../../lab/site/site.ts";
import { operatorAt } from "../operator.ts";
import { filesOf } from "./fixture.ts";

const LONG = 900_000;
const APPLY = ["apply", "certs-expired", "-i", inventoryPath, "--yes"];

let kubeadm: KubeadmSite;
let lab: Lab;
let before: Record<string, string>;
const { runbook, diagnose } = operatorAt(() => lab);
const secrets = async () => {
  const { stdout, stderr } = await kubeadm.site.kubectl(["get", "secrets", "-A", "-o=jsonpath={..data}"]);
  expect(stdout, stderr).toContain("etcd-client");
  return stdout;
};

beforeAll(async () => {
  kubeadm = await KubeadmSite.start();
  lab = kubeadm.site.lab;
  await kubeadm.nearExpiry();
  before = { ...(await filesOf(lab.hosts)), secrets: await secrets() };
}, LONG);
afterAll(() => lab?.stop());

test("certificates that end soon are confirmed, and a check of a worker alone claims no more", async () => {
  expect((await diagnose(["-i", inventoryPath])).confirmed).toEqual(["certs-expired"]);
  expect(await runbook([...APPLY, "--limit", "ncn-w001"], 1)).toContain("no master is in the run");
});

test("a run that is killed among the restarts is finished by a resume", { timeout: LONG }, async () => {
  const run = lab.startRunbook(APPLY, { input: "" });
  await run.waitFor("Restart the other etcd members in turn", LONG);
  run.kill("SIGKILL");
  await run.done;
  await runbook(["resume", "--yes"]);
  expect(await runbook(APPLY)).toContain("Nothing to fix");
});

test("a rollback restores every file and Secret, and the API serves", { timeout: LONG }, async () => {
  expect(await runbook(["rollback", "--yes"])).toContain("vmagent");
  expect({ ...(await filesOf(lab.hosts)), secrets: await secrets() }).toEqual(before);
});
