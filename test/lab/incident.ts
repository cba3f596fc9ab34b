import type { Lab, LabHost } from "./lab.ts";

export interface DemoOptions {
  /** At a real site's size. */
  full: boolean;
  /** Without conda-forge's programs. An incident that needs them ignores this, and fails to fetch them. */
  standIn: boolean;
  /** A person will use the lab's shell, so it also needs what the README's first steps use. */
  shell?: boolean;
}

/** A healthy lab that is ready to be broken. */
export interface Reproduction {
  lab: Lab;
  /** Where the symptom shows and `runbook` runs. Defaults to the operator's host. */
  operator?: LabHost;
  /** What runs in the lab, naming each stand-in. */
  programs: string;
  /** Breaks the lab, and says in a sentence what is now wrong. */
  cause(): Promise<string>;
  /** A shell command that fails while the incident lasts. */
  symptom: string;
  /** The arguments of the `runbook` command that fixes it, without `--yes`. */
  fix: string[];
}

/** The default export of `incidents/NAME.ts`, which `npm run demo -- NAME` plays. */
export type Incident = (options: DemoOptions) => Promise<Reproduction>;
