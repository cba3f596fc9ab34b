import { afterAll, beforeAll, test } from "vitest";
import { Pool } from "../ansible/pool.ts";
import { startTenants, type Tenant } from "../lab/cluster/tenant.ts";
import { KUBECTL, NAMESPACE, NODE } from "../lab/cluster/tenant-objects.ts";
import type { Lab } from "../lab/lab.ts";
import { cases } from "./cases.ts";
import { type Bench, expectContract, SHELLS } from "./contract.ts";

let lab: Lab;
let pool: Pool<Tenant>;

beforeAll(async () => {
  const started = await startTenants(3);
  [lab, pool] = [started.lab, new Pool(started.tenants)];
});
afterAll(() => lab?.stop());

const benchOf = (tenant: Tenant): Bench => ({
  lab,
  hosts: [tenant.host],
  vars: { ns: NAMESPACE, node: NODE },
  prelude: `node=${tenant.node}; kube() { ${KUBECTL} "$@"; }`,
  observe: async (strictly) => ({ ...(await tenant.read()), writes: strictly && (await tenant.writes()) }),
});

// The cases take turns at the shells.
for (const [index, one] of cases.filter(({ inCluster }) => inCluster).entries())
  test.concurrent(`${one.module} ${one.name}`, () =>
    pool.use(async (tenant) => {
      await tenant.reset(SHELLS[index % SHELLS.length]);
      await expectContract(benchOf(tenant), one);
    }));
