import { didYouMean } from "../../base/errors/suggest.ts";
import type { Handler } from "../../playbook/model.ts";
import { leaves } from "../../playbook/walk.ts";
import type { HostError } from "../host-error.ts";
import { resolveName } from "../keywords/boundary.ts";
import type { Batch, Frame, RunNodes } from "./batch.ts";
import { reportErrors } from "./control-node.ts";

/** Handlers may notify each other, but not for ever. */
const MOST_PASSES = 10;

/** By host: the handlers that are due, each with the task that a dry run is unsure of, if any. */
type Due = Map<string, Map<Handler, string | undefined>>;

function listUnknown(
  batch: Batch,
  { node }: Handler,
  unsure: [host: string, task: string][],
  frame: Frame,
): void {
  const { run } = batch.context;
  const [first] = leaves([node]);
  if (!first || unsure.length === 0) return;
  const about = { play: batch.play.id, step: `${frame.prefix}${first.id}?` };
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

/** Turns the topics that were notified on the host into handlers that are due. Gives a topic that has none. */
async function collect(batch: Batch, host: string, frame: Frame, due: Due): Promise<string | undefined> {
  const { run } = batch.context;
  const { notified, notifiedBy } = batch.status(host);
  const unheard = new Set(notified.keys());
  for (const handler of batch.handlers) {
    const [first] = leaves([handler.node]);
    const topics = await Promise.all(
      handler.topics.map((topic) =>
        first ? resolveName(run, batch.scope(first, host, frame), topic) : topic,
      ),
    );
    const causes = topics.filter((topic) => notified.has(topic)).map((topic) => notified.get(topic));
    if (causes.length > 0) due.get(host)?.set(handler, causes.includes(undefined) ? undefined : causes[0]);
    for (const topic of topics.filter((one) => notified.has(one))) {
      notifiedBy.set(handler, Math.max(notifiedBy.get(handler) ?? 0, notifiedBy.get(topic) ?? 0));
      unheard.delete(topic);
    }
  }
  const unsure = [...unheard].filter((topic) => notified.get(topic) !== undefined);
  for (const topic of unsure) run.notice(`No handler answers to "${topic}".`, [host]);
  notified.clear();
  return [...unheard].find((topic) => !unsure.includes(topic));
}

/** Gives the hosts that go on. As in Ansible, one fails if its change asked for a handler that is not there. */
async function collectAll(batch: Batch, hosts: string[], frame: Frame, due: Due): Promise<string[]> {
  const notifying = hosts.filter((host) => batch.status(host).notified.size > 0);
  const unheard = await Promise.all(notifying.map((host) => collect(batch, host, frame, due)));
  const errors = new Map<string, HostError>();
  for (const [index, host] of notifying.entries()) {
    const topic = unheard[index];
    if (topic === undefined) continue;
    const hint =
      didYouMean(
        topic,
        batch.handlers.flatMap(({ topics }) => topics),
      ) ?? "add it to the play's handlers";
    errors.set(host, { kind: "failed", message: `no handler answers to "${topic}"`, hint });
  }
  if (errors.size === 0) return hosts;
  reportErrors(
    batch,
    { step: `${frame.prefix}notify`, name: "Notify the handlers", module: "meta" },
    { ...frame, rescuable: false },
    errors,
  );
  for (const host of errors.keys()) for (const failure of batch.status(host).failures) failure.final = true;
  return batch.withinLimits(
    hosts.filter((host) => !errors.has(host)),
    hosts,
    frame,
  );
}

/** At a batch's end, for the hosts that passed no flush: a topic with no handler fails those that `meta` ended. */
export async function finishHandlers(batch: Batch, runNodes: RunNodes): Promise<void> {
  if (batch.context.run.stopped) return;
  const waiting = batch.hosts.filter(
    (host) => batch.status(host).notified.size > 0 && !batch.status(host).settled,
  );
  const ended = waiting.filter((host) => batch.status(host).out === "ended");
  await collectAll(batch, ended, { prefix: `${batch.play.id}.ended/` }, new Map());
  const failed = batch.present(waiting).filter((host) => batch.status(host).failing);
  if (batch.started.forceHandlers)
    await flushHandlers(batch, failed, { prefix: `${batch.play.id}.forced/` }, runNodes);
}

/** Runs the notified handlers in the order that they are written, each once, and gives the hosts that go on. */
export async function flushHandlers(
  batch: Batch,
  entering: string[],
  outer: Frame,
  runNodes: RunNodes,
): Promise<string[]> {
  const { run } = batch.context;
  const due: Due = new Map(entering.map((host) => [host, new Map()]));
  let hosts = await collectAll(batch, entering, outer, due);
  for (let pass = 0; pass < MOST_PASSES && hosts.some((host) => due.get(host)?.size); pass++) {
    for (const handler of batch.handlers) {
      const frame = { prefix: `${outer.prefix}${pass}/`, rescuable: outer.rescuable, handler };
      const [sure, unsure]: [string[], [string, string][]] = [[], []];
      for (const host of hosts) {
        const cause = due.get(host)?.get(handler);
        if (!due.get(host)?.delete(handler)) continue;
        if (cause === undefined) sure.push(host);
        else unsure.push([host, cause]);
      }
      listUnknown(batch, handler, unsure, frame);
      const lost = new Set(sure);
      for (const host of await runNodes(batch, [handler.node], sure, frame)) lost.delete(host);
      hosts = batch.fatal && lost.size > 0 ? [] : hosts.filter((host) => !lost.has(host));
      hosts = await collectAll(batch, hosts, outer, due);
    }
  }
  const looping = hosts.filter((host) => due.get(host)?.size);
  if (looping.length > 0 && !run.stopped) {
    const text = `Handlers still notify each other after ${MOST_PASSES} rounds, and are not run again.`;
    run.notice(text, looping);
  }
  return hosts;
}
