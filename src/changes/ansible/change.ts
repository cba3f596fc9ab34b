import * as z from "zod";
import type { Command } from "../../base/shell.ts";
import type { Output } from "../../host/reader.ts";
import { commandChangeSchema } from "../command/change.ts";

/** How Ansible reaches a host. `seconds` is what is left of the task's time. */
export interface Remote {
  /** For a script that is harmless to repeat. */
  read(script: Command, seconds: number): Promise<Output>;
  /** For a script that must run at most once. */
  change(script: Command, seconds: number): Promise<Output>;
}

export interface PlannedAnsible {
  kind: "ansible";
  subject: string;
  /** What the module's check mode said, in words and as a diff. */
  preview?: string;
  diff?: string;
  /** Ansible only runs one module on the host, whose output is then the task's result. */
  onlyModule: boolean;
  /** The task has a `changed_when`, so the module's own word does not count. */
  alwaysChanges: boolean;
  /** Runs the task, and gives its result as JSON. */
  run(remote: Remote): Promise<string>;
}

export const ansibleChangeSchema = commandChangeSchema
  .pick({ subject: true, repeatable: true, undo: true })
  .extend({
    kind: z.literal("ansible"),
    preview: z.string().optional(),
    diff: z.string().optional(),
    onlyModule: z.boolean(),
    alwaysChanges: z.boolean(),
    /** It has run, and changed nothing. */
    unchanged: z.boolean().optional(),
  });

export type AnsibleChange = z.infer<typeof ansibleChangeSchema>;
