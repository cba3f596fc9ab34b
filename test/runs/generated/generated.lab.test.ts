import { afterAll, beforeAll, expect, test } from "vitest";
import { ALL_TESTS } from "../../lab/all-tests.ts";
import { differences } from "./host/site-host.ts";
import { type Sites, startSites } from "./host/sites.ts";
import { HOST_FAMILY } from "./playbook/generate.ts";
import { expectSeedsToPass, seedsOr } from "./seeds.ts";

/** What `npm test` runs: the first seeds, one through the CLI, and those that have found a fault. 449 edits, stops and starts. */
const SAMPLE = [...Array.from({ length: ALL_TESTS ? 20 : 4 }, (_, at) => at + 1), 34, 40, 88, 181, 449, 461];

const seeds = seedsOr(SAMPLE);

let started: Sites;

beforeAll(async () => {
  started = await startSites(seeds.length);
});
afterAll(() => started?.stop());

test("the comparison sees each kind of damage, and a reset mends it", async () => {
  const [site] = started.sites;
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

test(
  "a generated playbook is undone whole, and a killed run of it ends as an unbroken one does",
  {
    timeout: 240_000 + 30_000 * seeds.length,
  },
  () => expectSeedsToPass({ ...started, family: HOST_FAMILY, seeds }),
);
