import { basename, dirname } from "node:path";
import { didYouMean } from "../../base/errors/suggest.ts";
import type { Dict } from "../../base/values/value.ts";
import { sealVariables } from "../../base/vault/contents.ts";
import { checkTemplates } from "../lint/templates.ts";
import { pathFrom } from "../paths.ts";
import type { Located } from "./located.ts";

/** Refuses the first of the folders that cannot be read, and says whether there was one. */
export function refuseUnreadable(at: Located, folders: string[]): boolean {
  const [problem] = folders.flatMap((folder) => at.session.sources.unreadable(folder) ?? []);
  if (problem) at.refuse(problem.message, problem.hint);
  return problem !== undefined;
}

/** The first of the named files that is in one of the folders. `at` is where it is asked for. */
export function findFile(at: Located, names: string[], folders: string[]): string | undefined {
  const { sources } = at.session;
  const candidates = [...new Set(names.flatMap((name) => folders.map((folder) => pathFrom(folder, name))))];
  const found = sources.find(candidates);
  if (found) return found;
  const searched = [...new Set(candidates.map(dirname))];
  if (refuseUnreadable(at, searched)) return undefined;
  const neighbours = searched.flatMap((folder) => sources.list(folder));
  const name = basename(names[0] ?? "");
  return at.refuse(
    `there is no file ${names.map((one) => `"${one}"`).join(" or ")}`,
    didYouMean(
      name,
      neighbours.filter((one) => one !== name),
    ) ?? `it was looked for in ${searched.join(", ")}`,
  );
}

export function readVariableFile(at: Located, file: string): Dict {
  const root = at.session.open(file, at.place);
  if (!root || root.value === null) return new Map();
  if (!(root.value instanceof Map)) return root.mustBe("a mapping of variables") ?? new Map();
  const opened = at.session.encrypted.get(file);
  // An error in a template would quote it.
  if (opened) at.session.usage.incomplete = true;
  else checkTemplates(root);
  for (const name of root.value.keys()) at.session.usage.defined.add(String(name));
  return opened ? sealVariables(root.value, opened) : root.value;
}
