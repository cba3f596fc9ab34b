import { currentOrigin } from "../base/origin.ts";
import { rewriteStrings } from "../base/secrets.ts";
import { toJson } from "../base/values/value.ts";
import type { Site } from "../engine/variables/site.ts";
import { FORMAT, type RunEvent } from "../journal/events.ts";
import type { Playbook } from "../playbook/model.ts";
import { openVariables } from "./history/copies/variables.ts";
import { hashSecrets } from "./secrets/hashes.ts";
import { secretInputs, secretNames } from "./secrets/inputs.ts";

/** A journal's first line. */
export function runStarted(
  run: string,
  site: Site,
  playbook: Playbook,
  now: Date,
  { schedule, reason }: { schedule?: string; reason?: string } = {},
): RunEvent {
  const inputs = [...openVariables(site, playbook)].map(([name, value]) => [name, toJson(value)]);
  return {
    type: "run-started",
    format: FORMAT,
    run,
    playbook: playbook.name,
    file: playbook.file,
    title: playbook.title,
    inventory: site.inventory.sources,
    limit: site.options.limit,
    siteFlags: site.options.siteFlags || undefined,
    inputs: rewriteStrings(Object.fromEntries(inputs), (text) => site.secrets.mask(text)),
    secrets: secretNames(playbook),
    secretHashes: site.purpose === "run" ? hashSecrets(secretInputs(playbook), site.extraVars) : undefined,
    schedule,
    ...currentOrigin(reason && site.secrets.mask(reason)),
    at: now.toISOString(),
  };
}
