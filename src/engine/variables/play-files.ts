import { LIMITS } from "../../base/limits.ts";
import type { Dict } from "../../base/values/value.ts";
import type { Play } from "../../playbook/model.ts";
import { pathFrom } from "../../playbook/paths.ts";
import { lookUpFile } from "../../playbook/task-files.ts";
import { render, TemplateError, toText } from "../../template/index.ts";
import { variablesIn } from "../../yaml/variable-file.ts";
import { inKeyword } from "../keywords/values.ts";
import type { Site } from "./site.ts";
import { Variables } from "./variables.ts";

/** By path, so that a file is read once for all hosts and tasks. Null if it is not there. */
const filesRead = new WeakMap<Site, Map<string, Dict | null>>();

function readFile(scope: Variables, path: string): Dict | null {
  const { site } = scope;
  const known = filesRead.get(site) ?? new Map<string, Dict | null>();
  filesRead.set(site, known);
  if (!known.has(path)) {
    const options = { hidden: false, optional: true, onlyFiles: true, maxBytes: LIMITS.playbookBytes };
    const bytes = scope.fromCopy(() => lookUpFile(site.sources, [path], options));
    known.set(path, bytes ? variablesIn(bytes, path) : null);
  }
  return known.get(path) ?? null;
}

/** The variables of one item, or why Ansible would pass it over. */
function readItem(scope: Variables, folder: string, names: string[]): Dict | string {
  const tried: string[] = [];
  try {
    for (const written of names) {
      const name = toText(inKeyword("vars_files", () => render(written, scope)));
      tried.push(name);
      for (const path of new Set([pathFrom(`${folder}/vars`, name), pathFrom(folder, name)])) {
        const found = readFile(scope, path);
        if (found) return found;
      }
    }
    return `vars_files: there is no file ${tried.join(" or ")}`;
  } catch (error) {
    const { gathering, gathered } = scope.memory;
    // Until a host has its facts, a later `setup` may yet define the name.
    if (error instanceof TemplateError && error.undefinedName && !gathering && gathered.size === 0)
      return error.message;
    throw error;
  }
}

export const playFilesScope = (site: Site, play: Play, host: string) =>
  new Variables(site, host, { play, beforeTasks: true });

/** Reads the play's `vars_files` whose names need the host's variables. Gives the reasons for any that it passed over. */
export function readPlayFiles(scope: Variables, { hostVariableFiles: files, folder }: Play): string[] {
  const variables: Dict = new Map();
  scope.memory.playFiles.set(files, variables);
  return (files?.names ?? []).flatMap((names) => {
    const found = readItem(scope, folder, names);
    if (typeof found === "string") return found;
    for (const [name, value] of found) variables.set(name, value);
    return [];
  });
}
