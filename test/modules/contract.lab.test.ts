import { afterAll, beforeAll, test } from "vitest";
import { Pool } from "../ansible/pool.ts";
import { provision } from "../ansible/site.ts";
import { ALL_TESTS } from "../lab/all-tests.ts";
import { type Lab, startLab } from "../lab/lab.ts";
import { cases, packages } from "./cases.ts";
import { expectContract, SHELLS } from "./contract.ts";

let labs: Lab[] = [];
let pool: Pool<Lab>;

async function startHosts(): Promise<Lab> {
  const hosts = SHELLS.map((name) => ({ name, systemd: true }));
  const lab = await startLab({ hosts, packages: { debian: packages } });
  await Promise.all(lab.hosts.map(provision));
  await Promise.all(
    lab.hosts.map((host) => host.sh(`ln -sf $(command -v ${host.name}) /bin/sh; usermod -s /bin/sh root`)),
  );
  return lab;
}

beforeAll(async () => {
  labs = await Promise.all([startHosts(), startHosts()]);
  pool = new Pool(labs);
});
afterAll(() => Promise.all(labs.map((lab) => lab.stop())));

async function inOwnLab(work: (lab: Lab) => Promise<void>) {
  const lab = await startHosts();
  await work(lab).finally(() => lab.stop());
}

// Every case runs on three hosts, one for each shell.
for (const one of cases.filter(
  ({ inCluster, needsRepositories, slow }) => !inCluster && !needsRepositories && (ALL_TESTS || !slow),
)) {
  const use = one.reboots ? inOwnLab : (work: (lab: Lab) => Promise<void>) => pool.use(work);
  test.concurrent(`${one.module} ${one.name}`, () =>
    use((lab) => expectContract({ lab, hosts: lab.hosts }, one)));
}
