import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { type Lab, type LabHost, until } from "../../lab/lab.ts";
import { playbookOf } from "../../runs/tasks.ts";
import { jsonLines } from "../site.ts";

/** A playbook's folder, with a plugin of each kind. */
export const PLAY = join(import.meta.dirname, "play");

/** One test's playbook for one host, in a folder of its own on a machine with Ansible. */
export async function playOn(lab: Lab, host: LabHost, tasks, keywords = {}, on = lab.operator) {
  const folder = (await on.sh("mktemp -d /srv/play.XXXXXX")).trim();
  await on.sh(`cp -R ${PLAY}/. ${folder}`);
  await on.write(
    `${folder}/fix.yaml`,
    stringify(playbookOf(tasks, { hosts: host.name, ...keywords }), { version: "1.1" }),
  );
  await host.sh("rm -f /srv/log /srv/open");
  // A module that still waits would keep the lock from the next test.
  onTestFinished(() => host.write("/srv/open", ""));
  const options = { cwd: folder, env: { RUNBOOK_STATE_DIR: `${folder}/state` } };
  const start = (...args: string[]) => on.start(["runbook", ...args], { ...options, input: "" });
  async function run(...args: string[]) {
    const { code, stdout, stderr } = await start(...args, "--json").done;
    const events = jsonLines(stdout);
    const finished = events.filter(({ type }) => type === "task-finished");
    return {
      ...{ code, stdout, stderr, events, finished },
      statuses: finished.map(({ status }) => status),
      shown: finished.flatMap(({ displays = [] }) => displays.map(({ text }) => text)),
    };
  }
  const apply = ["apply", "fix.yaml", "-i", `${host.name},`];
  const log = async () => (await host.sh("cat /srv/log 2>/dev/null || :")).split("\n").filter(Boolean);
  return {
    ...{ folder, options, start, run, apply, log },
    logged: (line: string) => until(async () => (await log()).includes(line), line, { timeout: 60_000 }),
  };
}
