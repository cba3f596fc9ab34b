import * as z from "zod";
import { Refusal } from "../base/errors/problem.ts";
import { packedDictSchema, packValue } from "../base/values/packed.ts";
import type { Dict, Json, Value } from "../base/values/value.ts";
import { Site, type SiteSetup } from "../engine/variables/site.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { PASSWORD_VARIABLES, packInventory, snapshotSchema, unpackInventory } from "../inventory/snapshot.ts";
import type { CopyName, RunStore } from "../journal/history/store.ts";
import { type LoadedPlaybook, loadPlaybook } from "../playbook/load/load.ts";
import type { Playbook } from "../playbook/model.ts";
import { Sources } from "../playbook/sources.ts";
import { secretNames } from "./secrets/inputs.ts";
import { withoutSecrets, withSecrets } from "./secrets/playbook-files.ts";

// What a run keeps beside its journal, so that it can be taken up again whatever becomes of the files.

const texts = z.array(z.string());

/** How a run was started, without its secrets. */
const optionsSchema = z.object({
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
  }),
  extraVars: packedDictSchema,
  /** The names that the playbook declares as inputs. */
  inputs: texts,
  /** The names whose values were left out. */
  secrets: texts,
});

const playbookSchema = z
  .object({ file: z.string(), files: z.record(z.string(), z.string()) })
  // A file that the copy lacks is read from the disk, where it may have been edited since.
  .refine(({ file, files }) => Object.hasOwn(files, file), "the playbook's own file is not in it");

/** `-e` and the inputs, without secret inputs and passwords. */
export function openVariables(site: Site, playbook: Playbook): Map<string, Value> {
  const secret = new Set([...secretNames(playbook), ...PASSWORD_VARIABLES]);
  return new Map(
    [...site.extraVars]
      .map(([name, value]) => [String(name), value] as const)
      .filter(([name]) => !secret.has(name)),
  );
}

export function playbookCopy(file: string, sources: Sources): Json {
  return { file, files: withoutSecrets(sources.snapshot()) } satisfies z.input<typeof playbookSchema>;
}

export function copiesOf(site: Site, playbook: Playbook, sources: Sources): Record<CopyName, Json> {
  return {
    playbook: playbookCopy(playbook.file, sources),
    inventory: packInventory(site.inventory),
    options: {
      options: { ...site.options },
      extraVars: packValue(openVariables(site, playbook)),
      inputs: [...site.inputs],
      secrets: secretNames(playbook),
    } satisfies z.input<typeof optionsSchema>,
  };
}

const WORKS_WITHOUT = "`runbook rollback` works without it";
const nameOfCopy = (run: string, name: CopyName) => `the copy that run ${run} has of its ${name}`;

function parseCopy<T>(store: RunStore, run: string, name: CopyName, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(store.readCopy(run, name));
  if (!error) return data;
  const [issue] = error.issues;
  const where = issue?.path.length ? ` at "${issue.path.join(".")}"` : "";
  throw new Refusal({
    message: `${nameOfCopy(run, name)} is damaged${where}: ${issue?.message}`,
    hint: WORKS_WITHOUT,
  });
}

export function savedPlaybook(
  store: RunStore,
  run: string,
  extraVars: Dict,
): { playbook: LoadedPlaybook; sources: Sources } {
  const { file, files } = parseCopy(store, run, "playbook", playbookSchema);
  const sources = new Sources(withSecrets(files));
  try {
    return { playbook: loadPlaybook(file, sources, extraVars), sources };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // Its problems name the original files, where the operator would not find them.
    const message = `${nameOfCopy(run, "playbook")} cannot be loaded`;
    throw new Refusal([{ message, hint: WORKS_WITHOUT }, ...error.problems]);
  }
}

export interface SiteNow extends Pick<SiteSetup, "passwords" | "purpose"> {
  /** For a run that another machine made: this machine's inventory, which has what the copy leaves out. */
  ownInventory?: Inventory;
}

/** `given` may hold the secrets and passwords again, and nothing else: the rest of a run is fixed. */
export async function savedSite(
  store: RunStore,
  run: string,
  given: Dict,
  { ownInventory, ...now }: SiteNow,
): Promise<Site> {
  const { options, inputs, extraVars, secrets } = parseCopy(store, run, "options", optionsSchema);
  const other = [...given.keys()]
    .map(String)
    .find((name) => !secrets.includes(name) && !PASSWORD_VARIABLES.has(name));
  if (other !== undefined) {
    throw new Refusal({
      message: `"${other}" is not a secret of run ${run}, and its other inputs cannot be changed`,
      hint: "to use other values, roll the run back and apply the playbook again",
    });
  }
  const inventory = await unpackInventory(parseCopy(store, run, "inventory", snapshotSchema), ownInventory);
  return new Site({ ...now, inventory, options, inputs, extraVars: new Map([...extraVars, ...given]) });
}
