import type { Meta } from "../playbook/model.ts";
import type { Batch, Frame } from "./batch.ts";
import { evaluate } from "./evaluate.ts";
import { flushHandlers } from "./handlers.ts";
import { firstFalse } from "./keywords.ts";

/** Gives the hosts that go on. */
export async function runMeta(batch: Batch, meta: Meta, hosts: string[], frame: Frame): Promise<string[]> {
  const { values, going } = await evaluate(
    batch,
    meta,
    hosts,
    frame,
    (scope) => firstFalse(meta.when, scope) === undefined,
  );
  const chosen = going.filter((host) => values.get(host));
  const end = (ending: string[]) => {
    for (const host of ending) batch.standing(host).out ??= "ended";
  };
  if (meta.action === "flush_handlers") {
    const prefix = `${frame.prefix}${meta.id}/`;
    const flushed = new Set(await flushHandlers(batch, chosen, { ...frame, prefix }));
    return going.filter((host) => flushed.has(host) || !values.get(host));
  }
  if (meta.action === "end_host") end(chosen);
  // As in Ansible, the first host speaks for all.
  if (meta.action === "end_play" && values.get(going[0] ?? "")) {
    batch.owner.ended = true;
    end(batch.hosts);
  }
  return going;
}
