import { dirname } from "node:path";
import { type Given, readKeywords } from "../grammar/keyword-kinds.ts";
import { PLAY, TASK } from "../grammar/keywords.ts";
import type { Meta, Node, Play } from "../model.ts";
import { leavesOf } from "../walk.ts";
import { type Context, commonOf, inherit, merged, PlayState } from "./context.ts";
import { readHandlers, reportHandlerProblems, visibleHandlers } from "./handlers.ts";
import type { Located } from "./located.ts";
import { readNodes } from "./nodes.ts";
import { readRole } from "./roles.ts";
import { playValidation } from "./variables/argument-specs.ts";
import { readPrompts } from "./variables/prompts.ts";
import { readVariableFiles } from "./variables/variable-files.ts";

/** Hosts go in step under `free` too, which is one of the orders that it allows. These keywords would differ. */
function checkFreeStrategy(at: Located, play: Play): void {
  const once = [...leavesOf(play)].find((node) => node.runOnce);
  const hint = "remove strategy: free, or the keyword";
  if (once)
    at.get("strategy")?.refuse(`under strategy: free, Ansible ignores the run_once of "${once.name}"`, hint);
  for (const key of ["any_errors_fatal", "max_fail_percentage"])
    if (at.get(key)?.value) at.get(key)?.refuseKey(`under strategy: free, Ansible ignores ${key}`, hint);
}

function withFlush(at: Located, nodes: Node[], context: Context): Node[] {
  if (nodes.length === 0) return [];
  const common = { ...commonOf(at, "meta: flush_handlers", context), when: [], tags: ["always"] };
  const flush: Meta = {
    kind: "meta",
    ...common,
    runOnce: undefined,
    action: "flush_handlers",
    implicit: true,
  };
  return [...nodes, flush];
}

function temporaryOf(at: Located, { temporary }: Given<typeof PLAY>, context: Context): Play["temporary"] {
  if (!temporary) return undefined;
  const check = readNodes(temporary.check, { ...context, readOnly: "a temporary play's check" });
  if (temporary.for !== undefined) return { for: temporary.for, check };
  const section = at.get("temporary");
  const isMissing = section?.value instanceof Map && (section.get("for")?.value ?? null) === null;
  return isMissing
    ? section.refuseKey('"temporary" needs "for"', "as in temporary: { for: 24h }")
    : undefined;
}

/** `outer` holds what the imports around the play hand down. */
export function readPlay(at: Located, id: string, outer: Context): Play | undefined {
  if (!(at.value instanceof Map)) return at.mustBe("a play", 'a play is a mapping with "hosts" and "tasks"');
  if ((at.get("hosts")?.value ?? null) === null) {
    const isPlay = at.children().some(({ key }) => key === "hosts" || (key in PLAY && !(key in TASK)));
    const hint = at.get("include")
      ? "write import_playbook in place of include"
      : 'tasks go under the "tasks" of a play';
    if (!isPlay) return at.refuse('this is no play: it has no "hosts"', hint);
    at.refuse('the play has no "hosts"', "name a group, a host or all");
  }
  const defaults = Object.entries(at.session.sources.config?.play ?? {}).filter(
    ([, value]) => value !== undefined,
  );
  const { vars, user, ...given }: Given<typeof PLAY> = {
    ...Object.fromEntries(defaults),
    ...readKeywords(at, PLAY, "a play"),
  };
  if (user !== undefined && at.get("remote_user"))
    at.get("user")?.refuseKey('"user" is the older name of "remote_user"', "keep one");
  else if (user !== undefined) given.remote_user = user;
  for (const key of outer.readOnly ? ["on_failure", "temporary"] : []) {
    at.get(key)?.refuseKey(`"${key}" means nothing in detect, which changes nothing`, "remove it");
  }
  const ofRoles = { defaults: new Map(), vars: new Map() };
  const playState = new PlayState(id, ofRoles);
  const folder = dirname(at.file);
  const bare = {
    ...outer,
    playState,
    playFolder: folder,
    playVars: merged(vars, outer.vars),
    vars: new Map(),
  };
  const { prompts, vars: prompted } = readPrompts(given.vars_prompt, id, bare);
  const withPrompted = { ...bare, playVars: merged(bare.playVars, prompted) };
  const { playVars, late } = readVariableFiles(given.vars_files, withPrompted);
  const context = inherit({ ...bare, playVars }, given);

  // Roles are read first, since their variables and handlers come before those of any import.
  const listed = (given.roles?.items("roles") ?? []).map((role) => readRole(role, context));
  const roles = listed.flatMap((role) => role.nodes);
  playState.handlers.push(readHandlers(given.handlers, context));
  const nodes = [
    ...playValidation(given.validate_argspec, given.name, context),
    ...withFlush(at, readNodes(given.pre_tasks, context), context),
    ...withFlush(at, [...roles, ...readNodes(given.tasks, context)], context),
    ...withFlush(at, readNodes(given.post_tasks, context), context),
  ];
  const temporary = temporaryOf(at, given, context);
  reportHandlerProblems(at, playState.handlers, nodes);
  if (given.hosts === undefined) return undefined;
  const play: Play = {
    id,
    name: given.name || given.hosts,
    place: at.place,
    folder,
    hosts: given.hosts,
    defaults: ofRoles.defaults,
    vars: merged(playVars, ofRoles.vars),
    hostVariableFiles: late.length > 0 ? { names: late, ofRoles: ofRoles.vars } : undefined,
    prompts,
    nodes,
    handlers: visibleHandlers(playState.handlers),
    serial: given.serial ?? [],
    maxFailPercentage: given.max_fail_percentage,
    anyErrorsFatal: given.any_errors_fatal ?? false,
    onFailure: given.on_failure ?? "rollback",
    independent: given.independent ?? false,
    temporary,
    gatherFacts: given.gather_facts ?? true,
    gatherSubset: given.gather_subset ?? [],
    gatherTimeout: given.gather_timeout,
    factPath: given.fact_path,
    forceHandlers: given.force_handlers,
    order: given.order,
    roleNames: {
      listed: [...listed.flatMap(({ name }) => name ?? []), ...playState.imported],
      dependencies: [...playState.dependencies],
    },
    needsItsGroups: false,
    addedBefore: [],
  };
  if (given.strategy === "free") checkFreeStrategy(at, play);
  return play;
}
