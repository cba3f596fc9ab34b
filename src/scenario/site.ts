import { dirname } from "node:path";
import { Refusal } from "../base/errors/problem.ts";
import type { Value } from "../base/values/value.ts";
import { Stopped } from "../engine/operation.ts";
import type { Site } from "../engine/variables/site.ts";
import { InventoryBuilder } from "../inventory/builder.ts";
import { definitionOf } from "../inventory/growing.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { resolveInventory } from "../inventory/resolve.ts";
import { readTree } from "../inventory/sources/tree.ts";
import { openVariableFolder } from "../inventory/variable-folder.ts";
import { FACT_NAMES } from "../modules/system/facts/names.ts";
import type { Playbook } from "../playbook/model.ts";
import { isBuiltIn } from "../playbook/paths.ts";
import { mayRegroup } from "../playbook/regrouping.ts";
import type { Sources } from "../playbook/sources.ts";
import { hasHeader } from "../runs/prepare.ts";
import { toText } from "../template/index.ts";
import type { Notes } from "./executor.ts";
import type { Setting } from "./model.ts";

/** The lookups that read more than the playbook's own files and variables. */
const OUTSIDE = ["env", "hashi_vault", "lines", "password", "pipe", "url"];

/** The scenario's hosts, with the `group_vars` and `host_vars` beside the playbook. */
export function inventoryOf({ hosts }: Pick<Setting, "hosts">, playbook: Playbook): Inventory {
  const builder = new InventoryBuilder();
  if (hosts) readTree(builder, { ...hosts.document, value: hosts.value }, hosts.file);
  if (hosts && builder.hosts.size === 0)
    throw new Refusal({ message: '"hosts" names no host', place: hosts.place });
  const folders = isBuiltIn(playbook.file) ? [] : [dirname(playbook.file)];
  const installers = hasHeader(playbook);
  const resolved = resolveInventory(builder, folders.map(openVariableFolder), installers);
  const definition = mayRegroup(playbook) && definitionOf(builder, folders, { installers, readsAll: false });
  return { sources: [], ...resolved, definition };
}

export function answerLookups(sources: Sources, { answers, missing }: Notes): void {
  sources.answerLookup = (fullName, terms, place) => {
    const name = fullName.replace(/.*\./, "");
    const given = terms
      .map(toText)
      .map((term): [string, Value | undefined] => [term, answers.lookup(name, term)]);
    if (!OUTSIDE.includes(name) && given.every(([, value]) => value === undefined)) return undefined;
    return given.flatMap(([term, value]) => {
      if (value !== undefined) return value;
      missing.addLookup(name, term, place);
      throw new Stopped();
    });
  };
}

export function answerFacts(site: Site, { answers, missing }: Notes): void {
  site.answerFacts = (host, wanted, place) => {
    if (answers.fact(host, "unreachable") === true) return false;
    for (const name of wanted === undefined ? FACT_NAMES : [wanted]) {
      const value = answers.fact(host, name);
      if (value !== undefined) site.memory(host).gathered.set(name, value);
      else if (wanted !== undefined) {
        missing.addFact(host, name, place);
        throw new Stopped();
      }
    }
    return true;
  };
}
