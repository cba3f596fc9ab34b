import type { Key, Value } from "../base/values/value.ts";
import { traitsOf } from "../modules/arguments.ts";
import { analyse, isTemplate, TemplateError } from "../template/index.ts";
import { affectedNamesIn } from "./affected.ts";
import { READS_UNSEEN } from "./lint/templates.ts";
import type { Include, Meta, Play, Task } from "./model.ts";
import { regroups } from "./regrouping.ts";

type Leaf = Task | Include | Meta;
export type Layer = ReadonlyMap<Key, Value>;

/** The variables that a part of a playbook may read, as far as its text says. It errs towards more. */
export class VariablesRead {
  private readonly names = new Set<string>();
  private readonly attributes = new Set<string>();
  /** It may read any variable, as a template file may. */
  private unknown = false;

  /** Whether it may read the variables of other hosts. */
  get acrossHosts(): boolean {
    return this.names.has("hostvars");
  }

  has(name: string): boolean {
    return this.unknown || this.spells(name);
  }

  /** Through `hostvars`, a variable is named as an attribute. */
  spells(name: string): boolean {
    return this.names.has(name) || (this.acrossHosts && this.attributes.has(name));
  }

  /** Adds the templates anywhere in a value, or in a part of the model. */
  addTemplates(value: unknown): this {
    if (typeof value === "string") return isTemplate(value) ? this.add(value, "template") : this;
    if (typeof value !== "object" || value === null) return this;
    for (const part of value instanceof Map ? value : Object.values(value)) this.addTemplates(part);
    return this;
  }

  /** Adds all that the node's keywords and arguments read. */
  addNode(node: Leaf): this {
    const { name, place, folders, defaults, vars, params, role, parentRoles, ...keywords } = node;
    this.addTemplates({ ...keywords, module: undefined, known: undefined });
    this.unknown ||= node.kind !== "meta" && /^with_(?:var|template)/.test(node.loop?.form ?? "");
    const conditions: Value[] = [...node.when];
    if (node.kind === "task") {
      const { module, args, changedWhen = [], failedWhen = [], retry } = node;
      conditions.push(
        ...changedWhen,
        ...failedWhen,
        ...(retry?.until ?? []),
        ...(node.loop?.breakWhen ?? []),
      );
      for (const [key, value] of args)
        if (traitsOf(module, String(key))?.syntax === "expression") conditions.push(value);
      this.unknown ||= /(^|[._])template$/.test(module.name);
    }
    for (const condition of conditions.flat())
      if (typeof condition === "string") this.add(condition, "expression");
    return this;
  }

  /** Adds what the variables that it reads are written in terms of. */
  follow(layers: Layer[]): this {
    const followed = new Set<string>();
    for (;;) {
      const next = [...this.names, ...this.attributes].filter(
        (name) => !followed.has(name) && this.spells(name),
      );
      if (next.length === 0) return this;
      for (const name of next) {
        followed.add(name);
        for (const layer of layers) this.addTemplates(layer.get(name));
      }
    }
  }

  private add(source: string, kind: "template" | "expression"): this {
    this.unknown ||= READS_UNSEEN.test(source);
    try {
      const { names, attributes, templates } = analyse(source, kind);
      this.unknown ||= templates !== undefined || names.has("vars");
      for (const name of [...names, ...affectedNamesIn(source)]) this.names.add(name);
      for (const name of attributes) this.attributes.add(name);
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      this.unknown = true;
    }
    return this;
  }
}

/** What these nodes of a play read. `layers` are the variables that are written outside the playbook. */
export function variablesRead(play: Play, nodes: readonly Leaf[], layers: Layer[] = []): VariablesRead {
  const read = new VariablesRead();
  for (const node of nodes) read.addNode(node);
  const ofNodes = nodes.flatMap(({ params, vars, defaults }) => [params, vars, defaults]);
  return read.follow([...ofNodes, play.vars, play.defaults, ...layers]);
}

/** The variables that a task sets, as far as its text says. */
export function variablesSetBy(task: Task): Key[] {
  const { register, module, args } = task;
  return [
    ...(register ? [register] : []),
    ...(module.rest && !module.byAnsible && !regroups(task) ? args.keys() : []),
  ];
}
