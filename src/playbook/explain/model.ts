/** A playbook as a person would follow it by hand. */
export interface Procedure {
  name: string;
  file: string;
  title?: string;
  description?: string;
  outcome?: "cures" | "contains";
  /** Markdown. */
  notes?: string;
  symptoms: string[];
  alerts: string[];
  causedBy: string[];
  inputs: Parameter[];
  detect: ExplainedPlay[];
  plays: ExplainedPlay[];
  /** The names of the steps that a rollback does not reverse. */
  irreversible: string[];
}

/** An input of a playbook, or an argument of a module. */
export interface Parameter {
  name: string;
  /** Its type, with any bounds or choices. */
  takes: string;
  /** Its default, `required`, or nothing. */
  fallback: string;
  help: string;
}

export interface Detail {
  label: string;
  value: string;
}

export interface ExplainedPlay {
  name: string;
  details: Detail[];
  /** YAML. */
  variables?: string;
  steps: Step[];
}

/** One task, or a group of steps that share a condition or a purpose. */
export interface Step {
  name: string;
  /** A command line, or a module with its arguments. */
  code?: string;
  details: Detail[];
  steps: Step[];
}

export interface ModuleReference {
  name: string;
  aliases: string[];
  summary: string;
  /** What it does to a host, as a sentence. */
  effect: string;
  /** Markdown. */
  notes?: string;
  example: string;
  arguments: Parameter[];
}
