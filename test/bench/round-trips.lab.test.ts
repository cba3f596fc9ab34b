import { Writable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { Secrets } from "../../src/base/secrets.ts";
import { runPlaybook } from "../../src/engine/playbook.ts";
import { Run } from "../../src/engine/run.ts";
import { Site } from "../../src/engine/site.ts";
import { runStarted } from "../../src/engine/start.ts";
import { loadInventory } from "../../src/inventory/load.ts";
import { noJournal } from "../../src/journal/journal.ts";
import { replay } from "../../src/journal/state.ts";
import { newRunId } from "../../src/journal/store.ts";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { Sources } from "../../src/playbook/sources.ts";
import { shellOverProcess } from "../../src/transport/process.ts";
import { startLab } from "../lab/lab.ts";

/** Real shells on a host. What is sent before the next reply comes is one round trip. */
function countingTransport(host) {
  const transport = {
    trips: 0,
    connect: async () => ({ shell, close() {} }),
  };
  async function shell() {
    const real = shellOverProcess(host.spawn(["/bin/sh"]));
    let waiting = false;
    real.stdout.on("data", () => {
      waiting = false;
    });
    const write = (text, _, done) => {
      // A heartbeat has no reply.
      if (text.includes("{ rb_begin;") && !waiting) [waiting, transport.trips] = [true, transport.trips + 1];
      real.stdin.write(text);
      done();
    };
    return { ...real, stdin: new Writable({ write }) };
  }
  return transport;
}

test("a task that reads takes one round trip, and one that changes a file takes two", async () => {
  const lab = await startLab();
  onTestFinished(() => lab.stop());
  const transport = countingTransport(lab.operator);
  const sources = new Sources();
  const playbook = loadPlaybook("test/bench/playbooks/repair.yaml", sources);
  const options = { tags: [], skipTags: [], become: false, force: false };
  const site = new Site(await loadInventory(["operator,"]), options, new Map([["ticket", "T1"]]));

  const costs = new Set();
  let module = "";
  const view = (event) => {
    if (event.type === "task-started") [module, transport.trips] = [event.module, 0];
    if (event.type === "task-finished") costs.add(`${module} ${event.status}: ${transport.trips}`);
  };
  const id = newRunId();
  const state = replay([runStarted(id, site, playbook, new Secrets())]);
  const run = new Run({ id, state, journal: noJournal, view, transport, dryRun: false, forks: 1 });
  run.begin("apply");
  await runPlaybook({ run, site, sources, step: false, verbosity: 0 }, playbook);
  await run.fleet.close();

  expect([...costs].sort()).toEqual([
    "assert ok: 0",
    "command ok: 1",
    "copy changed: 2",
    "file changed: 2",
    "lineinfile changed: 2",
    "lineinfile ok: 1",
    "replace changed: 2",
    "shell ok: 1",
    "slurp ok: 1",
    "stat ok: 1",
  ]);
});
