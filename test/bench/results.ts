/** One timed run of a program. */
export interface Sample {
  seconds: number;
  /** Peak resident memory. */
  megabytes: number;
}

export type Tool = "runbook" | "floor" | "ansible" | "mitogen" | "pdsh" | "clush";

/** Several programs at the same work. */
export interface Comparison {
  hosts: number;
  samples: Partial<Record<Tool, Sample[]>>;
}

export type Growth = Record<"few" | "many", { hosts: number; samples: Sample[] }>;

export interface Figures {
  probes: Comparison;
  repair: Comparison;
  exec: Comparison;
  scale: Growth;
  simulated: Growth & { openFiles: { soft: number; hard: number } };
  delay: { milliseconds: number; read: number; edit: number };
  startup: { node: number[]; runbook: number[] };
  incident: { connections: number; restored: number; finished: number; finishedLocally: number };
  health: Record<"masters" | "workers" | "storage", number> & {
    /** The playbooks whose subjects the site has, and those whose subjects it lacks. */
    present: string[];
    absent: string[];
    samples: Record<"diagnose" | "exec", Sample[]>;
  };
}

/** All that a run measured: enough to draw the page again. */
export interface Results {
  date: string;
  machine: string;
  versions: Partial<Record<Tool, string>>;
  figures: Partial<Figures>;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export const secondsOf = (samples: Sample[]): number => median(samples.map(({ seconds }) => seconds));
export const peakOf = (samples: Sample[]): number => Math.max(...samples.map(({ megabytes }) => megabytes));
