import * as z from "zod";
import { type Display, displaySchema } from "../../base/display.ts";
import type { Command } from "../../base/shell.ts";
import type { Invocation } from "../../host/reader.ts";
import { scriptSchema } from "../../host/script.ts";

/** `mayFail`: the task has `ignore_errors`, so the run does not answer for how the job ends. */
const jobSchema = z.object({ id: z.string(), folder: z.string(), mayFail: z.boolean() });
export type Job = z.infer<typeof jobSchema>;

export interface JobOptions extends Job {
  seconds: number;
  undoIfSucceeded: boolean;
}

export interface PlannedCommand extends Invocation {
  kind: "command";
  /** The command line, or what it does in words. Unique within a plan. */
  subject: string;
  /** Shown at the prompt and kept in the journal, such as the processes to be killed. */
  evidence?: Display;
  /** `reload` runs it again once the files are back. A task's own `undo` wins. */
  undo?: Command | "reload";
  /** What a `reload` runs, if that is not the command itself. */
  reload?: Command;
  repeatable?: boolean;
  /** A reload is left out of a rollback that puts this setting back to another value. */
  needs?: { subject: string; value: string };
  /** For a restart or reload: prints how many milliseconds ago the program last read its files, or `stopped`. */
  age?: Command;
  /** For a change that a later one of its plan brings about: succeeds if that has left it as it was. */
  untouched?: Command;
  /** It only starts a job, which goes on in the background. */
  job?: Job;
  /** Runs before the undo, and may end it. */
  beforeUndo?: Command;
}

export const commandChangeSchema = z.object({
  kind: z.literal("command"),
  subject: z.string(),
  evidence: displaySchema.optional(),
  repeatable: z.boolean(),
  age: scriptSchema.optional(),
  untouched: scriptSchema.optional(),
  job: jobSchema.optional(),
  /** Absent if it cannot be undone. */
  undo: z
    .object({
      /** Runs after the files are back, and not in reverse order. */
      reload: z.boolean(),
      /** The line, for people. */
      shown: z.string(),
      /** `on-host` when it holds a secret that could not be asked for again. */
      script: z.union([scriptSchema, z.literal("on-host")]),
      needs: z.object({ subject: z.string(), value: z.string() }).optional(),
      /** It does not run if the command failed. */
      ifSucceeded: z.boolean().optional(),
    })
    .optional(),
});

export type CommandChange = z.infer<typeof commandChangeSchema>;
