import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Pool } from "../../ansible/pool.ts";
import { ALL_TESTS } from "../../lab/all-tests.ts";
import { startTenants, type Tenant } from "../../lab/cluster/tenant.ts";
import { MortalRun } from "./mortal-run.ts";
import { seeded } from "./site.ts";

// As crash-sweep.lab.test.ts, but for objects. The API server's audit log tells what was made twice.

const PLAYBOOK = join(import.meta.dirname, "every-object-change.yaml");
const SHELLS = ["dash", "bash", "busybox"];
const stride = Number(process.env.RUNBOOK_STRIDE ?? (ALL_TESTS ? 1 : 17));
const first = Number(process.env.RUNBOOK_FIRST_STEP ?? Math.ceil(stride / 2));

let lab;
let pool: Pool<Tenant>;
/** What an unbroken run leaves, and what it and its unbroken rollback write. */
let unbroken: {
  reading: Record<string, string>;
  writes: string[];
  withUndo: string[];
  steps: Record<string, number>;
};

/** Without the Leases, and the ends of the names that the server makes up. */
async function writesOf(tenant: Tenant): Promise<string[]> {
  const writes = (await tenant.writes()).filter((write) => !write.includes(" leases "));
  return writes.map((write) => write.replace(/ (note|web)-.*/, " $1-*").replace(tenant.node, "NODE"));
}

async function readingOf(tenant: Tenant) {
  const text = JSON.stringify(await tenant.read());
  return JSON.parse(text.replaceAll(tenant.node, "NODE").replace(/ledgers\/tenant\d+/g, "ledgers/TENANT"));
}

const runOn = ({ host }: Tenant, seed: number) =>
  Object.assign(new MortalRun(host, PLAYBOOK, seeded(seed)), { skipsReads: true });

beforeAll(async () => {
  const started = await startTenants(3);
  [lab, pool] = [started.lab, new Pool(started.tenants)];
  const [tenant] = started.tenants;
  const run = runOn(tenant, 0);
  expect(await run.command("apply")).toBe(0);
  const [reading, writes, apply] = [await readingOf(tenant), await writesOf(tenant), run.steps];
  expect(writes).toEqual([
    ...["create configmaps app", "create configmaps note-*"],
    ...["patch nodes NODE", "create eviction web-*", "patch nodes NODE", "patch deployments web"],
    ...["patch configmaps web", "patch secrets login", "delete secrets old"],
  ]);
  expect(await run.command("rollback")).toBe(0);
  expect(await tenant.read()).toEqual(tenant.original);
  unbroken = { reading, writes, withUndo: await writesOf(tenant), steps: { apply, rollback: run.steps } };
});
afterAll(() => lab?.stop());

type Round = (run: MortalRun, step: number, tenant: Tenant) => Promise<boolean>;

/** Gives whether the command got as far as the step. How often it polls differs from run to run. */
async function tryStep(round: Round, step: number, tenant: Tenant): Promise<boolean> {
  const shell = SHELLS[step % SHELLS.length];
  await tenant.reset(shell);
  const run = runOn(tenant, step);
  try {
    const crashed = await round(run, step, tenant);
    expect(run.store.text()).not.toMatch(new RegExp(`q7secret|${tenant.withheld}`));
    return crashed;
  } catch (error) {
    const events = run.store.ids().flatMap((id) => run.store.read(id).events);
    const said = events.flatMap(({ type, message, text, reason }) => {
      const words = message ?? text ?? reason;
      return words ? `${type}: ${words}` : [];
    });
    error.message = [`step ${step}, under ${shell}: ${error.message}`, ...said].join("\n");
    throw error;
  }
}

async function sweep(name: string, command: "apply" | "rollback", round: Round) {
  const length = unbroken.steps[command];
  const steps = Array.from({ length }, (_, at) => at + first).filter(
    (step) => step <= length && (step - first) % stride === 0,
  );
  const ends = await Promise.allSettled(
    steps.map((step) => pool.use((tenant) => tryStep(round, step, tenant))),
  );
  expect(ends.flatMap(({ reason }) => reason?.message ?? []).join("\n\n")).toBe("");
  const crashes = steps.filter((_, at) => ends[at].value);
  process.stdout.write(`${name}: ${crashes.length} crashes in ${length} steps, at ${crashes}\n`);
  expect(crashes.length).toBeGreaterThan(steps.length / 2);
}

describe.concurrent("with real pods, from every step of", { timeout: 240_000 + 36_000_000 / stride }, () => {
  test("a run, a resume makes each change once, and ends as an unbroken run does", () =>
    sweep("resume", "apply", async (run, step, tenant) => {
      const crashed = (await run.command("apply", step)) === "crashed";
      // The resume dies too, at another step each time.
      await run.command("resume", 1 + ((step * 7) % 20));
      expect(await run.command("resume")).toBe(0);
      expect(await readingOf(tenant)).toEqual(unbroken.reading);
      expect(await writesOf(tenant)).toEqual(unbroken.writes);
      return crashed;
    }));

  test("a run, a rollback ends where the run began", () =>
    sweep("rollback", "apply", async (run, step, tenant) => {
      const crashed = (await run.command("apply", step)) === "crashed";
      expect(await run.command("rollback")).toBe(0);
      expect(await tenant.read()).toEqual(tenant.original);
      const kinds = (await writesOf(tenant)).filter((write) => /^(create|delete) /.test(write));
      expect(kinds, "nothing is made twice").toEqual([...new Set(kinds)]);
      return crashed;
    }));

  test("a rollback, a second one undoes each change once, and ends where the run began", () =>
    sweep("crashed rollback", "rollback", async (run, step, tenant) => {
      expect(await run.command("apply")).toBe(0);
      const crashed = (await run.command("rollback", step)) === "crashed";
      expect(await run.command("rollback")).toBe(0);
      expect(await tenant.read()).toEqual(tenant.original);
      expect(await writesOf(tenant)).toEqual(unbroken.withUndo);
      return crashed;
    }));
});
