import type { Block, Node } from "../../playbook/model.ts";
import { isTemplate } from "../../template/index.ts";
import { resolveName } from "../keywords/boundary.ts";
import { cleanUpBy, isDueAgain, undoCleanUp } from "../retry/clean-up.ts";
import type { Batch, Frame, RunNodes } from "./batch.ts";
import { runInclude } from "./include.ts";
import { runMeta } from "./meta.ts";
import { isSelected } from "./tags.ts";
import { runTaskNode } from "./task-node.ts";
import { withVariableFiles } from "./variable-files.ts";

async function runBlock(
  batch: Batch,
  { block, rescue, always }: Block,
  hosts: string[],
  frame: Frame,
): Promise<string[]> {
  const { run } = batch.context;
  const earlier = new Map(hosts.map((host) => [host, batch.status(host).failures.length]));
  const rescuable = frame.rescuable || rescue.length > 0;
  const own = cleanUpBy(batch, [...rescue, ...always], frame.prefix);
  const cleanUps = own ? [...(frame.cleanUps ?? []), own] : frame.cleanUps;
  const passed = new Set(await runNodes(batch, block, hosts, { ...frame, rescuable, cleanUps }));
  // A host that was halted at the block's last task has no step left in it.
  if (own) await undoCleanUp(batch, [own], [...passed], (record) => isDueAgain(run.state, record));
  if (rescue.length > 0 && !run.stopped) {
    const failed = batch
      .present(hosts)
      .filter((host) => !passed.has(host) && batch.status(host).mayBeRescued);
    for (const host of failed) batch.status(host).beginRescue(earlier.get(host) ?? 0);
    const rescued = await runNodes(batch, rescue, failed, frame);
    for (const host of run.stopped ? [] : rescued) {
      batch.status(host).recover(earlier.get(host) ?? 0);
      passed.add(host);
    }
  }
  return (await runNodes(batch, always, hosts, frame)).filter((host) => passed.has(host));
}

async function runRole(batch: Batch, { block }: Block, hosts: string[], frame: Frame): Promise<string[]> {
  const earlier = new Map(hosts.map((host) => [host, batch.status(host).failures.length]));
  const passed = new Set(await runNodes(batch, block, hosts, frame));
  return hosts.filter((host) => {
    const status = batch.status(host);
    return status.out === "role-ended" ? status.leaveRole(earlier.get(host) ?? 0) : passed.has(host);
  });
}

/** Those of an include's `apply` may be templates, which the first host speaks for. */
async function tagsOf(
  batch: Batch,
  node: Exclude<Node, Block>,
  host: string,
  frame: Frame,
): Promise<string[]> {
  const { run } = batch.context;
  const scope = batch.scope(node, host, frame);
  return Promise.all(node.tags.map((tag) => resolveName(run, scope, tag)));
}

async function runNode(batch: Batch, node: Node, entering: string[], frame: Frame): Promise<string[]> {
  if (node.kind === "block") return (node.isRole ? runRole : runBlock)(batch, node, entering, frame);
  const tags = node.tags.some(isTemplate) ? await tagsOf(batch, node, entering[0] ?? "", frame) : node.tags;
  const ignoresTags = batch.started.readOnly || frame.handler || (node.kind === "meta" && node.implicit);
  if (!ignoresTags && !isSelected(tags, batch.context.run.site.options)) return entering;
  const hosts = batch.play.hostVariableFiles
    ? await withVariableFiles(batch, entering, frame.prefix + node.id, frame)
    : entering;
  if (hosts.length === 0) return hosts;
  if (node.kind === "task") return runTaskNode(batch, node, hosts, frame);
  return node.kind === "meta"
    ? runMeta(batch, node, hosts, frame, runNodes)
    : runInclude(batch, node, hosts, frame, runNodes);
}

/** Walks the nodes one at a time: all hosts finish one before the next starts. */
export const runNodes: RunNodes = async (batch, nodes, entering, frame) => {
  // A `rescue` or `always` that begins after the batch was stopped runs to its end.
  const { fatal } = batch;
  let hosts = batch.present(entering);
  for (const node of nodes) {
    if (hosts.length === 0 || batch.context.run.stopped) break;
    const going = await runNode(batch, node, hosts, frame);
    if (batch.fatal !== fatal) return batch.halt(hosts);
    hosts = batch.present(going);
  }
  return hosts;
};
