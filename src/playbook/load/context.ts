import { dirname } from "node:path";
import type { Problem } from "../../base/errors/problem.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import { type Given, readText } from "../grammar/keyword-kinds.ts";
import { INHERITED } from "../grammar/keywords.ts";
import type { Common, Node, RolePlace } from "../model.ts";
import type { DeclaredHandler } from "./handlers.ts";
import type { Located } from "./located.ts";
import { needsHost, renderStatic } from "./static-render.ts";
import { type ModuleDefaults, withModuleDefaults } from "./variables/module-defaults.ts";

type Inheritable = Given<typeof INHERITED>;

export interface RoleVariables {
  defaults: Dict;
  vars: Dict;
}

export interface RoleUse {
  when: string[];
  nodes: Node[];
}

/** The state that the nodes of one play, or of one include, share while they are loaded. */
export class PlayState {
  /** The handlers of its roles, a list for each file. */
  readonly handlers: DeclaredHandler[][] = [];
  /** The names of the roles that others depend on. */
  readonly dependencies = new Set<string>();
  /** The names of the roles of `import_role`. */
  readonly imported: string[] = [];
  private ids = 0;
  private asides = 0;

  constructor(
    private readonly id: string,
    /** The variables of roles, for all tasks of the play. An include comes too late to add to them. */
    readonly playWide?: RoleVariables,
    /** The variables of roles, for the tasks from here on. */
    public fromHereOn: RoleVariables = { defaults: new Map(), vars: new Map() },
    /** The roles that are already in it, by path and parameters. */
    public roles = new Map<string, readonly RoleUse[]>(),
  ) {}

  nextId(): string {
    return `${this.id}.${++this.ids}`;
  }

  /** For a node that the loader adds. It takes no number, so the author's steps keep theirs in older journals. */
  aside(word: string): PlayState {
    return new PlayState(`${this.id}.${this.ids}-${word}${++this.asides}`, this.playWide, this.fromHereOn);
  }
}

/** All that a node inherits from the play, roles, files and blocks around it. */
export interface Context {
  playState: PlayState;
  /** The keywords where the innermost wins. */
  settings: Omit<Inheritable, "name" | "when" | "tags" | "vars" | "environment" | "module_defaults">;
  when: string[];
  tags: string[];
  environment: Value[];
  moduleDefaults: ModuleDefaults;
  vars: Dict;
  params: Dict;
  /** The roles that it stands in, innermost first, and their variables. */
  roles: RolePlace[];
  ofRoles: RoleVariables;
  /** The files that it stands in, innermost first. */
  files: string[];
  /** The files entered since the last include. Importing one of them again is a cycle. */
  imported: string[];
  depth: number;
  playFolder: string;
  playVars: Dict;
  /** Extra variables and the defaults of inputs. */
  extraVars: Dict;
  /** The name of the enclosing section, if that section may only read. */
  readOnly?: string;
  /** Gathers what is wrong with a module's arguments, for tasks that may never run. */
  deferred?: Problem[];
}

/** Later ones win. The result may be one of them, so it is never changed in place. */
export function merged(...dicts: (Dict | undefined)[]): Dict {
  const filled = dicts.filter((dict): dict is Dict => dict !== undefined && dict.size > 0);
  return filled.length === 1 && filled[0] ? filled[0] : new Map(filled.flatMap((dict) => [...dict]));
}

const mergedPairs = new WeakMap<Dict, { base: Dict; both: Dict }>();

/** As `merged`, but the tasks of one role share the result, which may hold the variables of all roles before it. */
function mergedOnce(base: Dict, over: Dict): Dict {
  const last = mergedPairs.get(over);
  const both = last?.base === base ? last.both : merged(base, over);
  mergedPairs.set(over, { base, both });
  return both;
}

export function mergedRoleVariables(...all: RoleVariables[]): RoleVariables {
  return { defaults: merged(...all.map((one) => one.defaults)), vars: merged(...all.map((one) => one.vars)) };
}

export function topContext(file: string, extraVars: Dict): Context {
  const none: Dict = new Map();
  return {
    playState: new PlayState(""),
    settings: {},
    when: [],
    tags: [],
    environment: [],
    moduleDefaults: new Map(),
    vars: none,
    params: none,
    roles: [],
    ofRoles: { defaults: none, vars: none },
    files: [file],
    imported: [file],
    depth: 0,
    playFolder: dirname(file),
    playVars: none,
    extraVars,
  };
}

function readTags(at: Located, context: Context, mayWait: boolean): string[] {
  if (Array.isArray(at.value)) return at.children().flatMap((item) => readTags(item, context, mayWait));
  const written = readText(at);
  if (written !== undefined && mayWait && needsHost(at, written, context)) return [written];
  const tags = written === undefined ? [] : (renderStatic(at, written, context, "write the tag out") ?? []);
  return [tags].flat().flatMap((tag) =>
    String(tag)
      .split(",")
      .map((one) => one.trim()),
  );
}

/** `byInclude`: the keywords are an include's `apply`, whose tags may stay templates until the run. */
export function inherit(outer: Context, given: Inheritable, byInclude = false): Context {
  const { name: _name, when = [], tags, vars, environment = [], module_defaults: defaults, ...rest } = given;
  const settings = Object.fromEntries(Object.entries(rest).filter(([key]) => key in INHERITED));
  const context = {
    ...outer,
    settings: { ...outer.settings, ...settings },
    when: [...outer.when, ...when],
    environment: [...outer.environment, ...environment],
    moduleDefaults: withModuleDefaults(outer.moduleDefaults, defaults),
    vars: merged(outer.vars, vars),
  };
  return tags
    ? { ...context, tags: [...new Set([...outer.tags, ...readTags(tags, context, byInclude)])] }
    : context;
}

/** One level further in: a block, or the given file. Refuses nesting past the limit. */
export function descend(at: Located, context: Context, file?: string): Context | undefined {
  if (context.depth >= LIMITS.depth) {
    return at.refuse(`blocks, imports and roles are nested deeper than the limit of ${LIMITS.depth} levels`);
  }
  const deeper = { ...context, depth: context.depth + 1 };
  return file
    ? { ...deeper, files: [file, ...context.files], imported: [file, ...context.imported] }
    : deeper;
}

export function searchFolders({ roles, files, playFolder }: Context): string[] {
  return [...new Set([...roles.map(({ path }) => path), ...files.slice(0, 1).map(dirname), playFolder])];
}

/** All that an encrypted file holds is a secret, and so are its tasks' arguments. */
export function noLogOf({ session, file }: Located, { settings }: Context): Common["noLog"] {
  return settings.no_log ?? (session.encrypted.has(file) || undefined);
}

export const parentsIn = (roles: RolePlace[]) => roles.slice(1).filter(({ isDependent }) => !isDependent);

export function commonOf(at: Located, name: string, context: Context): Common {
  const { playState, ofRoles, settings } = context;
  return {
    id: playState.nextId(),
    name,
    place: at.place,
    when: context.when,
    tags: context.tags,
    defaults: mergedOnce(playState.fromHereOn.defaults, ofRoles.defaults),
    vars: merged(mergedOnce(playState.fromHereOn.vars, ofRoles.vars), context.vars),
    params: context.params,
    role: context.roles[0],
    parentRoles: parentsIn(context.roles),
    folders: searchFolders(context),
    runOnce: settings.run_once,
    noLog: noLogOf(at, context),
    collections: settings.collections,
  };
}
