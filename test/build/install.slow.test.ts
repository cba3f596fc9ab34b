import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { checkout, keys, type LabHost } from "../lab/lab.ts";
import { type Site, startSite } from "../lab/site/start.ts";
import { HaproxyFixture } from "../playbooks/haproxy-exhaustion/fixture.ts";
import { installEveryWay } from "./packages.ts";

const folder = mkdtempSync(join(tmpdir(), "runbook-install-"));
let installed: Awaited<ReturnType<typeof installEveryWay>>;
let site: Site;
let fixture: HaproxyFixture;

beforeAll(async () => {
  installed = await installEveryWay(folder);
  site = await startSite({ masters: 2, workers: 1, apiservers: 1, maxconn: 3, share: [folder] });
  fixture = await HaproxyFixture.at(site);
}, 600_000);

afterAll(async () => {
  await site?.stop();
  rmSync(folder, { recursive: true, force: true });
});

async function causeIncident() {
  await fixture.reset();
  await site.exhaust();
  expect((await site.kubectl(["get", "--raw", "/readyz", "--request-timeout=1s"])).code).toBe(1);
}

async function expectFixed() {
  expect((await site.kubectl(["get", "nodes"])).code).toBe(0);
  expect(await fixture.limits()).toEqual([2500, 2500]);
  expect(await fixture.leaked()).toBe(0);
}

describe("the executable, on a master with no Node and no inventory file", () => {
  let master: LabHost;
  beforeAll(async () => {
    [master] = site.masters;
    await master.sh(`install -m 755 ${installed.executable} /usr/local/bin/; rm ${site.inventory}`);
    expect((await master.run(`command -v node || ls ${checkout}`)).stdout).toBe("");
  });

  test("is built with a note of the glibc that it needs", () => {
    expect(installed.buildReport).toMatch(/needs glibc 2\.\d+/);
  });

  test("finds the nodes in /etc/hosts, and reaches them", async () => {
    expect(await master.sh("runbook hosts --fold")).toBe("ncn-m[001-002],ncn-s001,ncn-w001");
    const stdout = expect.stringContaining("ncn-m[001-002]");
    expect(await master.run("runbook hosts --ping masters")).toMatchObject({ code: 0, stdout, stderr: "" });
  });

  test("fixes the incident on a terminal, that master included, and rolls it back", async () => {
    await causeIncident();
    expect(await site.leaked(master)).not.toEqual([]);
    const terminal = master.terminal(["runbook", "apply", "haproxy-exhaustion"]);
    await terminal.waitFor("Go ahead?");
    terminal.type(`a${keys.enter}`);
    await terminal.waitFor("Add that schedule");
    terminal.type(`n${keys.enter}`);
    expect(await terminal.exited, terminal.text()).toBe(0);
    await expectFixed();

    await master.sh("runbook rollback --yes");
    expect(await fixture.files()).toEqual([fixture.original, fixture.original]);
  });
});

describe("an npm package, on a host that cannot see the checkout", () => {
  let worker: LabHost;
  beforeAll(async () => {
    [worker] = site.workers;
    await worker.write("/usr/local/bin/node", readFileSync(process.execPath), 0o755);
  });

  test.each([
    ["npm pack", "tarball"],
    ["a git URL", "git"],
  ])("from %s finds its playbook and fixes the incident", async (_, way) => {
    await causeIncident();
    await worker.sh(`${installed[way]} apply haproxy-exhaustion --yes`);
    await expectFixed();
  });
});
