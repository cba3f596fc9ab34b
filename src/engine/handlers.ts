import type { Handler } from "../playbook/model.ts";
import { leaves } from "../playbook/walk.ts";
import type { Batch, Frame } from "./batch.ts";
import { nameOf } from "./keywords.ts";

/** Handlers may notify each other, but not for ever. */
const MOST_PASSES = 10;

function listUnknown(
  batch: Batch,
  { node }: Handler,
  unsure: [host: string, task: string][],
  frame: Frame,
): void {
  const { run } = batch.owner.stage;
  const [first] = leaves([node]);
  if (!first || unsure.length === 0) return;
  const about = { play: batch.owner.play.id, step: `${frame.prefix}${first.id}?` };
  const module = first.kind === "task" ? first.module.name : first.kind;
  run.emit({
    type: "task-started",
    ...about,
    name: first.name,
    module,
    handler: true,
    hosts: unsure.map(([host]) => host),
  });
  for (const [host, task] of unsure) {
    run.emit({ type: "task-finished", ...about, host, status: "unknown", message: `depends on ${task}` });
  }
}

/** Runs the notified handlers in the order that they are written, each once, and gives the hosts that go on. */
export async function flushHandlers(batch: Batch, entering: string[], outer: Frame): Promise<string[]> {
  let hosts = entering;
  /** By host: the handlers that are due, each with the task that a dry run is unsure of, if any. */
  const due = new Map(hosts.map((host) => [host, new Map<Handler, string | undefined>()]));
  const collect = () => {
    for (const host of hosts) {
      const { notified } = batch.standing(host);
      for (const handler of notified.size > 0 ? batch.handlers : []) {
        const [first] = leaves([handler.node]);
        const topics = handler.topics.map((topic) =>
          first ? nameOf(topic, batch.scope(first, host, outer)) : topic,
        );
        const causes = topics.filter((topic) => notified.has(topic)).map((topic) => notified.get(topic));
        if (causes.length > 0)
          due.get(host)?.set(handler, causes.includes(undefined) ? undefined : causes[0]);
        for (const topic of topics) heard.add(topic);
      }
      for (const topic of notified.keys()) {
        if (!heard.has(topic)) batch.owner.stage.run.notice(`No handler answers to "${topic}".`, [host]);
      }
      notified.clear();
    }
  };
  const heard = new Set<string>();

  collect();
  for (let pass = 0; pass < MOST_PASSES && hosts.some((host) => due.get(host)?.size); pass++) {
    const frame = { prefix: `${outer.prefix}${pass}/`, rescuable: outer.rescuable, handler: true };
    for (const handler of batch.handlers) {
      const [sure, unsure]: [string[], [string, string][]] = [[], []];
      for (const host of hosts) {
        const cause = due.get(host)?.get(handler);
        if (!due.get(host)?.delete(handler)) continue;
        if (cause === undefined) sure.push(host);
        else unsure.push([host, cause]);
      }
      listUnknown(batch, handler, unsure, frame);
      const lost = new Set(sure);
      for (const host of await batch.nodes([handler.node], sure, frame)) lost.delete(host);
      hosts = batch.fatal && lost.size > 0 ? [] : hosts.filter((host) => !lost.has(host));
      collect();
    }
  }
  const looping = hosts.filter((host) => due.get(host)?.size);
  if (looping.length > 0 && !batch.owner.stage.run.stopped) {
    const text = `Handlers still notify each other after ${MOST_PASSES} rounds, and are not run again.`;
    batch.owner.stage.run.notice(text, looping);
  }
  return hosts;
}
