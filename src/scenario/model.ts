import type { Place } from "../base/errors/problem.ts";
import type { Dict, Value } from "../base/values/value.ts";
import type { Located } from "../playbook/load/located.ts";
import type { OnFailure } from "../playbook/model.ts";

export const UNDO_OUTCOMES = ["restored", "unchanged", "irreversible", "conflict", "failed"] as const;

/** What a task answers in place of its host. */
export interface Reply {
  result: Dict;
  unreachable?: boolean;
  /** How the undo of its change ends. */
  undo?: (typeof UNDO_OUTCOMES)[number];
}

/** One entry of `answers`. */
export interface Answer extends Partial<Reply> {
  tasks: { name: string; place: Place }[];
  place: Place;
  play?: string;
  hosts?: string;
  item?: Value;
  delegate?: string;
  attempts?: Dict[];
  /** The earlier answers that fit do not count. */
  replace?: boolean;
}

/** One entry of a list in `expect`. */
export interface Expected {
  place: Place;
  task?: string;
  play?: string;
  hosts?: string;
  says?: string[];
  commands?: string[];
  args?: Dict[];
  attempts?: number;
  at_once?: number;
}

export const TASK_LISTS = ["ran", "changed", "failed", "rolled_back"] as const;
export type TaskList = (typeof TASK_LISTS)[number];

export interface Expectation extends Partial<Record<TaskList | "not_ran" | "findings", Expected[]>> {
  place: Place;
  exit: number;
  /** Where each key stands. */
  places: Map<string, Place>;
}

/** One command, and what must come of it. */
export interface Stage {
  command: "apply" | "resume" | "rollback" | "expire";
  answers: Answer[];
  expect: Expectation;
}

export interface Flags {
  limit?: string;
  tags?: string[];
  skip_tags?: string[];
  force?: boolean;
  dry_run?: boolean;
  prompts?: boolean;
  skip_locked?: boolean;
  on_failure?: OnFailure;
}

/** The site, as a scenario hands it on to those that extend it. */
export interface Setting {
  /** An inventory in YAML. */
  hosts?: Located;
  inputs: Dict;
  flags: Flags;
  /** By host pattern. */
  facts: [pattern: string, facts: Dict][];
  /** By lookup, then by term. */
  lookups: Map<string, Dict>;
  /** Those of the scenarios that it extends. They need not be used. */
  inherited: Answer[];
}

export interface Scenario extends Setting {
  file: string;
  description?: string;
  /** Those of its own `facts`. An inherited one need not match. */
  factPatterns: { pattern: string; place: Place }[];
  /** The `apply`, and then the others. */
  stages: Stage[];
}

/** One way in which a run was not as its scenario says. */
export interface Mismatch {
  message: string;
  expected?: { text: string; place?: Place };
  actual?: { text: string; place?: Place };
  hint?: string;
  /** Lines for the scenario. */
  add?: string;
}
