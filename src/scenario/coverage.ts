import { formatPlace, type Place } from "../base/errors/problem.ts";
import type { Include, Included, Meta, Node, Playbook, Task } from "../playbook/model.ts";
import { leaves } from "../playbook/walk.ts";
import { allNodes } from "./outline.ts";
import { type Entry, hasRun } from "./trace.ts";

/** A task that never ran, a guard that never refused, or a `rescue` that was never entered. */
export interface Unreached {
  kind: "task" | "guard" | "rescue";
  name: string;
  place: Place;
}

export interface CoverageReport {
  totals: Record<Unreached["kind"], number>;
  unreached: Unreached[];
}

type Leaf = Exclude<Node, { kind: "block" }>;

/** A file that is imported twice has its tasks once. */
const keyOf = ({ name, place }: Leaf) => `${formatPlace(place)} ${name}`;

const isGuard = ({ module, guard, failedWhen }: Task) =>
  module.name === "assert" || (guard === true && failedWhen !== undefined && !failedWhen.includes("false"));

/** What a playbook's scenarios have reached, taken together. */
export class Coverage {
  private readonly ran = new Set<string>();
  private readonly refused = new Set<string>();
  private readonly nodes = new Set<Node>();

  addPlaybook(playbook: Playbook, included: Iterable<Included>): void {
    for (const node of allNodes(playbook, included)) this.nodes.add(node);
  }

  addRun(entries: Entry[], others: Iterable<Meta | Include>, refused: Iterable<Task>): void {
    for (const node of refused) this.refused.add(keyOf(node));
    for (const node of others) this.ran.add(keyOf(node));
    for (const entry of entries) {
      if (entry.node && hasRun(entry)) this.ran.add(keyOf(entry.node));
      if (entry.node && entry.status === "failed") this.refused.add(keyOf(entry.node));
    }
  }

  report(): CoverageReport {
    const items = new Map<string, Unreached & { isReached: boolean }>();
    const add = (kind: Unreached["kind"], node: Leaf, isReached: boolean) =>
      items.set(`${kind} ${keyOf(node)}`, { kind, name: node.name, place: node.place, isReached });
    const hasRun = (node: Leaf) => this.ran.has(keyOf(node));
    for (const node of this.nodes) {
      if (node.kind === "block") {
        const rescue = [...leaves(node.rescue)];
        if (rescue[0]) add("rescue", rescue[0], rescue.some(hasRun));
      } else if (node.kind === "task" || (node.kind === "meta" ? !node.implicit : !node.known)) {
        add("task", node, hasRun(node));
        if (node.kind === "task" && isGuard(node)) add("guard", node, this.refused.has(keyOf(node)));
      }
    }
    const all = [...items.values()];
    const count = (kind: Unreached["kind"]) => all.filter((one) => one.kind === kind).length;
    return {
      totals: { task: count("task"), guard: count("guard"), rescue: count("rescue") },
      unreached: all.flatMap(({ isReached, ...rest }) => (isReached ? [] : rest)),
    };
  }
}
