import { dirname, resolve } from "node:path";
import { Refusal } from "../base/errors/problem.ts";
import { readProse } from "../playbook/grammar/keyword-kinds.ts";
import type { Located } from "../playbook/load/located.ts";
import { LoadSession } from "../playbook/load/session.ts";
import { isBuiltIn, pathFrom, playbookName } from "../playbook/paths.ts";
import { Sources } from "../playbook/sources.ts";
import { readScenario } from "./grammar.ts";
import type { Scenario } from "./model.ts";

const YAML_FILE = /^[^.].*\.ya?ml$/i;
export const FOLDER_ENDING = ".scenarios";

/** Where a playbook's scenarios are. A built-in one has no folder that a site could add to, so it gets two more. */
export function scenarioFolders(playbook: string): string[] {
  const others = isBuiltIn(playbook) ? ["/etc/runbook/playbooks", resolve("playbooks")] : [];
  return [dirname(playbook), ...others].map(
    (folder) => `${folder}/${playbookName(playbook)}${FOLDER_ENDING}`,
  );
}

export function scenariosIn(folder: string): string[] {
  const sources = new Sources();
  const unreadable = sources.unreadable(folder);
  if (unreadable) throw new Refusal(unreadable);
  return sources.list(folder).flatMap((name) => {
    const path = `${folder}/${name}`;
    if (YAML_FILE.test(name)) return path;
    return name.startsWith(".") || sources.exists(path) ? [] : scenariosIn(path);
  });
}

/** Those that have been read without error, by file. Many scenarios extend the same few. */
export type Known = Map<string, Scenario>;

function readBase(at: Located, known: Known, extending: string[]): Scenario | undefined {
  const name = readProse(at);
  const file = name === undefined ? undefined : pathFrom(dirname(at.file), name);
  if (file === undefined) return undefined;
  if (extending.includes(file)) return at.refuse("this scenario would extend itself");
  return known.get(file) ?? read(at.session.open(file, at.place), known, extending);
}

function read(root: Located | undefined, known: Known, extending: string[] = []): Scenario | undefined {
  if (!root) return undefined;
  const own = readScenario(root);
  const base = own.extends && readBase(own.extends, known, [...extending, root.file]);
  const { expect, answers = [], afterwards = [], hosts = base?.hosts } = own;
  if (!expect) return undefined;
  const lookups = new Map(base?.lookups);
  for (const [name, terms] of own.lookups ?? [])
    lookups.set(name, new Map([...(lookups.get(name) ?? []), ...terms]));
  return {
    file: root.file,
    description: own.description,
    hosts,
    inputs: new Map([...(base?.inputs ?? []), ...(own.inputs ?? [])]),
    flags: { ...base?.flags, ...own.flags },
    facts: [...(base?.facts ?? []), ...(own.facts ?? [])],
    factPatterns: (root.get("facts")?.children() ?? []).map(({ key, keyPlace }) => ({
      pattern: key,
      place: keyPlace,
    })),
    lookups,
    inherited: base ? [...base.inherited, ...(base.stages[0]?.answers ?? [])] : [],
    stages: [{ command: "apply", answers, expect }, ...afterwards],
  };
}

/** Reads a scenario with those that it extends. Throws a `Refusal` with every error. */
export function loadScenario(file: string, sources = new Sources(), known: Known = new Map()): Scenario {
  const session = new LoadSession(sources);
  const scenario = session.finish(read(session.open(file), known));
  known.set(file, scenario);
  return scenario;
}
