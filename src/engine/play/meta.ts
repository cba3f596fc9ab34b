import type { Meta } from "../../playbook/model.ts";
import { metaKeywords } from "../keywords/include.ts";
import { Decision } from "../resume/decision.ts";
import type { Batch, Frame, RunNodes } from "./batch.ts";
import { resolveControlNode } from "./control-node.ts";
import { flushHandlers } from "./handlers.ts";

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
  // As in Ansible, the first host speaks for all.
  if (meta.action === "end_play" && values.get(going[0] ?? "")) {
    batch.endsPlay = true;
    end(batch.hosts);
  }
  return going;
}
