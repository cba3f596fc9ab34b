import {
  type Comparison,
  type Figures,
  type Growth,
  median,
  peakOf,
  type Results,
  secondsOf,
  type Tool,
} from "../results.ts";

export interface Target {
  measure: string;
  figure: string;
  bar: string;
  holds: boolean;
}

const SHORT_NAMES: Partial<Record<Tool, string>> = {
  ansible: "Ansible",
  mitogen: "Mitogen",
  pdsh: "pdsh",
};

export const rounded = (value: number): string =>
  value.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

function bounded(
  measure: string,
  value: number,
  side: "at least" | "at most",
  limit: number,
  unit: string,
): Target {
  const holds = side === "at least" ? value >= limit : value <= limit;
  return { measure, figure: `${rounded(value)} ${unit}`, bar: `${side} ${rounded(limit)} ${unit}`, holds };
}

function comparison(
  work: string,
  { hosts, samples }: Comparison,
  leads: Partial<Record<Tool, number>>,
): Target[] {
  const ours = secondsOf(samples.runbook ?? []);
  return (Object.entries(leads) as [Tool, number][]).flatMap(([peer, limit]) => {
    if (!samples[peer]) return [];
    const [theirs, measure] = [secondsOf(samples[peer]), `${work}, ${hosts} hosts`];
    return peer === "floor"
      ? bounded(`${measure}: time against the floor`, ours / theirs, "at most", limit, "×")
      : bounded(`${measure}: speed against ${SHORT_NAMES[peer]}`, theirs / ours, "at least", limit, "×");
  });
}

/** Linear growth, with a tenth to spare. */
function growth(kind: string, { few, many }: Growth, megabytes: number): Target[] {
  const hosts = `${rounded(many.hosts)} ${kind} hosts`;
  const factor = secondsOf(many.samples) / secondsOf(few.samples);
  return [
    bounded(
      `${rounded(few.hosts)} → ${hosts}: time`,
      factor,
      "at most",
      (many.hosts * 11) / few.hosts / 10,
      "×",
    ),
    bounded(`${hosts}: the runner's peak memory`, peakOf(many.samples), "at most", megabytes, "MB"),
  ];
}

function roundTrips(task: string, milliseconds: number, trips: number, limit: number): Target {
  const measure = `${milliseconds} ms of delay: round trips for ${task}`;
  return { measure, figure: trips.toFixed(1), bar: String(limit), holds: Math.round(trips) <= limit };
}

function healthCheck({ masters, workers, storage, samples }: Figures["health"]): Target {
  const measure = `A health check of ${masters + workers + storage} nodes: time against one \`exec\``;
  return bounded(measure, secondsOf(samples.diagnose) / secondsOf(samples.exec), "at most", 4, "×");
}

/** The performance targets that these results can be checked against. */
export function targetsOf({ figures }: Results): Target[] {
  const { probes, repair, exec, scale, simulated, delay, startup, incident, health } = figures;
  const slowdown = startup && median(startup.runbook) / median(startup.node);
  return [
    probes && comparison("20 probes", probes, { ansible: 40, mitogen: 15, floor: 1.3 }),
    repair && comparison("20 repair tasks", repair, { ansible: 50, mitogen: 25 }),
    exec && comparison("One command", exec, { pdsh: 2.5 }),
    scale && growth("real", scale, 300),
    simulated && growth("simulated", simulated, 400),
    delay && roundTrips("a read-only task", delay.milliseconds, delay.read, 1),
    delay && roundTrips("a file edit", delay.milliseconds, delay.edit, 2),
    slowdown && bounded("`runbook --help`: time against an empty `node`", slowdown, "at most", 2, "×"),
    incident && bounded("The incident: until kubectl works again", incident.restored, "at most", 5, "s"),
    incident &&
      bounded(
        "The incident: time with three keepers against none",
        incident.finished / incident.finishedLocally,
        "at most",
        1.25,
        "×",
      ),
    health && healthCheck(health),
  ].flatMap((bars) => bars || []);
}

/** A Markdown table that also reads well on a terminal. */
export function table(head: string[], rows: string[][]): string {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]) =>
    `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}

export function targetsTable(results: Results): string {
  const rows = targetsOf(results).map(({ measure, figure, bar, holds }) => [
    measure,
    figure,
    bar,
    holds ? "yes" : "NO",
  ]);
  return table(["Measure", "Figure", "Bar", "Holds"], rows);
}
