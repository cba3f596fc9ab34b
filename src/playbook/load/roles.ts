import { basename } from "node:path";
import { didYouMean } from "../../base/errors/suggest.ts";
import { replaceEncrypted } from "../../base/values/encrypted.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import { toText } from "../../template/index.ts";
import { define, readKeywords, readText } from "../grammar/keyword-kinds.ts";
import { ROLE, ROLE_META } from "../grammar/keywords.ts";
import { checkTemplates } from "../lint/templates.ts";
import type { Node } from "../model.ts";
import { fullRoleName } from "../paths.ts";
import { leaves } from "../walk.ts";
import {
  type Context,
  descend,
  inherit,
  merged,
  mergedRoleVariables,
  type RoleUse,
  type RoleVariables,
} from "./context.ts";
import { readHandlers } from "./handlers.ts";
import { enterFile } from "./imports.ts";
import type { Located } from "./located.ts";
import { grouped, readNodes } from "./nodes.ts";
import { findRole, RoleFiles, type RoleOptions } from "./role-files.ts";
import { staticText } from "./static-render.ts";
import { specsIn, validationTask } from "./variables/argument-specs.ts";

interface Role {
  /** As it is listed, or in full for a role of a collection. */
  name?: string;
  nodes: Node[];
  /** Its variables and those of its dependencies. */
  exported: RoleVariables;
}

const NO_ROLE: Role = { nodes: [], exported: { defaults: new Map(), vars: new Map() } };

/** Ansible keywords that we do not support, and that must not be taken for role parameters. */
const RESERVED = /^(become_flags|become_exe)$/;

function readRoleMeta(at: Located, file: string | undefined) {
  const root = file === undefined ? undefined : at.session.open(file, at.place);
  return root && root.value !== null ? readKeywords(root, ROLE_META, "a role's meta file") : {};
}

/**
 * A role that is listed twice runs once. If the earlier uses have conditions, this one runs where they
 * were skipped. Otherwise it is dropped (undefined), and the earlier use takes on its tags.
 */
function contextForRepeat(earlier: readonly RoleUse[], context: Context): Context | undefined {
  const when: string[] = [];
  for (const use of earlier) {
    const unshared = use.when.filter((condition) => !context.when.includes(condition));
    if (unshared.length === 0) {
      for (const node of leaves(use.nodes)) node.tags = [...new Set([...node.tags, ...context.tags])];
      return undefined;
    }
    when.push(`not (${unshared.map((one) => `(${one})`).join(" and ")})`);
  }
  return inherit(context, { when });
}

function publish({ playState }: Context, variables: RoleVariables): void {
  if (playState.playWide)
    Object.assign(playState.playWide, mergedRoleVariables(playState.playWide, variables));
  else playState.fromHereOn = mergedRoleVariables(playState.fromHereOn, variables);
}

/** Tells the uses of one role apart: those with the same signature are duplicates. */
function signatureOf(
  params: Dict = new Map(),
  vars: Dict = new Map(),
  when: string[] = [],
  tags: Value = [],
) {
  return toText(replaceEncrypted([params, vars, when, tags], ({ ciphertext }) => ciphertext()));
}

function readDependencies(at: Located, list: Located | undefined, inRole: Context, isPublic?: boolean): Role {
  const listed = list?.items("roles") ?? [];
  const context = list && listed.length > 0 ? enterFile(at, list.file, inRole)?.context : undefined;
  const roles = context ? listed.map((one) => readRole(one, context, isPublic)) : [];
  for (const { name } of roles) if (name) inRole.playState.dependencies.add(name);
  return {
    nodes: roles.flatMap(({ nodes }) => nodes),
    exported: mergedRoleVariables(...roles.map(({ exported }) => exported)),
  };
}

/** Marks where the role's own tasks end, if they may hold a `meta: end_role`. */
function withEnd(context: Context, nodes: Node[]): Node[] {
  const mayEnd = [...leaves(nodes)].some((node) =>
    node.kind === "meta" ? node.action === "end_role" : node.kind === "include" && !node.known,
  );
  const playState = context.playState.aside("role");
  return mayEnd ? [{ ...grouped({ ...context, playState }, nodes), isRole: true }] : nodes;
}

export function loadRole(
  at: Located,
  name: string,
  outer: Context,
  options: RoleOptions,
  signature = signatureOf(),
  params: Dict = new Map(),
): Role {
  at.session.count(at);
  const found = findRole(at, name, outer);
  if (!found) return NO_ROLE;
  const { path, collection } = found;
  const files = new RoleFiles(at, path, outer, options);
  const own = { defaults: files.variables("defaults"), vars: files.variables("vars") };
  const [tasksFile, handlersFile, metaFile] = (["tasks", "handlers", "meta"] as const).map((part) =>
    files.file(part),
  );
  if (!(tasksFile || handlersFile || metaFile || options.tasks_from || own.defaults.size || own.vars.size)) {
    return at.refuse(`${path} is no role`, "a role has its tasks in tasks/main.yml") ?? NO_ROLE;
  }
  const roles = [found, ...outer.roles];
  const inRole = descend(at, { ...outer, roles, ofRoles: mergedRoleVariables(outer.ofRoles, own) });
  if (!inRole) return NO_ROLE;

  const meta = readRoleMeta(at, metaFile);
  // As in Ansible, a role has its own collection and those of its meta file, and not the play's.
  const collections = collection ? [collection, ...(meta.collections ?? [])] : meta.collections;
  inRole.settings = { ...inRole.settings, collections };
  const isPublic = options.public ?? !at.session.sources.config?.privateRoleVars;
  const dependent = { ...inRole, roles: [{ ...found, isDependent: true }, ...outer.roles] };
  const needed = readDependencies(at, meta.dependencies, dependent, isPublic);
  const exported = mergedRoleVariables(needed.exported, own);
  if (isPublic) publish(outer, exported);
  const context = {
    ...inRole,
    ofRoles: mergedRoleVariables(outer.ofRoles, exported),
  };

  const fullName = collection && fullRoleName(found);
  const { playState } = outer;
  const key = `${tasksFile ?? path} ${signature}`;
  const earlier = playState.roles.get(key) ?? [];
  const runContext =
    (options.allow_duplicates ?? meta.allow_duplicates) ? context : contextForRepeat(earlier, context);
  if (!runContext) return { name: fullName, nodes: needed.nodes, exported };
  const handlers = handlersFile && enterFile(at, handlersFile, { ...context, imported: [] });
  if (handlers) playState.handlers.push(readHandlers(handlers.root, handlers.context));
  const tasks = tasksFile && enterFile(at, tasksFile, runContext);
  const specs = options.rolespec_validate === false ? undefined : specsIn(at, `${path}/meta/argument_specs`);
  const spec = (specs === null ? meta.argument_specs : specs)?.get(files.entryPoint());
  const nodes = withEnd(runContext, [
    ...validationTask(spec, params, runContext),
    ...(tasks ? readNodes(tasks.root, tasks.context) : []),
  ]);
  playState.roles.set(key, [...earlier, { when: context.when, nodes }]);
  return { name: fullName, nodes: [...needed.nodes, ...nodes], exported };
}

/** An item of a play's `roles` or a role's `dependencies`. Keys that are no keywords are parameters. */
export function readRole(at: Located, outer: Context, isPublic?: boolean): Role {
  const params: Dict = new Map();
  const isParameter = (entry: Located) => {
    if (RESERVED.test(entry.key)) return false;
    const near = didYouMean(entry.key, Object.keys(ROLE));
    if (entry.key === "port")
      entry.warn(
        '"port" sets a variable here, and in Ansible the port of SSH',
        "put it under vars, or set ansible_port",
      );
    else if (near) entry.warn(`"${entry.key}" is no keyword, so it sets a variable for the role`, near);
    checkTemplates(entry);
    params.set(define(entry, entry.key) ?? entry.key, entry.value);
    return true;
  };
  const isMapping = at.value instanceof Map;
  const given = isMapping ? readKeywords(at, ROLE, "a role", isParameter) : { role: readText(at) };
  const named = isMapping ? (at.get("role") ?? at.get("name")) : at;
  if (!named || named.value === null) return at.refuse("the role has no name", 'add "role: NAME"') ?? NO_ROLE;
  const context = { ...inherit(outer, given), params: merged(outer.params, params) };
  const written = given.role ?? given.name;
  const name = written === undefined ? undefined : staticText(named, written, context, "or use include_role");
  if (name === undefined) return NO_ROLE;
  const signature = signatureOf(params, given.vars, given.when, given.tags?.value);
  const role = loadRole(named, name, context, { public: isPublic }, signature, params);
  return { ...role, name: role.name ?? name, nodes: [grouped(outer, role.nodes, basename(name))] };
}
