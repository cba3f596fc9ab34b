import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ALL_TESTS } from "../../lab/all-tests.ts";
import { checkout, startLab } from "../../lab/lab.ts";
import { Dice } from "./dice.ts";
import { differences, SiteHost, siteHostSpec } from "./host/site-host.ts";
import { generatePlaybook } from "./playbook/generate.ts";
import { shrink } from "./shrink.ts";
import { Fault, Trial, toYaml } from "./trial.ts";

const { RUNBOOK_SEED = 1, RUNBOOK_CASES, RUNBOOK_SEEDS, RUNBOOK_SHRINK, RUNBOOK_CLI } = process.env;

/** What `npm test` runs: the first seeds, one through the CLI, and those that have found a fault. 449 edits, stops and starts. */
const SAMPLE = [...Array.from({ length: ALL_TESTS ? 20 : 4 }, (_, at) => at + 1), 34, 40, 88, 181, 449, 461];
/** One seed in so many goes through the built CLI and SSH, which takes several times as long. */
const CLI_EVERY = 20;

const seeds =
  RUNBOOK_SEEDS?.split(",").map(Number) ??
  (RUNBOOK_CASES
    ? Array.from({ length: Number(RUNBOOK_CASES) }, (_, at) => Number(RUNBOOK_SEED) + at)
    : SAMPLE);

let lab;
let folder;
let sites;

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "runbook-generated-"));
  // A rollback waits to see a service stay up, so there are more hosts than cores.
  const length = Math.min(seeds.length, 3 * availableParallelism(), 12);
  lab = await startLab({
    hosts: Array.from({ length }, (_, index) => siteHostSpec(`node${index}`)),
    share: [folder, ...(RUNBOOK_CLI ? [dirname(RUNBOOK_CLI)] : [])],
  });
  sites = await Promise.all(lab.hosts.map(SiteHost.build));
});
afterAll(async () => {
  await lab?.stop();
  rmSync(folder, { recursive: true });
});

test("the comparison sees each kind of damage, and a reset mends it", async () => {
  const [site] = sites;
  await site.reset("dash");
  await site.host.sh(`cd /srv/site
    chown root server; chmod u-s set-id; cp -p twin copy; mv copy other-twin; touch /tmp/stray
    python3 -c 'import os; os.removexattr("disk/acl.conf", "system.posix_acl_access")'
    umount holder/bound; echo 9 >/proc/sys/net/ipv4/ip_default_ttl
    rm /run/systemd/system/paused.service; systemctl daemon-reload
    cd /srv/etc; cp -p web.env web.conf /run; echo POOL=new | tee web.env >web.conf
    systemctl restart web; cat /run/web.env >web.env; cat /run/web.conf >web.conf; rm /run/web.*`);
  const seen = differences(site.original, await site.read()).map((text) => text.split("\n")[0]);
  expect(seen).toEqual(
    expect.arrayContaining([
      ...["/srv/site/server", "/srv/site/set-id", "/srv/site/disk/acl.conf", "/tmp/stray", "mounts"],
      ...["other names of /srv/site/other-twin", "sysctl net.ipv4.ip_default_ttl"],
      ...["/run/systemd/system/paused.service", "unit paused.service LoadState"],
      ...["process of web.service: environment", "process of web.service: configuration"],
    ]),
  );
  expect(seen).not.toContain("/srv/etc/web.env");
  await site.reset("dash");
  expect(differences(site.original, await site.read())).toEqual([]);
});

const print = (text: string) => process.stdout.write(`${text}\n`);

/** Prints what is wrong with the seed's case, and gives it in a few words. */
async function tryCase(seed: number, site: SiteHost, count: (what: string) => void) {
  const cli = RUNBOOK_CLI ?? (seed % CLI_EVERY === 0 ? join(checkout, "dist/cli/runbook.js") : undefined);
  const setup = { site, folder: join(folder, site.host.name), seed, cli, count };
  const errorOf = (playbook, more = {}) =>
    new Trial(playbook, { ...setup, ...more }).carryOut().catch((error) => error);
  count(cli ? "cases through the CLI" : "cases in process");
  let playbook = generatePlaybook(new Dice(seed));
  let error = await errorOf(playbook);
  if (!error) return undefined;
  if (RUNBOOK_SHRINK && error instanceof Fault) {
    playbook = await shrink(playbook, async (shorter) => {
      const other = await errorOf(shorter, { count() {} });
      if (other?.stage !== error.stage) return false;
      error = other;
      return true;
    });
  }
  print(`\n=== Seed ${seed}: ${error instanceof Fault ? error.message : error.stack}\n${toYaml(playbook)}`);
  return error.stage ?? "the test itself failed";
}

test("a generated playbook is undone whole, and a killed run of it ends as an unbroken one does", {
  timeout: 240_000 + 30_000 * seeds.length,
}, async () => {
  const counts = new Map<string, number>();
  const count = (what: string) => counts.set(what, (counts.get(what) ?? 0) + 1);
  const failures: string[] = [];
  const [waiting, start] = [seeds.entries(), Date.now()];
  await Promise.all(
    sites.map(async (site) => {
      for (const [index, seed] of waiting) {
        if (index > 0 && index % 100 === 0) print(`${index} cases begun, ${failures.length} failed`);
        const stage = await tryCase(seed, site, count);
        if (stage) failures.push(`seed ${seed}: ${stage}`);
      }
    }),
  );
  const seconds = ((Date.now() - start) / 1000 / seeds.length).toFixed(2);
  print(`\n${seeds.length - failures.length} passed, ${failures.length} failed, ${seconds} s a case`);
  for (const [what, number] of [...counts].sort()) print(`${String(number).padStart(6)} ${what}`);
  expect(failures).toEqual([]);
});
