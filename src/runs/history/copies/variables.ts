import { credentialNames } from "../../../base/values/credentials.ts";
import type { Value } from "../../../base/values/value.ts";
import type { Site } from "../../../engine/variables/site.ts";
import { PASSWORD_VARIABLES, variableSets } from "../../../inventory/snapshot.ts";
import { isAnswer, promptedName } from "../../../playbook/answers.ts";
import type { Playbook } from "../../../playbook/model.ts";
import { textsIn } from "../../../template/index.ts";
import { secretTextTest } from "../../secrets/files.ts";
import { secretNames } from "../../secrets/inputs.ts";
import { withoutSecrets } from "../../secrets/playbook-files.ts";

const found = new WeakMap<Site, Set<string>>();

/** The variables of the inventory and of `-e` that no copy may have, as the run starts. */
export function secretVariables(site: Site): Set<string> {
  const earlier = found.get(site);
  if (earlier) return earlier;
  const sets = [site.extraVars, ...variableSets(site.inventory)];
  const names = credentialNames(sets, withoutSecrets(site.sources.snapshot()).behind);
  const holdsSecret = site.secrets.any ? secretTextTest(site.secrets) : undefined;
  for (const set of holdsSecret ? sets : []) {
    // A login needs the `ansible_*` ones, and its user may be named as its password is.
    for (const [name, value] of set)
      if (!`${name}`.startsWith("ansible_") && textsIn(value).some((text) => holdsSecret?.(text)))
        names.add(`${name}`);
  }
  // What `-e` gave for a private prompt is as secret as the answer that it stands for.
  for (const name of [...site.extraVars.keys()].map(String))
    if (isAnswer(name) && site.secrets.has(name) && site.extraVars.has(promptedName(name)))
      names.add(promptedName(name));
  found.set(site, names);
  return names;
}

/** `-e` and the inputs, without secret inputs, passwords and credentials. */
export function openVariables(site: Site, playbook: Playbook): Map<string, Value> {
  const secret = new Set([...secretNames(playbook), ...PASSWORD_VARIABLES, ...secretVariables(site)]);
  return new Map(
    [...site.extraVars]
      .map(([name, value]) => [String(name), value] as const)
      .filter(([name]) => !secret.has(name)),
  );
}

/** The credentials of `-e` that must be given again. An input that took its default takes it again. */
export function withheldVariables(site: Site, playbook: Playbook): string[] {
  return [...secretVariables(site)].filter((name) => {
    const input = playbook.inputs?.get(name);
    if (!site.extraVars.has(name) || PASSWORD_VARIABLES.has(name) || input?.secret) return false;
    return input?.default !== site.extraVars.get(name);
  });
}
