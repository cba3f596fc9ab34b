import { basename } from "node:path";
import type { Dict, Value } from "../base/value.ts";
import { toText } from "../template/index.ts";
import { type Context, descend, inherit, joined, merged, type RoleVariables } from "./context.ts";
import { earlyText } from "./early.ts";
import { readHandlers } from "./handlers.ts";
import { enterFile } from "./imports.ts";
import { define, readKeywords, readText } from "./keyword.ts";
import { ROLE, ROLE_META } from "./keywords.ts";
import type { Located } from "./located.ts";
import type { Node } from "./model.ts";
import { grouped, readNodes } from "./nodes.ts";
import { findRole, RoleFiles, type RoleOptions } from "./role-files.ts";
import { checkTemplates } from "./templates.ts";
import { leaves } from "./walk.ts";

interface Role {
  nodes: Node[];
  /** Its variables and those of its dependencies. */
  exported: RoleVariables;
}

const NO_ROLE: Role = { nodes: [], exported: { defaults: new Map(), vars: new Map() } };

/** Ansible's keywords that no role parameter may be mistaken for. */
const RESERVED = /^(become_flags|become_exe|collections|debugger|delegate_facts|module_defaults)$/;

function readRoleMeta(at: Located, file: string | undefined) {
  const root = file === undefined ? undefined : at.loading.open(file, at.place);
  return root && root.value !== null ? readKeywords(root, ROLE_META, "a role's meta file") : {};
}

/**
 * A role that is listed twice runs once. Where a condition may have held the first back, the second
 * runs in its place; the first also answers to the tags of the second.
 */
function secondTurn(context: Context, first: { when: string[]; nodes: Node[] }): Context | undefined {
  const unshared = first.when.filter((condition) => !context.when.includes(condition));
  if (unshared.length > 0) {
    return inherit(context, { when: [`not (${unshared.map((one) => `(${one})`).join(" and ")})`] });
  }
  for (const node of leaves(first.nodes)) node.tags = [...new Set([...node.tags, ...context.tags])];
  return undefined;
}

function publish({ unit }: Context, variables: RoleVariables): void {
  if (unit.playWide) Object.assign(unit.playWide, joined(unit.playWide, variables));
  else unit.onward = joined(unit.onward, variables);
}

/** Tells the uses of one role apart: those with the same signature are duplicates. */
function signatureOf(
  params: Dict = new Map(),
  vars: Dict = new Map(),
  when: string[] = [],
  tags: Value = [],
) {
  return toText([params, vars, when, tags]);
}

export function loadRole(
  at: Located,
  name: string,
  outer: Context,
  options: RoleOptions,
  signature = signatureOf(),
): Role {
  at.loading.count(at);
  const path = findRole(at, name, outer);
  if (path === undefined) return NO_ROLE;
  const files = new RoleFiles(at, path, outer, options);
  const own = { defaults: files.variables("defaults"), vars: files.variables("vars") };
  const [tasksFile, handlersFile, metaFile] = [
    files.file("tasks"),
    files.file("handlers"),
    files.file("meta"),
  ];
  if (
    !tasksFile &&
    !handlersFile &&
    !metaFile &&
    own.defaults.size + own.vars.size === 0 &&
    !options.tasks_from
  ) {
    return at.refuse(`${path} is no role`, "a role has its tasks in tasks/main.yml") ?? NO_ROLE;
  }
  const roles = [{ name: basename(path), path }, ...outer.roles];
  const inRole = descend(at, { ...outer, roles, ofRoles: joined(outer.ofRoles, own) });
  if (!inRole) return NO_ROLE;

  const meta = readRoleMeta(at, metaFile);
  const listed = meta.dependencies?.items("roles") ?? [];
  const forDependencies =
    metaFile && listed.length > 0 ? enterFile(at, metaFile, inRole)?.context : undefined;
  const dependencies = forDependencies
    ? listed.map((one) => readRole(one, forDependencies, options.public))
    : [];
  const needed = joined(...dependencies.map((dependency) => dependency.exported));
  const exported = joined(needed, own);
  if (options.public !== false) publish(outer, exported);
  const context = { ...inRole, ofRoles: joined(outer.ofRoles, exported) };

  const handlers =
    handlersFile === undefined ? undefined : enterFile(at, handlersFile, { ...context, imported: [] });
  if (handlers) outer.unit.handlers.push(readHandlers(handlers.root, handlers.context));

  const key = `${tasksFile} ${signature}`;
  const first = (options.allow_duplicates ?? meta.allow_duplicates) ? undefined : outer.unit.roles.get(key);
  const turn = first ? secondTurn(context, first) : context;
  const tasks = turn && tasksFile ? enterFile(at, tasksFile, turn) : undefined;
  const nodes = tasks ? readNodes(tasks.root, tasks.context) : [];
  if (turn) outer.unit.roles.set(key, { when: first ? turn.when.slice(0, -1) : turn.when, nodes });
  return { nodes: [...dependencies.flatMap((dependency) => dependency.nodes), ...nodes], exported };
}

/** An item of a play's `roles` or a role's `dependencies`. Keys that are no keywords are parameters. */
export function readRole(at: Located, outer: Context, isPublic?: boolean): Role {
  const params: Dict = new Map();
  const isParameter = (entry: Located) => {
    if (RESERVED.test(entry.key)) return false;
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
  const name = written === undefined ? undefined : earlyText(named, written, context, "or use include_role");
  if (name === undefined) return NO_ROLE;
  const signature = signatureOf(params, given.vars, given.when, given.tags?.value);
  const { nodes, exported } = loadRole(named, name, context, { public: isPublic }, signature);
  return { nodes: [grouped(outer, nodes, basename(name))], exported };
}
