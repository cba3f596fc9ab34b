import * as z from "zod";
import type { Command } from "../../base/shell.ts";
import { scriptSchema } from "../../host/script.ts";
import { missingFromOldStop } from "./first-release.ts";

/** The value of a setting whose subject does not exist. */
export const ABSENT = "absent";

export interface PlannedSetting {
  kind: "setting";
  /** Names the setting on its host, as in `service haproxy`. */
  subject: string;
  from: string;
  to: string;
  /** Prints the current value, so that undo can tell `from`, `to` and a conflict apart. */
  read: Command;
  apply: Command;
  /** Sets it back to `from`. Without it, the change cannot be undone. */
  restore?: Command;
  /** Completes the undo once the rest is back, unless the rollback gives the setting another value. */
  reload?: Command;
  /** `restore` starts a program, which should read the restored files. `reload` then restarts it. */
  starts?: boolean;
  /** For a program's state: prints how many milliseconds ago it started, or `stopped`. */
  age?: Command;
  /** For a change that a later one of its plan brings about: succeeds if that has left it as it was. */
  untouched?: Command;
  /** Shown with the change. */
  caveat?: string;
  /** Shown in place of `from` and `to`, where those are records or digests. */
  summary?: string;
  /** Unified hunks, for a setting that is text. */
  diff?: string;
  /** `restore` holds a secret, so it is kept on the host and not in the journal. */
  secretRestore?: boolean;
  /** Other changes are made inside it, as in a mount. Their undo needs it, so no later change cancels it out. */
  encloses?: boolean;
  /**
   * Names what `apply` and `restore` do beyond what `read` prints. After a failure of either, the value proves
   * nothing. So `restore` runs again until it succeeds, and must be safe to repeat.
   */
  unread?: string;
  /** More values for the rest of a dry run to find with `HostReader.planned`. They are not recorded. */
  predicts?: Record<string, string>;
}

const fields = z.object({
  kind: z.literal("setting"),
  subject: z.string(),
  from: z.string(),
  to: z.string(),
  read: scriptSchema,
  restore: scriptSchema.optional(),
  reload: scriptSchema.optional(),
  starts: z.boolean().optional(),
  age: scriptSchema.optional(),
  untouched: scriptSchema.optional(),
  stoppedDependents: scriptSchema.optional(),
  caveat: z.string().optional(),
  summary: z.string().optional(),
  diff: z.string().optional(),
  /** The host has the script in place of `restore`. */
  secretRestore: z.boolean().optional(),
  encloses: z.boolean().optional(),
  unread: z.string().optional(),
});

export type SettingChange = z.infer<typeof fields>;

export const settingChangeSchema = fields.overwrite((change) => ({
  ...change,
  ...missingFromOldStop(change),
}));
