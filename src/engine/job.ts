import type { Change, Display } from "../base/change.ts";
import type { Dict } from "../base/value.ts";
import type { Output } from "../host/reader.ts";
import type { Task } from "../playbook/model.ts";
import type { Sources } from "../playbook/sources.ts";
import type { Cohort } from "./cohort.ts";
import type { Forecast } from "./forecast.ts";
import type { Run } from "./run.ts";
import type { Site } from "./site.ts";

/** What all the plays of one command share. */
export interface Stage {
  run: Run;
  site: Site;
  sources: Sources;
  /** Ask before every task. */
  step: boolean;
  verbosity: number;
  /** Only in a dry run. */
  forecast?: Forecast;
  /** Told when the playbook has read more files. */
  onSources?(): void;
}

/** One task on one host, and what it has come to so far. */
export interface Job {
  stage: Stage;
  task: Task;
  name: string;
  play: string;
  step: string;
  host: string;
  cohort: Cohort;
  /** It runs on this host for all the hosts of the batch. */
  once: boolean;
  /** Whether the task stands in `detect` or a check, where even a dry run runs its commands. */
  observing: boolean;
  /** The task is done, and is run again only to learn its secret values. It changes nothing. */
  recalling: boolean;
  /** Nothing of its arguments or results is shown or recorded. */
  hidden: boolean;
  /** The changes that the operator has said yes to, as JSON. */
  confirmed: Set<string>;
  /** In a dry run: a planned change that what the task read does not reflect. */
  dependsOn?: string;
  facts: Dict;
  vars: Dict;
  displays: Display[];
  findings: string[];
  planned: Change[];
  output?: Output;
}
