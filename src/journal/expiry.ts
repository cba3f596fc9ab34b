/** Hosts whose schedules are not known, with the cause. */
export interface Unasked {
  machine: string;
  reason: string;
}

export interface ExpireSchedule {
  name: string;
  machine: string;
  scheduler: string;
  when?: { every: number } | { calendar: string };
  next?: string;
  /** How its last run ended, if the scheduler knows. */
  lastExitCode?: number;
}

/** What will end a run's temporary fixes, as found when a command ends. It is part of `--json`. */
export interface Expiry {
  fixes: { name: string; due: string }[];
  /** `unknown`: none was found, but not every machine could be asked. */
  status: "scheduled" | "none" | "unknown";
  schedules: ExpireSchedule[];
  /** The schedules that run `expire`, but would not end these fixes. */
  passedOver: (ExpireSchedule & { reason: string })[];
  unasked: Unasked[];
  /** Unless one was found: the command that adds a schedule on this machine. */
  command?: string;
  /** The secrets to put in the file that `command` calls `FILE`. */
  secrets?: string[];
}
