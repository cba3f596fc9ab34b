import { dirname } from "node:path";
import { codeOf } from "../../../base/errors/problem.ts";
import { getOrCreate } from "../../../base/get-or-create.ts";
import { decodeText } from "../../../base/text/file.ts";
import type { Dict, Value } from "../../../base/values/value.ts";
import { decryptBytes } from "../../../base/vault/contents.ts";
import type { Ahead } from "../../../engine/executor.ts";
import { ifKnown } from "../../../engine/host-error.ts";
import { resolveLoop } from "../../../engine/keywords/loop.ts";
import { firstFalse, textOf } from "../../../engine/keywords/values.ts";
import { choosesHostsLater, hostsOf } from "../../../engine/play/hosts.ts";
import { playFilesScope, readPlayFiles } from "../../../engine/variables/play-files.ts";
import { Site } from "../../../engine/variables/site.ts";
import { Variables } from "../../../engine/variables/variables.ts";
import { fieldName } from "../../../modules/arguments.ts";
import { splitWords } from "../../../modules/commands/words.ts";
import type { Include, Included, Node, Play, Playbook, Task } from "../../../playbook/model.ts";
import { searchPaths } from "../../../playbook/paths.ts";
import { findSource } from "../../../playbook/task-files.ts";
import { mayBeHidden } from "../../../playbook/walk.ts";
import { analyse, isTemplate, renderDeep, toBool, toText } from "../../../template/index.ts";
import { LookupsAhead } from "./named-lookups.ts";

// The runner may die before a task runs, so the files that it names are copied as soon as they are known.

const MANIFESTS = { src: "files", template: "templates" };

/** By module: the arguments that name a file, each with the folder that it is looked for in. */
const NAMING: Record<string, Record<string, string>> = {
  copy: { src: "files" },
  unarchive: { src: "files" },
  template: { src: "templates" },
  script: { cmd: "files" },
  include_vars: { file: "vars" },
  k8s: MANIFESTS,
  k8s_scale: MANIFESTS,
};

/** A larger folder is copied only as its task sends it. */
const MOST_FILES = 5000;
/** A file may include itself, under a condition that cannot be tried yet. */
const MOST_NESTED = 8;

type Round = [host: string, locals: Dict];

const nodesOf = ({ nodes, handlers }: Included) => [...nodes, ...handlers.map(({ node }) => node)];

function argumentOf({ module, args }: Task, field: string): Value | undefined {
  return [...args].find(([key]) => fieldName(module, String(key)) === field)?.[1];
}

/** What cannot be read now is left to its task, which says why. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return ifKnown(read);
  } catch (error) {
    if (codeOf(error)) return undefined;
    throw error;
  }
}

/** Reads the files that tasks name, into the copies of the site's sources. It runs nothing. */
export class NamedFiles {
  private readonly site: Site;
  private readonly lookups: LookupsAhead;
  private readonly seen = new Map<string, string | undefined>();

  /** `loads` says whether includes may be loaded, which fixes what they hold from then on. */
  constructor(
    real: Site,
    sources: Site["sources"],
    private readonly loads: boolean,
  ) {
    const { inventory, options, extraVars, inputs } = real;
    this.site = new Site({ inventory, options, extraVars, inputs, purpose: "look-ahead" });
    this.site.sources = sources;
    this.site.setRunGroups(real.runGroups);
    this.lookups = new LookupsAhead(this.site);
  }

  inPlaybook({ detect, plays }: Playbook): void {
    const { site } = this;
    for (const play of [...detect, ...plays]) {
      let rounds: Round[] | undefined;
      const hosts = () => {
        const known = ifKnown(() => (choosesHostsLater(site, play) ? undefined : hostsOf(site, play).hosts));
        const all = known ?? site.options.limitHosts ?? [...site.inventory.hosts.keys()];
        return (all.length > 0 ? all : ["localhost"]).map((host): Round => [host, new Map()]);
      };
      for (const [host] of play.hostVariableFiles ? hosts() : [])
        ifReadable(() => readPlayFiles(playFilesScope(site, play, host), play));
      this.lookups.inPlay(play);
      this.inNodes(
        play,
        [...nodesOf(play), ...(play.temporary?.check ?? [])],
        () => (rounds ??= hosts()),
        [],
      );
    }
  }

  inInclude({ play, included, locals }: Ahead): void {
    this.inNodes(play, nodesOf(included), () => [...locals], []);
  }

  private inNodes(play: Play, nodes: Node[], rounds: () => Round[], within: string[]): void {
    for (const node of nodes) {
      if (node.kind === "block") {
        this.inNodes(play, [...node.block, ...node.rescue, ...node.always], rounds, within);
        continue;
      }
      const outer = () =>
        rounds().map(([host, locals]) => new Variables(this.site, host, { play, node }, locals));
      const scopes = () =>
        outer().flatMap((scope) => {
          const loop = node.kind === "meta" ? undefined : node.loop;
          const items = loop && ifReadable(() => resolveLoop(loop, scope).rounds);
          return items?.length ? items.map((item) => scope.with(item)) : [scope];
        });
      const templates = node.kind === "task" ? this.inTask(node, scopes, rounds, play) : [];
      this.lookups.inNode(play, node, templates, scopes);
      if (node.kind === "include") this.inIncluded(play, node, scopes, within);
    }
  }

  private inIncluded(play: Play, include: Include, scopes: () => Variables[], within: string[]): void {
    const roundsOf = (some: Variables[]) => some.map(({ host, locals }): Round => [host, locals]);
    if (include.known) {
      let rounds: Round[] | undefined;
      this.inNodes(play, nodesOf(include.known), () => (rounds ??= roundsOf(scopes())), within);
      return;
    }
    if (!this.loads || within.length >= MOST_NESTED) return;
    const byTarget = new Map<string, Variables[]>();
    for (const scope of scopes()) {
      const target = ifReadable(() => textOf("the name to include", include.target, scope));
      if (target) getOrCreate(byTarget, target, () => []).push(scope);
    }
    for (const [target, some] of byTarget) {
      const included = within.includes(target) ? undefined : ifReadable(() => include.load(target));
      if (included) this.inNodes(play, nodesOf(included), () => roundsOf(some), [...within, target]);
    }
  }

  /** Gives the texts of its templates. */
  private inTask(task: Task, scopes: () => Variables[], rounds: () => Round[], play: Play): string[] {
    const [key, folder] =
      Object.entries(NAMING[task.module.name] ?? {}).find(([one]) => argumentOf(task, one)) ?? [];
    const written = key && argumentOf(task, key);
    if (!folder || typeof written !== "string") return [];
    const remote = argumentOf(task, "remote_src") ?? false;
    // A script's arguments may not be known yet.
    const source =
      task.module.name === "script"
        ? (/^\s*(?:\{\{.*?\}\}|"[^"]*"|'[^']*'|\S)+/s.exec(written)?.[0] ?? "")
        : written;
    const varies = isTemplate(source) || isTemplate(toText(remote));
    const texts = new Set<string | undefined>();
    for (const scope of varies
      ? scopes()
      : [new Variables(this.site, rounds()[0]?.[0] ?? "", { play, node: task })]) {
      ifReadable(() => {
        const rendered = renderDeep(source, scope);
        if (typeof rendered !== "string" || toBool(renderDeep(remote, scope))) return;
        const name = task.module.name === "script" ? splitWords(rendered)[0] : rendered;
        // With a part that is empty for now, the name may be that of a folder which no task will send.
        const isSure = () =>
          !isTemplate(source) ||
          (analyse(source, "template").guarded.size === 0 &&
            !ifKnown(() => firstFalse("when", task.when, scope)));
        if (name) texts.add(this.copy(task, searchPaths(task.folders, folder, name), isSure));
      });
    }
    return [...texts].filter((text) => text !== undefined);
  }

  /** Gives its text, if it is a template. */
  private copy(task: Task, candidates: string[], isSure: () => boolean): string | undefined {
    const { sources } = this.site;
    const hidden = mayBeHidden(task);
    const key = JSON.stringify([candidates, hidden, task.module.name]);
    if (this.seen.has(key)) return this.seen.get(key);
    const source = findSource(sources, candidates, hidden);
    if (source && sources.stat(source.path)?.isDirectory()) {
      if (task.module.name !== "copy" || !isSure()) return undefined;
      this.seen.set(key, undefined);
      for (const name of source.contents(MOST_FILES) ?? [])
        if (!name.endsWith("/"))
          ifReadable(() => findSource(sources, [`${source.path}/${name}`], hidden)?.read());
      return undefined;
    }
    const stored = source?.read();
    const bytes = stored && source && (decryptBytes(stored, source.path) ?? stored);
    const isRendered = task.module.name === "template" || argumentOf(task, "template") !== undefined;
    const text = source && bytes && isRendered ? decodeText(bytes, source.path) : undefined;
    this.seen.set(key, text);
    if (!source || text === undefined) return undefined;
    const all = [text, ...this.copyIncluded(task, text, dirname(source.path))].join("\n");
    this.seen.set(key, all);
    return all;
  }

  /** Gives the texts of the templates that this one names. */
  private copyIncluded(task: Task, text: string, beside: string): string[] {
    return (ifKnown(() => analyse(text, "file").templates) ?? []).flatMap(
      (name) =>
        ifReadable(() =>
          this.copy(task, searchPaths([...task.folders, beside], "templates", name), () => false),
        ) ?? [],
    );
  }
}
