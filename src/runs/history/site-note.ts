import * as z from "zod";
import { Refusal } from "../../base/errors/problem.ts";
import type { RunStore } from "../../journal/history/store.ts";

const noteSchema = z.object({
  /** The run came from a keeper, so the logins and paths in it are another machine's. */
  fetched: z.boolean(),
  inventory: z.array(z.string()).readonly(),
  user: z.string().optional(),
  privateKey: z.string().optional(),
  become: z.boolean().optional(),
  /** The history is root's, whoever logs in. */
  asRoot: z.boolean(),
  /** As `addressOf` gives them. */
  keepers: z.array(z.string()),
});

/** How this machine reaches a run's site. It is stored with the run, and never leaves the machine. */
export type SiteNote = z.infer<typeof noteSchema>;

/** Undefined for a run that was made without keepers, or by the first release. */
export function siteNoteOf(store: RunStore, run: string): SiteNote | undefined {
  try {
    return noteSchema.safeParse(store.readCopy(run, "site")).data;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
