import * as z from "zod";
import type { Command } from "../../base/shell.ts";
import { scriptSchema } from "../../host/script.ts";

const packageSchema = z.object({
  name: z.string(),
  arch: z.string(),
  /** With its epoch and release. */
  version: z.string(),
  /** dpkg's word for one that is not fully installed, such as `half-configured` or `config-files`. */
  state: z.string().optional(),
  /** dpkg's word for one that is not simply wanted, such as `hold`. */
  selection: z.string().optional(),
  /** It came as a dependency, and may go when nothing needs it. */
  auto: z.boolean().optional(),
});

export type Package = z.infer<typeof packageSchema>;

export const ACTIONS = [
  ...["install", "upgrade", "downgrade", "reinstall", "configure"],
  ...["remove", "purge", "mark as manual"],
] as const;

export type Action = (typeof ACTIONS)[number];

export const packagesChangeSchema = z.object({
  kind: z.literal("packages"),
  manager: z.enum(["apt", "dnf", "zypper"]),
  actions: z.array(z.object({ name: z.string(), action: z.enum(ACTIONS) })),
  /** All that has one of those names, in any version and architecture. */
  before: z.array(packageSchema),
  after: z.array(packageSchema),
  /** Edited configuration files that the transaction deletes or moves aside, with their SHA-256. */
  edited: z.array(z.object({ path: z.string(), sum: z.string() })),
  /** Why it cannot be undone. */
  noUndo: z.string().optional(),
  /** What an undo does not take back. */
  losses: z.array(z.string()),
  /** The task's options that an undo needs too, such as the repositories to use. */
  options: z.array(z.string()),
  /** Exports the task's environment, which may name a proxy. */
  environment: scriptSchema,
});

export type PackagesChange = z.infer<typeof packagesChangeSchema>;

/** One call of a package manager. */
export interface Transaction {
  /** They come before the verb, and serve every verb. */
  options: string[];
  /** The verb and what follows it. Only dnf takes more than one such line. */
  verbs: string[][];
  /** Seconds to wait for another program's lock. */
  lockTimeout?: number;
  /** It goes ahead though a repository cannot be read. */
  skipsRepositories?: boolean;
}

export interface PlannedPackages extends Omit<PackagesChange, "environment"> {
  /** Absent if only marks change. */
  transaction?: Transaction;
  /** Runs once the transaction has succeeded. */
  afterwards?: Command;
}

export const listsChangeSchema = z.object({
  kind: z.literal("package-lists"),
  /** It trusts whatever key a repository offers, which no undo takes back. */
  importsKeys: z.boolean().optional(),
});

export type ListsChange = z.infer<typeof listsChangeSchema>;

export interface PlannedLists extends ListsChange {
  script: Command;
}
