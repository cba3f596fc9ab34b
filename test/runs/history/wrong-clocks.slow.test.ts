import { afterAll, beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { startLab } from "../../lab/lab.ts";
import { service } from "../../lab/site/units.ts";
import { playbookOf, setLimit } from "../tasks.ts";

// Real masters, and a real worker. faketime stands in for a wrong clock, as no host of the lab can set its own.

let lab;
beforeAll(async () => {
  const masters = ["m1", "m2"].map((name) => ({ name, node: true, packages: { debian: ["faketime"] } }));
  const files = service("app", "App", ["ExecStart=/bin/sleep 9999"]);
  lab = await startLab({ hosts: [...masters, { name: "w1", systemd: true, files }] });
  for (const { name } of masters)
    await lab.host(name).write("/etc/runbook/inventory", "[masters]\nm1\nm2\n[workers]\nw1\n");
});
afterAll(() => lab?.stop());

function runbook(master: string, error: string, ...args: string[]) {
  const env = { FAKETIME: error, FAKETIME_DONT_FAKE_MONOTONIC: "1", RUNBOOK_KEEPER_TIMEOUT: "20s" };
  return lab
    .host(master)
    .run(`LD_PRELOAD=$(echo /usr/lib/*/faketime/libfaketime.so.1) runbook ${args.join(" ")} --yes --json`, {
      env,
    });
}

const summaryOf = ({ stdout }) => JSON.parse(stdout.trim().split("\n").at(-1));

async function apply(master: string, error: string, task, ...flags: string[]): Promise<string> {
  await lab.host(master).write("/srv/fix.yaml", stringify(playbookOf([task], { hosts: "workers" })));
  const result = await runbook(master, error, "apply", "/srv/fix.yaml", ...flags);
  expect(result.code, result.stderr).toBe(0);
  return summaryOf(result).run;
}

test("the host's lock orders two runs whose masters have heard nothing of each other", async () => {
  const w1 = lab.host("w1");
  await w1.write("/srv/conf", "limit 100\n");
  const first = await apply("m1", "+0", setLimit(500), "--local");
  const second = await apply("m2", "-1h", setLimit(100), "--local");
  expect(second < first).toBe(true);
  for (const master of ["m1", "m2"]) await lab.host(master).sh("runbook runs");
  expect(summaryOf(await runbook("m1", "+0", "rollback", "--dry-run")).run).toBe(second);
  for (const run of [first, second]) expect((await runbook("m1", "+0", "rollback", run)).code).toBe(0);
  expect(await w1.sh("cat /srv/conf")).toBe("limit 100");
});

test("a clock that is ahead does not take a service for restarted since its file was restored", async () => {
  const w1 = lab.host("w1");
  await w1.write("/srv/conf", "limit 100\n");
  const run = await apply("m1", "+0", setLimit(500));
  await apply("m1", "+0", { service: { name: "app", state: "restarted" } });
  const codes = [];
  for (const error of ["+0", "+1h"]) codes.push((await runbook("m1", error, "rollback", run)).code);
  await w1.sh("sleep 1; systemctl restart app; sleep 1");
  codes.push((await runbook("m2", "-1h", "rollback", run)).code);
  expect(codes).toEqual([3, 3, 0]);
});
