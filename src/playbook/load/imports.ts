import { basename, dirname } from "node:path";
import { type Given, type Keywords, readKeywords, refuseKeyword } from "../grammar/keyword-kinds.ts";
import { IMPORT, IMPORT_ROLE, IMPORT_TASKS } from "../grammar/keywords.ts";
import type { Node } from "../model.ts";
import { type Action, argumentsOf, type IsHandled } from "./action.ts";
import { type Context, descend, inherit } from "./context.ts";
import { findFile } from "./files.ts";
import type { Located } from "./located.ts";
import { grouped, readNodes } from "./nodes.ts";
import { loadRole } from "./roles.ts";
import { staticText } from "./static-render.ts";

/** The arguments of an import or include, and the file or role that they name. */
export function readOptions<K extends Keywords>(action: Action, keywords: K) {
  const main = "file" in keywords ? "file" : "name";
  const takes = (key: string) => Object.hasOwn(keywords, key);
  const written = argumentsOf(action, main === "file" ? { name: main, takes } : undefined);
  if (!written) return undefined;
  const options: Given<K> = {};
  for (const [key, at] of written) {
    if (!takes(key)) refuseKeyword(at, key, keywords, action.name);
    else if (at.value !== null) Object.assign(options, { [key]: keywords[key]?.read(at) });
  }
  const at = written.get(main) ?? written.get("role");
  if (!at || at.value === null) return action.entry.refuseKey(`${action.name} needs "${main}"`);
  const { file, name, role } = options as Given<typeof IMPORT_TASKS & typeof IMPORT_ROLE>;
  const target = (file ?? name ?? role)?.trim();
  return target === undefined ? undefined : { options, target, at };
}

export function findTaskFile(at: Located, name: string, { files, roles, playFolder }: Context) {
  const ofRoles = roles.flatMap(({ path }) => [`${path}/tasks`, path]);
  return findFile(at, [name], [...files.map(dirname), ...ofRoles, playFolder, `${playFolder}/tasks`]);
}

/** Opens a file to read in the place of `at`, with the context for what it holds. */
export function enterFile(at: Located, file: string, outer: Context) {
  if (outer.imported.includes(file)) {
    const circle = [...outer.imported.slice(0, outer.imported.indexOf(file) + 1).reverse(), file];
    const message = `the imports go in a circle: ${circle.map((one) => basename(one)).join(" > ")}`;
    return at.refuse(message, "only an include, with a when that ends it, may lead back to its own file");
  }
  const context = descend(at, outer, file);
  const root = context && at.session.open(file, at.place);
  return root && { root, context };
}

/** The file of an `import_tasks`, with the import's keywords handed down. */
export function openImport(at: Located, action: Action, outer: Context, isHandled: IsHandled) {
  const given = readKeywords(at, IMPORT, action.name, isHandled);
  const context = inherit(outer, given);
  const call = readOptions(action, IMPORT_TASKS);
  const name = call && staticText(call.at, call.target, context, "or use include_tasks");
  const file = call && name !== undefined ? findTaskFile(call.at, name, context) : undefined;
  const entered = call && file ? enterFile(call.at, file, context) : undefined;
  return entered && { ...entered, name: given.name };
}

export function readImport(
  at: Located,
  action: Action,
  outer: Context,
  isHandled: IsHandled,
): Node | undefined {
  if (action.name === "import_tasks") {
    const opened = openImport(at, action, outer, isHandled);
    return opened && grouped(outer, readNodes(opened.root, opened.context), opened.name);
  }
  const given = readKeywords(at, IMPORT, action.name, isHandled);
  const context = inherit(outer, given);
  const call = readOptions(action, IMPORT_ROLE);
  const name = call && staticText(call.at, call.target, context, "or use include_role");
  if (!call || name === undefined) return undefined;
  outer.playState.imported.push(name);
  const options = { allow_duplicates: true, ...call.options };
  return grouped(outer, loadRole(call.at, name, context, options).nodes, given.name);
}
