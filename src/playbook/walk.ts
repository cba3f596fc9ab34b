import type { Include, Meta, Node, Play, Task } from "./model.ts";

/** Every node but the blocks, in order, with what is known of includes. */
export function* leaves(nodes: readonly Node[]): Generator<Task | Include | Meta> {
  for (const node of nodes) {
    if (node.kind === "block") yield* leaves([...node.block, ...node.rescue, ...node.always]);
    else yield node;
    if (node.kind === "include" && node.known) {
      yield* leaves([...node.known.nodes, ...node.known.handlers.map((handler) => handler.node)]);
    }
  }
}

export function leavesOf(play: Play): Generator<Task | Include | Meta> {
  return leaves([...play.nodes, ...play.handlers.map((handler) => handler.node)]);
}

/** Also those of the check that a temporary play makes before it is undone. */
export const leavesWithCheck = (play: Play) => [...leavesOf(play), ...leaves(play.temporary?.check ?? [])];

/** Whether the task's author or its module vouches that it changes no host. */
export function isReadOnly(task: Task): boolean {
  if (task.effect === "runs") return task.undo === undefined && task.changedWhen?.includes("false") === true;
  return task.effect !== "changes";
}

export function mayChange(play: Play): boolean {
  return [...leavesOf(play)].some((node) =>
    node.kind === "task" ? !isReadOnly(node) : node.kind === "include" && !node.known,
  );
}

/** Whether the node is under `no_log`, or may be once a template is rendered. */
export const mayBeHidden = (node?: Task | Include | Meta) => (node?.noLog ?? false) !== false;
