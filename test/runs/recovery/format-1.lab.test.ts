import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startLab } from "../../lab/lab.ts";
import { expectFixed, expectOriginal, readSite, resetSite } from "./site.ts";

/**
 * `format-1/` holds a run of `every-change.yaml` that was killed while its second command ran, as the
 * runner (`runs.tar`) and the host (`host.tar`) stored it in format 1. Every version must take it up, so
 * these files are never made again.
 */
const stored = (name) => readFileSync(join(import.meta.dirname, "format-1", name));
let lab;
let host;
let original;
let fixed;

beforeAll(async () => {
  lab = await startLab({ hosts: ["node1"] });
  [host] = lab.hosts;
  await resetSite(host);
  original = await readSite(host);
  await lab.operator.write("/root/now.yaml", readFileSync(join(import.meta.dirname, "every-change.yaml")));
  expect((await lab.runbook(["apply", "/root/now.yaml", "-i", "node1,", "--yes"])).code).toBe(0);
  fixed = await readSite(host);
});
afterAll(() => lab?.stop());

async function restore() {
  const unpack = "rm -rf /srv/* /var/lib/runbook /root/.local/state/runbook; tar -xpf - -C /";
  await lab.operator.sh(unpack, { input: stored("runs.tar") });
  await host.sh(`${unpack}; echo 77 > /proc/sys/net/ipv4/ip_default_ttl`, { input: stored("host.tar") });
}

const runbook = (...args) => lab.runbook([...args, "--yes"]);

test("a run in format 1 is listed, reported and resumed", async () => {
  await restore();
  expect((await lab.runbook(["runs"])).stdout).toContain("every-change");
  expect((await lab.runbook(["show"])).stdout).toContain("+maxconn 2500");
  expect((await runbook("resume")).code).toBe(0);
  expectFixed(await readSite(host), fixed, "resumed");
  expect((await runbook("rollback")).code).toBe(0);
  expectOriginal(await readSite(host), original, "then rolled back");
});

test("a run in format 1 is rolled back from its backups", async () => {
  await restore();
  expect((await runbook("rollback")).code).toBe(0);
  const site = await readSite(host);
  expectOriginal(site, original, "rolled back");
  expect(site.ledger).toContain("undo second");
});

test("a run in format 1 joins its site's history, and is finished from a machine that never had it", async () => {
  await restore();
  await lab.operator.write("/root/site.ini", "[masters]\nnode1\n");
  const [site, env] = [["-i", "/root/site.ini"], { RUNBOOK_KEEPER_TIMEOUT: "20s" }];
  expect((await lab.runbook(["runs", ...site], { env })).stderr).toBe("");
  await lab.operator.sh("rm -r /root/.local/state/runbook");
  const { code, stdout, stderr } = await lab.runbook(["resume", "--yes", ...site], { env });
  expect(code, stdout + stderr).toBe(0);
  expectFixed(await readSite(host), fixed, "resumed elsewhere");
});
