import { dirname } from "node:path";
import { type Problem, Refusal } from "../../base/errors/problem.ts";
import { Encrypted } from "../../base/values/encrypted.ts";
import { type Dict, Unread, Unreadable } from "../../base/values/value.ts";
import { AFFECTED, affectedNamesIn, hasOpenInclude } from "../affected.ts";
import { type Given, readKeywords, readText } from "../grammar/keyword-kinds.ts";
import { IMPORT_PLAYBOOK } from "../grammar/keywords.ts";
import type { Usage } from "../lint/usage.ts";
import type { Input, Play, Playbook } from "../model.ts";
import { isBuiltIn, pathFrom, playbookName } from "../paths.ts";
import { namesAddedBy } from "../regrouping.ts";
import type { Sources } from "../sources.ts";
import { shortName } from "./action.ts";
import { hiddenPlugins } from "./ansible/hidden-plugins.ts";
import { withSitePlugins } from "./ansible/plugins.ts";
import { type Context, inherit, merged, topContext } from "./context.ts";
import { convertInput } from "./declared-input.ts";
import { findFile } from "./files.ts";
import { HEADER } from "./header.ts";
import { enterFile } from "./imports.ts";
import type { Located } from "./located.ts";
import { readPlay } from "./play.ts";
import { LoadSession } from "./session.ts";
import { staticText } from "./static-render.ts";

export interface LoadedPlaybook extends Playbook {
  outcome?: "cures" | "contains";
  notes?: string;
  usage: Usage;
  /** The filters, tests and lookups that it needs Ansible for. */
  plugins: string[];
  warnings: Problem[];
}

function readHeader(root: Located): Given<typeof HEADER> {
  const { value } = root;
  if (value === null || (Array.isArray(value) && value.length === 0)) {
    return root.refuse("the playbook is empty", 'write a play: "- hosts: all", and its "tasks"') ?? {};
  }
  if (Array.isArray(value)) return { plays: root };
  if (!(value instanceof Map)) return root.mustBe('a list of plays, or a mapping with "plays"') ?? {};
  if (root.get("hosts"))
    return root.refuse("a playbook is a list of plays", 'start the play with "- "') ?? {};
  const header = readKeywords(root, HEADER, "a playbook's header");
  if (!header.plays && !header.detect) root.refuse('the playbook has no "plays"');
  return header;
}

/** The inputs as they will be in the run, as far as that is known, for the paths of imports. */
function withInputs(context: Context, inputs: Map<string, Input> | undefined): Context {
  const known: Dict = new Map();
  for (const [name, input] of inputs ?? []) {
    const value = context.extraVars.get(name) ?? input.default;
    const result =
      value === undefined || value instanceof Unreadable ? undefined : convertInput(input, value);
    if (result && "value" in result) known.set(name, result.value);
  }
  return { ...context, extraVars: merged(context.extraVars, known) };
}

/** Gathers one section's plays, through any imports, and the inputs that imported playbooks declare. */
class Section {
  readonly plays: Play[] = [];
  readonly inputs = new Map<string, Input>();

  constructor(private readonly idPrefix: string) {}

  read(list: Located | undefined, context: Context): this {
    for (const at of list?.items("plays") ?? []) {
      at.session.count(at);
      const entry = at.children().find(({ key }) => shortName(key) === "import_playbook");
      if (entry) this.import(at, entry, context);
      else {
        const play = readPlay(at, `${this.idPrefix}${this.plays.length + 1}`, context);
        if (play) this.plays.push(play);
      }
    }
    return this;
  }

  private import(at: Located, entry: Located, outer: Context): void {
    const given = readKeywords(at, IMPORT_PLAYBOOK, "import_playbook", ({ key }) => key === entry.key);
    const playFolder = dirname(at.file);
    const context = { ...inherit(outer, given), playFolder };
    const written = readText(entry);
    const name = written && staticText(entry, written, context, "or give the import a when");
    const file = name === undefined ? undefined : findFile(entry, [name.trim()], [playFolder]);
    const entered = file === undefined ? undefined : enterFile(entry, file, context);
    if (!entered) return;
    at.session.sources.pluginOwners.add(dirname(entered.root.file));
    const header = readHeader(entered.root);
    if (header.detect) {
      const hint = "move the plays that both need to a file of their own";
      entry.refuse(`${name} has a "detect" section, which an import would not run`, hint);
    }
    for (const [key, input] of header.inputs ?? []) this.inputs.set(key, input);
    this.read(header.plays, withInputs(entered.context, header.inputs));
  }
}

function affectedNames(plays: Play[], { affected }: Usage): string[] {
  if (plays.some(hasOpenInclude)) return [...AFFECTED];
  return [...new Set([...affected, ...plays.flatMap(({ hosts }) => affectedNamesIn(hosts))])];
}

/** Tells each play what it needs to know of the whole, to find its hosts. */
function placePlays(plays: Play[], needsItsGroups: boolean): void {
  let addedBefore: string[] = [];
  for (const play of plays) {
    Object.assign(play, { needsItsGroups, addedBefore });
    addedBefore = [...new Set([...addedBefore, ...namesAddedBy(play)])];
  }
}

function readPlaybook(path: string, sources: Sources, extraVars: Dict): Omit<LoadedPlaybook, "plugins"> {
  const file = pathFrom(process.cwd(), path);
  const session = new LoadSession(sources);
  sources.pluginOwners.add(dirname(file));
  const header = readHeader(session.finish(session.open(file)));
  const {
    detect,
    plays,
    inputs,
    symptoms = [],
    alerts = [],
    caused_by: causedBy = new Map(),
    ...about
  } = header;
  const context = withInputs(topContext(file, extraVars), inputs);
  const detecting = new Section("d").read(detect, { ...context, readOnly: "detect" });
  const fixing = new Section("").read(plays, context);
  placePlays([...detecting.plays, ...fixing.plays], detect !== undefined || isBuiltIn(file));
  const imported = [...detecting.inputs, ...fixing.inputs].filter(([name]) => !inputs?.has(name));
  return session.finish({
    name: playbookName(file),
    file,
    ...about,
    symptoms,
    alerts,
    causedBy,
    inputs: inputs || imported.length > 0 ? new Map([...(inputs ?? []), ...imported]) : undefined,
    detect: detecting.plays,
    plays: fixing.plays,
    affectedNames:
      detecting.plays.length > 0 ? affectedNames([...detecting.plays, ...fixing.plays], session.usage) : [],
    usage: session.usage,
    warnings: [...session.warnings, ...hiddenPlugins(sources)],
  });
}

/** Reads and checks a playbook with all that it imports. Throws a `Refusal` with every error. */
export function loadPlaybook(path: string, sources: Sources, extraVars: Dict = new Map()): LoadedPlaybook {
  try {
    return withSitePlugins(sources, () => readPlaybook(path, sources, extraVars));
  } catch (error) {
    if (!(error instanceof Unread && error.value instanceof Encrypted)) throw error;
    const message = "a !vault value can stand only in a variable or in a module's argument";
    throw new Refusal({ message, place: error.value.place });
  }
}
