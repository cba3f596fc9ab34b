import { didYouMean } from "../base/errors/suggest.ts";
import { wildcardSource } from "../base/text/wildcard.ts";
import type { Block, Included, Node, Playbook } from "../playbook/model.ts";
import { runsCommand } from "./missing.ts";

function* nodesIn(nodes: readonly Node[]): Generator<Node> {
  for (const node of nodes) {
    yield node;
    if (node.kind === "block") yield* nodesIn([...node.block, ...node.rescue, ...node.always]);
    if (node.kind === "include" && node.known) yield* nodesIn(partsOf(node.known));
  }
}

const partsOf = ({ nodes, handlers }: Included) => [...nodes, ...handlers.map(({ node }) => node)];

/** Every node that the playbook can run, with what its includes have been seen to load. */
export function allNodes({ detect, plays }: Playbook, included: Iterable<Included> = []): Node[] {
  const ofPlays = [...detect, ...plays].flatMap((play) => [
    ...partsOf(play),
    ...(play.temporary?.check ?? []),
  ]);
  return [...nodesIn([...ofPlays, ...[...included].flatMap(partsOf)])];
}

/** A name with templates stands for whatever they may give. */
function isNamed(written: string, name: string): boolean {
  const parts = written.split(/\{\{.*?\}\}|\{%.*%\}/s).map((text) => text.replace(/[^\w\s]/g, "\\$&"));
  // A name that is all template would vouch for any typo.
  const isSpelt = [`'${name}'`, `"${name}"`].some((text) => written.includes(text));
  return (
    written === name ||
    isSpelt ||
    (parts.join("").trim() !== "" && new RegExp(`^${wildcardSource(parts)}$`, "s").test(name))
  );
}

/** The names of a playbook's tasks and plays, so that a misspelt one in a scenario cannot pass unseen. */
export class Outline {
  private readonly nodes: Exclude<Node, Block>[];

  constructor(
    private readonly playbook: Playbook,
    included: Iterable<Included>,
  ) {
    this.nodes = allNodes(playbook, included).filter((node) => node.kind !== "block");
  }

  task(name: string): Exclude<Node, Block> | undefined {
    const named = this.nodes.filter((node) => isNamed(node.name, name));
    return named.find((node) => node.name === name) ?? named[0];
  }

  /** Whether the name is only that of tasks which run a command. */
  isCommand(name: string): boolean {
    const named = this.nodes.filter((node) => isNamed(node.name, name));
    return named.length > 0 && named.every((node) => node.kind === "task" && runsCommand(node));
  }

  /** Undefined if the playbook has, or may have, a task of that name. */
  hintForTask(name: string): string | undefined {
    if (/\{[{%]/.test(name)) return "write the name as a run shows it, with the values in it";
    if (this.task(name)?.kind === "task") return undefined;
    if (this.task(name)) return "that is an include or a meta; name a task that it leads to";
    const near = didYouMean(
      name,
      this.nodes.map((node) => node.name),
    );
    const isOpen = this.nodes.some((node) => node.kind === "include" && !node.known);
    return near ?? (isOpen ? undefined : `runbook explain ${this.playbook.name} lists its tasks`);
  }

  hintForPlay(name: string): string | undefined {
    const names = [...this.playbook.detect, ...this.playbook.plays].map((play) => play.name);
    if (names.some((written) => isNamed(written, name))) return undefined;
    return didYouMean(name, names) ?? `its plays are: ${names.join(", ")}`;
  }
}
