import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startTenants } from "../../lab/cluster/tenant.ts";
import { KUBECTL } from "../../lab/cluster/tenant-objects.ts";
import { differences } from "./host/site-host.ts";
import { CLUSTER_FAMILY } from "./playbook/cluster-tasks.ts";
import { expectSeedsToPass, seedsOr, sharedWith } from "./seeds.ts";

/** Between them they use every module. 327 evicts a pod after an edit, and 20 goes through the CLI. */
const seeds = seedsOr([4, 17, 20, 41, 56, 327]);

let lab;
let folder;
let tenants;

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "runbook-generated-"));
  ({ lab, tenants } = await startTenants(Math.min(seeds.length, 4), { share: sharedWith(folder) }));
});
afterAll(async () => {
  await lab?.stop();
  rmSync(folder, { recursive: true });
});

test("the comparison sees each kind of damage, and a reset mends it", async () => {
  const [tenant] = tenants;
  await tenant.host.sh(`kube() { ${KUBECTL} "$@"; }
    kube patch cm/web -p '{"data": {"MODE": "new"}}'; kube delete pods -l app=web; kube rollout status deploy/web
    kube patch cm/web -p '{"data": {"MODE": "old"}}'; kube label secret/login a=b; kube delete cm/old
    kube cordon ${tenant.node}; kube exec ledger -- sh -c 'echo 1 >> $LEDGER'`);
  const seen = differences(tenant.original, await tenant.read()).map((text) => text.split("\n")[0]);
  expect(seen.sort()).toEqual([
    "ConfigMap old",
    `Node ${tenant.node}`,
    "Secret login",
    "ledger",
    "pods of web",
  ]);
  await tenant.reset("dash");
  expect(await tenant.read()).toEqual(tenant.original);
});

test(
  "a generated playbook is undone whole, and a killed run of it ends as an unbroken one does",
  {
    timeout: 240_000 + 60_000 * seeds.length,
  },
  () => expectSeedsToPass({ family: CLUSTER_FAMILY, sites: tenants, folder, seeds }),
);
