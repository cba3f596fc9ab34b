import * as z from "zod";
import { Refusal } from "../../../base/errors/problem.ts";
import { Withheld } from "../../../base/values/credentials.ts";
import { packedDictSchema } from "../../../base/values/packed.ts";
import type { CopyName, RunReader } from "../../../journal/history/store.ts";
import { type RunConfig, runConfigSchema } from "../../../playbook/config/settings.ts";
import type { StoredFiles } from "../../../playbook/file-copies.ts";

// The forms of what a run keeps beside its journal.

const texts = z.array(z.string());
const textsByPath = z.record(z.string(), z.string());

/** How a run was started, without its secrets. */
export const optionsSchema = z
  .object({
    options: z.object({
      limit: z.string().optional(),
      limitHosts: texts.optional(),
      tags: texts,
      skipTags: texts,
      user: z.string().optional(),
      privateKey: z.string().optional(),
      become: z.boolean(),
      force: z.boolean(),
      onFailure: z.enum(["rollback", "rollback_all", "keep"]).optional(),
      siteFlags: z.string().optional(),
      config: runConfigSchema.optional(),
    }),
    extraVars: packedDictSchema,
    /** The names that the playbook declares as inputs. */
    inputs: texts,
    /** The names whose values were left out of any copy, and which `-e` may give again. */
    secrets: texts,
    /** Those of them that were left out of `extraVars`, and are no secret inputs or passwords. */
    withheld: texts.optional(),
    /** Set if the run was given Vault passwords: a ciphertext under each one that it has used. */
    vault: texts.optional(),
  })
  .transform((copy) => {
    for (const name of copy.withheld ?? []) copy.extraVars.set(name, new Withheld(name));
    return copy;
  });

export const playbookSchema = z
  .object({
    file: z.string(),
    files: textsByPath,
    /** The files of includes that have not been loaded yet. Only another machine uses them. */
    ahead: textsByPath.optional(),
    folders: z.object({ home: z.string(), roles: texts }).optional(),
  })
  // A file that the copy lacks is read from the disk, where it may have been edited since.
  .refine(({ file, files }) => Object.hasOwn(files, file), "the playbook's own file is not in it");

const filesSchema = z.object({
  files: z.record(
    z.string(),
    z.object({
      checksum: z.string(),
      salt: z.string().optional(),
      mode: z.number().optional(),
      content: z.string().optional(),
      leftOut: z.enum(["secret", "size"]).optional(),
    }),
  ),
  folders: z.record(z.string(), texts),
  absent: texts,
});

export const WORKS_WITHOUT = "`runbook rollback` works without it";
export const nameOfCopy = (run: string, name: CopyName) => `the copy that run ${run} has of its ${name}`;

export function parseCopy<T>(store: RunReader, run: string, name: CopyName, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(store.readCopy(run, name));
  if (!error) return data;
  const [issue] = error.issues;
  const where = issue?.path.length ? ` at "${issue.path.join(".")}"` : "";
  throw new Refusal({
    message: `${nameOfCopy(run, name)} is damaged${where}: ${issue?.message}`,
    hint: WORKS_WITHOUT,
  });
}

/**
 * Undefined if there is none, as in a run of the first release, or if it is damaged. The run's own machine
 * does not need it, and another stops at the first file that it lacks.
 */
export function savedFiles(store: RunReader, run: string): StoredFiles | undefined {
  try {
    return parseCopy(store, run, "files", filesSchema);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Undefined for a playbook that is not a plain one of Ansible's, or if the copy is damaged. */
export function savedConfig(store: RunReader, run: string): RunConfig | undefined {
  try {
    return parseCopy(store, run, "options", optionsSchema).options.config;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** The variables that `-e` may give again. */
export const withheldNames = (store: RunReader, run: string) =>
  parseCopy(store, run, "options", optionsSchema).secrets;
