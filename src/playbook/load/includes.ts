import { createHash } from "node:crypto";
import { isTemplate } from "../../template/index.ts";
import { flag, type Given, readKeywords, refuseKeyword } from "../grammar/keyword-kinds.ts";
import { INCLUDE, INCLUDE_ROLE, INCLUDE_TASKS } from "../grammar/keywords.ts";
import { holdsTemplate, withPlaceholders } from "../lint/templates.ts";
import type { Include, Included, Node } from "../model.ts";
import type { Action, IsHandled } from "./action.ts";
import { type Context, commonOf, inherit, merged, mergedRoleVariables, PlayState } from "./context.ts";
import { reportHandlerProblems, visibleHandlers } from "./handlers.ts";
import { enterFile, findTaskFile, readOptions } from "./imports.ts";
import type { Located } from "./located.ts";
import { readNodes } from "./nodes.ts";
import { findRole, RoleFiles } from "./role-files.ts";
import { loadRole } from "./roles.ts";
import { LoadSession } from "./session.ts";
import { isLookupLoop, loopOf } from "./task.ts";

type Options = Given<typeof INCLUDE_ROLE>;

function readIncluded(at: Located, target: string, context: Context, role?: Options) {
  const handlers = (nodes: Node[]) => {
    reportHandlerProblems(at, context.playState.handlers, nodes);
    return visibleHandlers(context.playState.handlers);
  };
  if (role) {
    const { nodes, exported } = loadRole(at, target, context, {
      ...role,
      allow_duplicates: true,
      public: false,
    });
    return { nodes, handlers: handlers(nodes), exported };
  }
  const file = findTaskFile(at, target, context);
  const entered = file === undefined ? undefined : enterFile(at, file, context);
  const nodes = entered ? readNodes(entered.root, entered.context) : [];
  return { nodes, handlers: handlers(nodes) };
}

/** Whether the target is one of the files that the include stands in; undefined if it is missing. */
function isRecursive(at: Located, target: string, context: Context, role?: Options): boolean | undefined {
  const found = role ? findRole(at, target, context)?.path : findTaskFile(at, target, context);
  if (found === undefined) return undefined;
  return context.files.includes(role ? (new RoleFiles(at, found, context, role).file("tasks") ?? "") : found);
}

function checkRoleOptions(at: Located, role: Options, include: Include): void {
  if (role.allow_duplicates === false) {
    at.refuse("include_role runs its role each time", "for allow_duplicates: false, use import_role");
  }
  if (role.public && (include.when.length > 0 || isTemplate(include.target))) {
    const hint = "write public: false, use import_role, or read the role's variables with include_vars";
    at.refuse("a public include_role cannot have a condition or a templated name", hint);
  }
}

/**
 * In Ansible it covers only errors in the include's own templates. It is taken where there are none, so that it
 * does nothing there either.
 */
function checkIgnoreErrors(at: Located, action: string, include: Include): void {
  const { when, loop, target, runOnce, noLog } = include;
  const entry = at.get("ignore_errors");
  if (!entry) return;
  if (
    when.length > 0 ||
    loop ||
    [target, runOnce, noLog, entry.value].some((one) => holdsTemplate(one ?? null))
  )
    refuseKeyword(entry, entry.key, INCLUDE, action);
  else if (flag("").read(entry))
    entry.warn('"ignore_errors" does not reach the included tasks, as in Ansible', "put it under apply");
}

export function readInclude(
  at: Located,
  action: Action,
  outer: Context,
  isHandled: IsHandled,
): Include | undefined {
  const { vars, ...given } = readKeywords(
    at,
    INCLUDE,
    action.name,
    (entry) => isHandled(entry) || isLookupLoop(entry) || entry.key === "ignore_errors",
  );
  const loop = loopOf(at, given);
  const isRole = action.name === "include_role";
  const call = isRole ? readOptions(action, INCLUDE_ROLE) : readOptions(action, INCLUDE_TASKS);
  if (!call) return undefined;
  const isPublic = at.session.sources.config?.privateRoleVars === false;
  const role: Options | undefined = isRole ? { public: isPublic, ...call.options } : undefined;
  const around = { ...outer, params: merged(outer.params, vars) };
  const name = given.name || `${action.name}: ${withPlaceholders(call.target)}`;
  const common = commonOf(at, name, inherit(around, given));

  // Copied now, so that loading the include at run time gives the same nodes whenever it happens.
  const { fromHereOn } = outer.playState;
  const roles = new Map(outer.playState.roles);
  const applied = inherit(around, call.options.apply ?? {}, true);
  const inside = (id: string): Context => ({
    ...applied,
    imported: [],
    playState: new PlayState(id, undefined, fromHereOn, new Map(roles)),
  });

  const loaded = new Map<string, Included>();
  const include: Include = {
    kind: "include",
    ...common,
    target: call.target,
    loop,
    load(target) {
      const earlier = loaded.get(target);
      if (earlier) return earlier;
      const session = new LoadSession(at.session.sources);
      const from = call.at.inSession(session);
      const id = `${common.id}.${createHash("sha256").update(target).digest("hex").slice(0, 8)}`;
      const context = { ...inside(id), depth: 0 };
      const { nodes, handlers } = session.finish(readIncluded(from, target, context, role));
      const included = { nodes, handlers };
      loaded.set(target, included);
      return included;
    },
  };
  checkIgnoreErrors(at, action.name, include);
  if (role) checkRoleOptions(call.at, role, include);

  if (isTemplate(call.target)) at.session.usage.incomplete = true;
  else if (isRecursive(call.at, call.target, applied, role) === false) {
    const context = inside(common.id);
    const { exported, ...known } = readIncluded(call.at, call.target, context, role);
    // The roles in an include count as having run only if the include is unconditional.
    const alwaysRuns = !loop && !given.when && !given.tags;
    if (alwaysRuns) outer.playState.roles = context.playState.roles;
    include.known = known;
    loaded.set(call.target, known);
    if (role?.public && exported) outer.playState.fromHereOn = mergedRoleVariables(fromHereOn, exported);
  }
  return include;
}
