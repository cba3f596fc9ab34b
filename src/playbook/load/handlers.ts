import type { Problem } from "../../base/errors/problem.ts";
import { isTemplate } from "../../template/index.ts";
import { readKeywords } from "../grammar/keyword-kinds.ts";
import { BLOCK, HANDLER } from "../grammar/keywords.ts";
import type { Handler, Node, RolePlace } from "../model.ts";
import { fullRoleName } from "../paths.ts";
import { leaves } from "../walk.ts";
import { handledEntries } from "./action.ts";
import { type Context, descend, inherit } from "./context.ts";
import { openImport } from "./imports.ts";
import type { Located } from "./located.ts";
import { actionOf, isBlock, readAction } from "./nodes.ts";

const USE_INCLUDE = "make the handler an include_tasks, and put this in its file";

/** A handler, before it is known whether another of the same name hides it. */
export interface DeclaredHandler {
  name?: string;
  listen: string[];
  node: Handler["node"];
  role?: RolePlace;
  /** What is wrong with its arguments, which matters only if it runs. */
  problems: Problem[];
}

const namesOf = (name: string, role?: RolePlace) =>
  role ? [...new Set([name, `${role.name} : ${name}`, `${fullRoleName(role)} : ${name}`])] : [name];

const flushes = (node: Node) => node.kind === "meta" && node.action === "flush_handlers";

/** Blocks and imports only hand their keywords down: each task in them is a handler of its own. */
function readHandler(at: Located, context: Context): DeclaredHandler[] {
  at.session.count(at);
  if (isBlock(at)) {
    const { block, rescue, always, ...given } = readKeywords(at, BLOCK, "a block");
    for (const part of [rescue, always]) part?.refuseKey(`handlers cannot have "${part.key}"`, USE_INCLUDE);
    const inside = descend(at, inherit(context, given));
    return inside ? readHandlers(block, inside) : [];
  }
  const action = actionOf(at, context);
  if (!action) return [];
  if (action.name === "import_tasks") {
    const opened = openImport(at, action, context, handledEntries(action));
    return opened ? readHandlers(opened.root, opened.context) : [];
  }
  if (action.name.endsWith("_role"))
    return action.entry.refuseKey("a role cannot be a handler", USE_INCLUDE) ?? [];
  const problems: Problem[] = [];
  const deferred = action.name === "include_tasks" ? undefined : problems;
  const node = readAction(at, action, { ...context, deferred }, handledEntries(action, "listen"));
  if (!node || node.kind === "block") return [];
  if (flushes(node)) problems.push({ message: "a handler cannot flush handlers", place: at.place });
  if (node.kind === "meta" && node.action === "end_role") at.refuse("a handler cannot end a role");
  const listening = at.get("listen");
  const listen = (listening && HANDLER.listen.read(listening)) ?? [];
  const name = at.get("name")?.value ? node.name : undefined;
  if (name === undefined && listen.length === 0) {
    at.warn("nothing can notify this handler", 'give it a "name" or "listen"');
  }
  return [{ name, listen, node, role: context.roles[0], problems }];
}

export function readHandlers(list: Located | undefined, context: Context): DeclaredHandler[] {
  return (list?.items("handlers") ?? []).flatMap((at) => readHandler(at, context));
}

/** Bad arguments are refused in a handler that a task names. In another they are a warning, and fail it if it runs. */
export function reportHandlerProblems(at: Located, lists: DeclaredHandler[][], nodes: Node[]): void {
  const handlers = lists.flat();
  if (handlers.every(({ problems }) => problems.length === 0)) return;
  const all = [...leaves([...nodes, ...handlers.map(({ node }) => node)])];
  const notified = new Set(all.flatMap((node) => (node.kind === "task" ? node.notify : [])));
  for (const { name, listen, role, problems } of handlers) {
    const topics = name === undefined ? listen : [...namesOf(name, role), ...listen];
    const isNamed = topics.some((topic) => notified.has(topic) && !isTemplate(topic));
    for (const problem of problems) at.session.report(isNamed ? problem : { ...problem, warning: true });
  }
}

/**
 * Of handlers that share a name, only one can be notified: as in Ansible, the first in the last list that
 * has any.
 */
export function visibleHandlers(lists: DeclaredHandler[][]): Handler[] {
  const taken = new Set<string>();
  const claim = (key: string) => !taken.has(key) && Boolean(taken.add(key));
  const topicsOf = ({ name, listen, role, node }: DeclaredHandler) => {
    // To notify it is then an error, as it is in Ansible.
    if (flushes(node)) return [];
    if (name === undefined) return listen;
    return [...namesOf(name, role).filter(claim), ...listen.filter((topic) => claim(`${name}\0${topic}`))];
  };
  return lists
    .toReversed()
    .map((list) => list.map((declared) => ({ topics: topicsOf(declared), node: declared.node })))
    .reverse()
    .flat()
    .filter(({ topics }) => topics.length > 0);
}
