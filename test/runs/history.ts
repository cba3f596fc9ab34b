import { decodeLines, encodeLine } from "../../src/journal/lines.ts";
import { type Lab, type LabHost, until } from "../lab/lab.ts";

export const STATE = "/root/.local/state/runbook";
export const DAY = 86_400;

export const jsonLines = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const runsOn = async (host: LabHost) => jsonLines(await host.sh("runbook runs --json"));

/** Stands in for waiting: no host of the lab can set its clock. The keepers lose the run, and are sent it anew. */
export async function backdate(host: LabHost, run: string, seconds: number, keepers: LabHost[] = []) {
  const file = `${STATE}/${run}/journal.jsonl`;
  const { events } = decodeLines(await host.readBytes(file), file);
  const earlier = (at: string) => new Date(Date.parse(at) - seconds * 1000).toISOString();
  await host.write(
    file,
    events
      .map((event, index) => encodeLine({ ...event, logicalAt: undefined, at: earlier(event.at) }, index + 1))
      .join(""),
  );
  await host.sh(`rm -f ${STATE}/${run}/overview.json`);
  for (const keeper of keepers) await keeper.sh(`rm -rf /var/lib/runbook/history/${run}`);
}

/** Has a colleague's run hold the host, and gives the way to end that run. */
export async function holdLock(lab: Lab, host: LabHost): Promise<() => Promise<unknown>> {
  const task = "shell: touch /run/holding; until rm /run/enough; do sleep 0.1; done; rm /run/holding";
  await lab.operator.write("/tmp/hold.yaml", `[{ hosts: all, tasks: [${task}] }]`);
  const colleague = lab.operator.run(
    `until runbook apply /tmp/hold.yaml -i ${host.name}, --yes; do :; done`,
    {
      env: { RUNBOOK_STATE_DIR: "/tmp/colleague" },
    },
  );
  await until(async () => (await host.run("test -e /run/holding")).code === 0, "the colleague's run");
  return () => Promise.all([host.write("/run/enough", ""), colleague]);
}

/** The values in a metrics file, by name. */
export function gauges(text: string): Record<string, number> {
  return Object.fromEntries(
    [...text.matchAll(/^runbook_(\w+)\{.*\} (.*)$/gm)].map(([, name, value]) => [name, Number(value)]),
  );
}
