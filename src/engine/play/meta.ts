import { isAsItWas } from "../../inventory/snapshot.ts";
import type { Meta } from "../../playbook/model.ts";
import type { HostError } from "../host-error.ts";
import { metaKeywords } from "../keywords/include.ts";
import { Decision } from "../resume/decision.ts";
import type { Batch, Frame, RunNodes } from "./batch.ts";
import { reportErrors, resolveControlNode } from "./control-node.ts";
import { flushHandlers } from "./handlers.ts";

/** The play's lost hosts take part in later plays. The run still answers for their failures, and one in doubt stays out. */
function clearHostErrors(batch: Batch): void {
  const { run } = batch.context;
  for (const host of batch.started.matched) {
    const left = run.state.left.get(host);
    if (left && !left.stays && left.reason !== "in-doubt") {
      const { play, reason, task } = left;
      run.emit({ type: "host-left", play, host, reason, task, stays: true });
    }
    const status = batch.status(host);
    status.cleared = status.loss !== undefined && status.loss !== "in-doubt";
  }
}

/** A resume must find the hosts that the run had, so a refresh that would change them fails. */
async function checkInventory(batch: Batch, meta: Meta, hosts: string[], frame: Frame): Promise<string[]> {
  const { run } = batch.context;
  const about = { step: frame.prefix + meta.id, name: meta.name, module: "meta" };
  const isChecked = (host: string) => run.state.steps.get(host)?.get(about.step)?.finished?.status === "ok";
  if (hosts.some(isChecked)) return hosts;
  if (await isAsItWas(run.site.givenInventory)) {
    const play = batch.play.id;
    run.emit({ type: "task-started", play, ...about, handler: false, hosts });
    for (const host of hosts) run.emit({ type: "task-finished", play, step: about.step, host, status: "ok" });
    return hosts;
  }
  const message = "the inventory has changed or cannot be read, and a run keeps the one that it began with";
  const error: HostError = {
    kind: "failed",
    message,
    hint: "use add_host, or put the later plays in a playbook of their own",
  };
  reportErrors(batch, about, frame, new Map(hosts.map((host) => [host, error])));
  return batch.withinLimits([], hosts, frame);
}

/** Gives the hosts that go on. */
export async function runMeta(
  batch: Batch,
  meta: Meta,
  hosts: string[],
  frame: Frame,
  runNodes: RunNodes,
): Promise<string[]> {
  const { values, going } = await resolveControlNode(batch, meta, hosts, frame, (scope) => {
    const at = { play: batch.play.id, step: frame.prefix + meta.id };
    const decision = new Decision(batch.context.run, scope, at);
    const rounds = decision.recall() ?? (metaKeywords(meta, scope) ? [{ round: 0 }] : []);
    decision.record(rounds);
    return rounds.length > 0;
  });
  const chosen = going.filter((host) => values.get(host));
  if (chosen.length > 0) batch.context.executor.noteReached?.(meta);
  const end = (ending: string[]) => {
    for (const host of ending) batch.status(host).out ??= "ended";
  };
  if (meta.action === "flush_handlers") {
    const prefix = `${frame.prefix}${meta.id}/`;
    const flushed = new Set(await flushHandlers(batch, chosen, { ...frame, prefix }, runNodes));
    return going.filter((host) => flushed.has(host) || !values.get(host));
  }
  if (meta.action === "end_host") end(chosen);
  if (meta.action === "end_role") for (const host of chosen) batch.status(host).out ??= "role-ended";
  if (meta.action === "reset_connection") await batch.context.run.connections.reset(chosen);
  // For the rest, as in Ansible, the first host speaks for all.
  if (!values.get(going[0] ?? "")) return going;
  if (meta.action === "end_play") batch.endsPlay = true;
  if (meta.action === "end_play" || meta.action === "end_batch") end(batch.hosts);
  if (meta.action === "clear_host_errors") clearHostErrors(batch);
  if (meta.action === "clear_facts")
    for (const host of batch.started.matched)
      batch.context.run.site.memory(host).clearFacts(frame.prefix + meta.id);
  return meta.action === "refresh_inventory" ? checkInventory(batch, meta, going, frame) : going;
}
