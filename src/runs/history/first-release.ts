import * as z from "zod";
import { holdsKey } from "../../base/secrets.ts";
import { hideCredentials } from "../../base/text/credentials.ts";
import { credentialNames } from "../../base/values/credentials.ts";
import { kindOf } from "../../changes/change.ts";
import { snapshotSchema, withoutCredentials } from "../../inventory/snapshot.ts";
import type { RunFiles, RunStore } from "../../journal/history/store.ts";
import { withoutSecrets } from "../secrets/playbook-files.ts";
import { optionsSchema, parseCopy, playbookSchema } from "./copies/read.ts";

// The first release stored its runs for one machine, with credentials that must not reach a keeper.

/** It copied none of a playbook's other files. */
export const isFirstRelease = (copies: RunFiles["copies"]) => !Object.hasOwn(copies, "files");

function showsCredential(store: RunStore, run: string): boolean {
  const { extraVars } = parseCopy(store, run, "options", optionsSchema);
  const diffs = [...store.read(run).state.changes.values()].flatMap(
    ({ change }) => kindOf(change).show(change).diff ?? [],
  );
  return (
    credentialNames([extraVars]).size > 0 ||
    diffs.some((diff) => holdsKey(diff) || hideCredentials(diff) !== diff)
  );
}

/** Its copies without their credentials. Undefined if its journal has one, as that cannot be rewritten. */
export function scrubbedCopies(store: RunStore, run: string): RunFiles["copies"] | undefined {
  if (showsCredential(store, run)) return undefined;
  const playbook = parseCopy(store, run, "playbook", playbookSchema);
  const { files, names, behind } = withoutSecrets(playbook.files);
  const inventory = withoutCredentials(parseCopy(store, run, "inventory", snapshotSchema), behind);
  const options = parseCopy(store, run, "options", z.looseObject({ secrets: z.array(z.string()) }));
  const secrets = [...new Set([...options.secrets, ...names, ...inventory.names])];
  return {
    inventory: JSON.stringify(inventory.packed),
    options: JSON.stringify({ ...options, secrets }),
    playbook: JSON.stringify({ ...playbook, files }),
  };
}
