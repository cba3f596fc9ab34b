import { type Contender, type Results, secondsOf } from "../results.ts";

const WORKS = { probes: "20 probes", repair: "20 repair tasks", exec: "One command" };

export interface Standing {
  work: string;
  hosts: number;
  /** Fastest first. */
  times: { contender: Contender; name: string; seconds: number }[];
}

export function standingsOf({ figures, versions }: Results): Standing[] {
  const names: Record<Contender, string> = {
    runbook: "runbook",
    floor: "The floor: bare ssh2",
    ansible: `Ansible ${versions.ansible}, pipelined`,
    mitogen: `Ansible ${versions.mitogen}`,
    pdsh: `pdsh ${versions.pdsh}`,
    clush: `ClusterShell ${versions.clush}`,
  };
  return Object.entries(WORKS).flatMap(([part, work]) => {
    const race = figures[part as keyof typeof WORKS];
    if (!race) return [];
    const times = (Object.keys(race.samples) as Contender[]).map((contender) => ({
      contender,
      name: names[contender],
      seconds: secondsOf(race.samples[contender] ?? []),
    }));
    return { work, hosts: race.hosts, times: times.toSorted((a, b) => a.seconds - b.seconds) };
  });
}
