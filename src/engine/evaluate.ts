import { type Dict, toValue } from "../base/value.ts";
import type { Include, Meta } from "../playbook/model.ts";
import type { Batch, Frame } from "./batch.ts";
import { withFacts } from "./facts.ts";
import { HIDDEN_FAILURE } from "./finish.ts";
import { Stopped } from "./run.ts";
import { type Trouble, troubleOf } from "./trouble.ts";
import type { Variables } from "./variables.ts";

function report(batch: Batch, node: Include | Meta, frame: Frame, troubles: Map<string, Trouble>): void {
  const { run, forecast } = batch.owner.stage;
  const { name, kind: module } = node;
  const [play, step] = [batch.owner.play.id, frame.prefix + node.id];
  run.emit({ type: "task-started", play, step, name, module, handler: false, hosts: [...troubles.keys()] });
  for (const [host, { kind, message, advice }] of troubles) {
    const status = kind === "in-doubt" ? "failed" : kind;
    run.emit({ type: "task-finished", play, step, host, status, message, advice });
    const result = toValue({ failed: true, msg: message }) as Dict;
    if (status === "unknown") forecast?.addUnknown(host, { task: name, step });
    else batch.fail(host, { step, task: name }, { status, result, inDoubt: false, hidden: false }, frame);
  }
}

/** Evaluates something of a node that is no task. Trouble with it is reported as a task's would be. */
export async function evaluate<T>(
  batch: Batch,
  node: Include | Meta,
  hosts: string[],
  frame: Frame,
  work: (scope: Variables) => T,
): Promise<{ values: Map<string, T>; going: string[] }> {
  const { run } = batch.owner.stage;
  const values = new Map<string, T>();
  const troubles = new Map<string, Trouble>();
  for (const host of hosts) {
    const scope = batch.scope(node, host, frame);
    try {
      values.set(host, await withFacts(scope, undefined, () => work(scope)));
      const { provisional } = scope.reads;
      if (provisional)
        run.notice(`"${node.name}" depends on ${provisional}; this is how it stands now.`, [host]);
    } catch (error) {
      if (error instanceof Stopped) continue;
      const trouble = troubleOf(run, error);
      const hidden = scope.reads.hidden !== undefined && trouble.kind === "failed";
      troubles.set(host, hidden ? { kind: "failed", message: HIDDEN_FAILURE } : trouble);
    }
  }
  if (troubles.size > 0) report(batch, node, frame, troubles);
  const going = hosts.filter((host) => values.has(host) || troubles.get(host)?.kind === "unknown");
  return { values, going: batch.withinLimits(going, hosts, frame, batch.owner.anyErrorsFatal) };
}
