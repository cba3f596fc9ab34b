import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, test } from "vitest";
import { type Lab, type LabHost, startLab } from "../../lab/lab.ts";
import { packageHost, setUpPackages } from "../../lab/packages/hosts.ts";
import { STATE_FOLDER } from "./host/site-host.ts";
import { PACKAGE_FAMILY } from "./playbook/package-tasks.ts";
import { expectSeedsToPass, seedsOr, sharedWith } from "./seeds.ts";
import type { Site } from "./trial.ts";

const seeds = seedsOr([1, 2, 3, 4, 5, 6, 20]);

let lab: Lab;
let folder: string;
let sites: Site[];

/** Each manager begins with an old `demo`, whose library came along with it. */
const BEGINNING = `apt-get -qq install demo=1.0-1; zypper -qn install demo=1.0; dnf -q mark remove demo-lib
  tar -cf /srv/beginning.tar -C / opt/demo opt/demo-lib etc/demo.conf var/lib/dpkg var/lib/apt var/lib/rpm var/lib/zypp var/lib/dnf`;

async function siteOn(host: LabHost): Promise<Site> {
  await setUpPackages(host);
  await host.sh(`{ ${BEGINNING}; } 2>&1`);
  const read = async () =>
    Object.fromEntries((await host.sh("package-state")).split("\n").map((line) => [line, "is there"]));
  const reset = (shell: string) =>
    host.sh(`flock /run/lock/runbook.lock true; rm -rf /var/lib/runbook /run/runbook ${STATE_FOLDER}
      reset-packages; tar -xf /srv/beginning.tar -C /; ln -sf $(command -v ${shell}) /bin/sh`);
  return { host, read, original: await read(), reset: async (shell) => void (await reset(shell)) };
}

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "runbook-generated-"));
  const hosts = ["node0", "node1"].map((name) => ({ ...packageHost(name), node: true }));
  lab = await startLab({ hosts, share: sharedWith(folder) });
  sites = await Promise.all(lab.hosts.map(siteOn));
});
afterAll(async () => {
  await lab?.stop();
  rmSync(folder, { recursive: true });
});

test(
  "a generated playbook of packages is undone whole, and a killed run of it ends as an unbroken one does",
  { timeout: 240_000 + 120_000 * seeds.length },
  () => expectSeedsToPass({ family: PACKAGE_FAMILY, sites, folder, seeds }),
);
