import { type Command, sh } from "../../../base/shell.ts";
import { startOf } from "../../../base/text/cut.ts";
import type { Api } from "../../../changes/object/api.ts";
import { type Pod, runningOf } from "./pod.ts";
import { PodShell } from "./shell.ts";

/** How many of a group's own pods are tried, if no command can be run in the first. */
const MOST_TRIES = 2;
const END = "runbook: end of the answers";

export interface Heard {
  /** What the script printed, of this group and perhaps of others. */
  lines: string[];
  /** Why none of its pods could ask. */
  failure?: string;
}

interface Question<Group> {
  /** Asks these groups' pods over the network, and prints lines of under 4 kB. */
  script(groups: Group[]): Command;
  isAnswered(group: Group, lines: string[]): boolean;
}

/** Runs each script in its pod, side by side and in one request to the host. Gives each one's lines. */
async function inEach(api: Api, jobs: { pod: Pod; script: Command }[]): Promise<string[][]> {
  const started = jobs.map(({ pod, script }, index) => {
    const entered = new PodShell(api, pod).enter(sh`${script}\necho ${END}`, api.seconds);
    return sh`${entered} 2>&1 | while IFS= read -r line; do printf '%s %s\\n' ${index} "$line"; done &\n`;
  });
  const lines = (await api.text(sh`${started}wait`, "look into the pods")).split("\n");
  return jobs.map((_, index) =>
    lines.filter((line) => line.startsWith(`${index} `)).map((line) => line.slice(`${index} `.length)),
  );
}

/**
 * Asks the members of many clusters that run in pods. One pod asks them all, so a healthy site costs one
 * `kubectl exec`. A group that does not answer it, as behind a network policy, is asked from a pod of its own.
 */
export async function sweep<Group extends { pods: Pod[] }>(
  api: Api,
  groups: Group[],
  { script, isAnswered }: Question<Group>,
): Promise<Map<Group, Heard>> {
  const heard = new Map<Group, Heard>(groups.map((group) => [group, { lines: [] }]));
  const [first] = runningOf(groups.flatMap(({ pods }) => pods));
  if (!first) return heard;

  const [all = []] = await inEach(api, [{ pod: first, script: script(groups) }]);
  for (const group of groups) heard.set(group, { lines: all });
  let open = groups.filter(
    (group) => !isAnswered(group, all) && !(all.includes(END) && group.pods.includes(first)),
  );
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const jobs = open.flatMap((group) => {
      // The pod that has just failed is the last resort.
      const pods = runningOf(group.pods).toSorted((one, other) => +(one === first) - +(other === first));
      const pod = pods[tries];
      return pod ? { group, pod, script: script([group]) } : [];
    });
    if (jobs.length === 0) break;
    const answers = await inEach(api, jobs);
    for (const [index, { group, pod }] of jobs.entries()) {
      const lines = answers[index] ?? [];
      const said = lines.findLast((line) => /^(error|Error|Unable|The connection)/.test(line));
      const failure = `no command runs in ${pod.name}: ${startOf(said ?? `no answer in ${api.seconds}s`, 300)}`;
      heard.set(group, lines.includes(END) ? { lines } : { lines, failure });
    }
    open = jobs.map(({ group }) => group).filter((group) => heard.get(group)?.failure);
  }
  return heard;
}
