import { dirname } from "node:path";
import type { Dict } from "../../base/values/value.ts";
import { type Given, readKeywords, readText } from "../grammar/keyword-kinds.ts";
import { PLAY, TASK } from "../grammar/keywords.ts";
import type { Meta, Node, Play } from "../model.ts";
import { type Context, commonOf, inherit, merged, PlayState } from "./context.ts";
import { findFile, readVariableFile } from "./files.ts";
import { readHandlers, visibleHandlers } from "./handlers.ts";
import type { Located } from "./located.ts";
import { readNodes } from "./nodes.ts";
import { readRole } from "./roles.ts";
import { staticText } from "./static-render.ts";

/** Reads vars_files in order. A file's name may use the variables of the files before it. */
function withVariableFiles(list: Located | undefined, context: Context): Dict {
  const { playFolder } = context;
  let playVars = context.playVars;
  for (const at of list?.oneOrMany() ?? []) {
    const names = at.oneOrMany().map((one) => {
      const written = readText(one);
      return written && staticText(one, written, { ...context, playVars }, "or use include_vars");
    });
    if (!names.every((name) => name !== undefined)) continue;
    const file = findFile(at, names, [`${playFolder}/vars`, playFolder]);
    if (file) playVars = merged(playVars, readVariableFile(at, file));
  }
  return playVars;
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
    if (!isPlay)
      return at.refuse('this is no play: it has no "hosts"', 'tasks go under the "tasks" of a play');
    at.refuse('the play has no "hosts"', "name a group, a host or all");
  }
  const defaults = Object.entries(at.session.sources.config?.play ?? {}).filter(
    ([, value]) => value !== undefined,
  );
  const { vars, ...given }: Given<typeof PLAY> = {
    ...Object.fromEntries(defaults),
    ...readKeywords(at, PLAY, "a play"),
  };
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
  const playVars = withVariableFiles(given.vars_files, bare);
  const context = inherit({ ...bare, playVars }, given);

  // Roles are read first, since their variables and handlers come before those of any import.
  const roles = (given.roles?.items("roles") ?? []).flatMap((role) => readRole(role, context).nodes);
  playState.handlers.push(readHandlers(given.handlers, context));
  const nodes = [
    ...withFlush(at, readNodes(given.pre_tasks, context), context),
    ...withFlush(at, [...roles, ...readNodes(given.tasks, context)], context),
    ...withFlush(at, readNodes(given.post_tasks, context), context),
  ];
  const temporary = temporaryOf(at, given, context);
  if (given.hosts === undefined) return undefined;
  return {
    id,
    name: given.name || given.hosts,
    place: at.place,
    folder,
    hosts: given.hosts,
    defaults: ofRoles.defaults,
    vars: merged(playVars, ofRoles.vars),
    nodes,
    handlers: visibleHandlers(playState.handlers),
    serial: given.serial ?? [],
    maxFailPercentage: given.max_fail_percentage,
    anyErrorsFatal: given.any_errors_fatal ?? false,
    onFailure: given.on_failure ?? "rollback",
    independent: given.independent ?? false,
    temporary,
    gatherFacts: given.gather_facts ?? true,
  };
}
