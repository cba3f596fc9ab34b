import { Writable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../src/base/clock.ts";
import { applyPlaybook } from "../../src/runs/apply.ts";
import { shellOverProcess } from "../../src/transport/process.ts";
import { startLab } from "../lab/lab.ts";
import { MemoryStore } from "../runs/memory-store.ts";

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

test("a task that reads takes one round trip, and one that changes a file takes two at most", async () => {
  const lab = await startLab();
  onTestFinished(() => lab.stop());
  const transport = countingTransport(lab.operator);

  const costs = new Set();
  let module = "";
  const view = (event) => {
    if (event.type === "task-started") [module, transport.trips] = [event.module, 0];
    if (event.type === "task-finished") costs.add(`${module} ${event.status}: ${transport.trips}`);
  };
  const runner = { store: new MemoryStore(), clock: systemClock, transport, view, forks: 1, yes: true };
  const flags = { inventory: ["operator,"], extraVars: ["ticket=T1"] };
  await applyPlaybook(runner, "test/bench/playbooks/repair.yaml", flags);

  expect([...costs].sort()).toEqual([
    "assert ok: 0",
    "command ok: 1",
    "copy changed: 2",
    "file changed: 2",
    "lineinfile changed: 1",
    "lineinfile ok: 1",
    "replace changed: 2",
    "shell ok: 1",
    "slurp ok: 1",
    "stat ok: 1",
  ]);
});
