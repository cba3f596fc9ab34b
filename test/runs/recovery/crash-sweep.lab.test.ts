import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ALL_TESTS } from "../../lab/all-tests.ts";
import { startLab } from "../../lab/lab.ts";
import { MortalRun } from "./mortal-run.ts";
import { expectFixed, expectOriginal, readSite, resetSite, seeded, useShell } from "./site.ts";

const PLAYBOOK = join(import.meta.dirname, "every-change.yaml");
const SHELLS = ["dash", "bash", "busybox"];
let lab;
let original;
let fixed;

beforeAll(async () => {
  lab = await startLab({ hosts: SHELLS });
  for (const shell of SHELLS) await useShell(lab.host(shell), shell);
  const [host] = lab.hosts;
  await resetSite(host);
  original = await readSite(host);
  expect(await new MortalRun(host, PLAYBOOK, seeded(0)).command("apply")).toBe(0);
  fixed = await readSite(host);
  expect(fixed.files).not.toBe(original.files);
});
afterAll(() => lab?.stop());

/** Tries the steps in turn, on whichever host is free, and gives how many the command got to. */
async function sweep(round, hosts = lab.hosts, stride = ALL_TESTS ? 1 : 5) {
  let [next, crashes] = [1, 0];
  const lanes = await Promise.allSettled(
    hosts.map(async (host) => {
      for (let crashed = true; crashed; crashes += crashed ? stride : 0) {
        const step = next;
        next += stride;
        await resetSite(host);
        await host.sh("flock /run/lock/runbook.lock true");
        crashed = await round(
          new MortalRun(host, PLAYBOOK, seeded(step)),
          step,
          host,
          `${host.name}, step ${step}`,
        );
      }
    }),
  );
  for (const lane of lanes) if (lane.status === "rejected") throw lane.reason;
  return crashes;
}

async function resumeAfterCrash(run, step, host, where) {
  const crashed = (await run.command("apply", step)) === "crashed";
  // The resume dies too, at another step each time.
  await run.command("resume", 1 + ((step * 7) % 40));
  expect(await run.command("resume"), where).toBe(0);
  expectFixed(await readSite(host), fixed, where);
  return crashed;
}

test("from every step of a run, a resume ends as an unbroken run does", async () => {
  expect(await sweep(resumeAfterCrash)).toBeGreaterThan(70);
});

test("from every step of a run, a rollback ends where the run began", async () => {
  const crashes = await sweep(async (run, step, host, where) => {
    const crashed = (await run.command("apply", step)) === "crashed";
    expect(await run.command("rollback"), where).toBe(0);
    expectOriginal(await readSite(host), original, where);
    return crashed;
  });
  expect(crashes).toBeGreaterThan(70);
});

test("from every step of a rollback, a second one ends where the run began", async () => {
  const crashes = await sweep(async (run, step, host, where) => {
    expect(await run.command("apply"), where).toBe(0);
    const crashed = (await run.command("rollback", step)) === "crashed";
    expect(await run.command("rollback"), where).toBe(0);
    expectOriginal(await readSite(host), original, where);
    return crashed;
  });
  expect(crashes).toBeGreaterThan(50);
});

test("the sweep fails if an intent reaches the disk only after its change", async () => {
  const careless = sweep(
    (run, ...rest) => resumeAfterCrash(Object.assign(run, { lyingDisk: true }), ...rest),
    lab.hosts.slice(0, 1),
    1,
  );
  await expect(careless).rejects.toThrow(/dash, step \d+/);
});

describe("with the runner's disk destroyed at every step, a second machine", () => {
  const folder = mkdtempSync(join(tmpdir(), "runbook-sweep-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const stride = ALL_TESTS ? 1 : 13;

  /** Gives whether the run crashed. A run that reached no keeper must have changed nothing. */
  async function takeOver(command, run, step, host, where) {
    run.inventory = join(folder, `${host.name}.ini`);
    writeFileSync(run.inventory, `[runbook_history]\n${host.name}\n`);
    await host.sh("rm -rf /var/lib/runbook/history");
    const crashed = (await run.command("apply", step)) === "crashed";
    await host.sh("flock /run/lock/runbook.lock true");
    await run.command(command, 1 + ((step * 7) % 40));
    await host.sh("flock /run/lock/runbook.lock true");
    const code = await run.command(command);
    if (code === "unknown") expect(await readSite(host), where).toEqual(original);
    else {
      expect(code, where).toBe(0);
      if (command === "resume") expectFixed(await readSite(host), fixed, where);
      else expectOriginal(await readSite(host), original, where);
    }
    return crashed;
  }

  test.each(["resume", "rollback"])(
    "ends a %s rightly, though the first to try is destroyed too",
    async (command) => {
      expect(await sweep((...given) => takeOver(command, ...given), lab.hosts, stride)).toBeGreaterThan(70);
    },
  );
});
