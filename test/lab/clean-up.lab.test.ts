import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { checkout, startLab, until } from "./lab.ts";
import { needLab } from "./machine/needs.ts";
import { Running } from "./machine/process.ts";

const owner = `
  import { startLab } from "./test/lab/lab.ts";
  const { keeper } = await startLab({ hosts: [{ name: "a", systemd: true }], disks: "disk" });
  console.log(JSON.stringify([keeper.pid, keeper.state, keeper.cgroup, keeper.memoryCgroup].filter(Boolean)));`;

/** A cgroup cannot go while it holds a process, so these paths stand for the processes too. */
async function labInAnotherProcess() {
  needLab();
  const args = ["--import", "tsx", "--input-type=module", "--eval", owner];
  const running = new Running(spawn(process.execPath, args, { cwd: checkout, detached: true }));
  await running.waitFor("]\n");
  const [keeper, ...traces] = JSON.parse(running.stdout);
  expect(traces.filter(existsSync)).toEqual(traces);
  return { group: -Number(running.child.pid), keeper, traces, running };
}

test.concurrent.each(["SIGINT", "SIGKILL"])(
  "%s to the owner's process group leaves nothing",
  async (signal) => {
    const { group, traces } = await labInAnotherProcess();
    process.kill(group, signal);
    await until(() => !traces.some(existsSync), `${traces} to go`);
  },
);

test.concurrent("the next lab clears what a killed keeper left", async () => {
  const { keeper, traces, running } = await labInAnotherProcess();
  process.kill(keeper, "SIGKILL");
  await until(() => !existsSync(`/proc/${keeper}`), "the keeper to go");
  running.kill("SIGKILL");
  await running.done;
  await (await startLab()).stop();
  expect(traces.filter(existsSync)).toEqual([]);
});
