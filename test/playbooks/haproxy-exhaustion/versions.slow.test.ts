import { expect, onTestFinished, test } from "vitest";
import { needSuite } from "../../lab/cache/layers.ts";
import { type SiteOptions, startSite } from "../../lab/site/start.ts";
import { haproxyVersions } from "../../lab/site/versions.ts";
import { CONFIG, HaproxyFixture } from "./fixture.ts";
import { defaults, global, install, newLines, servers, single } from "./layouts.ts";

const SITES: [string, SiteOptions][] = [
  ["HAProxy 2.2", { haproxy: "2.2" }],
  ["HAProxy 3.0", { haproxy: "3.0" }],
  ["a userland like SLES 15's", { userland: "sles" }],
];

// The API server and kubectl are the lab's stand-ins.
test.for(SITES)(
  "the incident is fixed and rolled back on %s, with a socket and without",
  async ([, options]) => {
    if (options.haproxy) await needSuite(haproxyVersions[options.haproxy]);
    const site = await startSite({
      ...options,
      apiservers: 0,
      maxconn: 2,
      masters: 1,
      workers: 0,
      storage: 0,
    });
    onTestFinished(() => site.stop());
    const fixture = await HaproxyFixture.at(site);
    await site.exhaust();
    await fixture.fix();
    expect([await fixture.limits(), await fixture.leaked()]).toEqual([[2500], 0]);
    await fixture.runbook(["rollback", "--yes"]);
    expect([await fixture.limits(), await fixture.files()]).toEqual([[2], [fixture.original]]);

    const files = single(
      global("maxconn 100"),
      defaults("maxconn 2"),
      "listen api",
      "  bind :6442",
      servers(site),
    );
    await install(site, { files, flags: `-f ${CONFIG}` });
    await site.leak(2);
    await fixture.fix();
    expect([await newLines(site.masters[0], { files }), await fixture.leaked()]).toEqual([
      ["maxconn 2500"],
      0,
    ]);
    await fixture.runbook(["rollback", "--yes"]);
    expect(await fixture.files()).toEqual([files[CONFIG]]);
  },
);
