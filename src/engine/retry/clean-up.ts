import { groupBy } from "../../base/group.ts";
import { isReversible, traitsOf } from "../../changes/change.ts";
import { awaitsUndo, type ChangeRecord, type RunState } from "../../journal/state.ts";
import type { Node } from "../../playbook/model.ts";
import { leaves } from "../../playbook/walk.ts";
import { confirm } from "../apply/confirmation.ts";
import type { Batch, CleanUp } from "../play/batch.ts";
import { CannotResume } from "../resume/lost.ts";
import { failedCommands, isSpared } from "../undo/failed-commands.ts";
import { targetOf } from "../undo/order.ts";
import { rollBack } from "../undo/rollback.ts";

// A `rescue` or `always` may take away what its block needs. So before a resume or a retry goes on
// inside the block, what they changed is undone, and they run again after it.

/** Undefined if these nodes have no change in force, as on every first walk. */
export function cleanUpBy({ context, play }: Batch, nodes: Node[], prefix: string): CleanUp | undefined {
  if (nodes.length === 0) return undefined;
  const ids = [...leaves(nodes)].map(({ id }) => prefix + id);
  // The steps of an include, or of flushed handlers, begin with their node's id and a mark.
  const has = (step: string) =>
    ids.some((id) => step.startsWith(id) && !/^[\w.]/.test(step.slice(id.length)));
  const records = [...context.run.state.changes.values()].filter(
    (record) => record.intent.play === play.id && awaitsUndo(record) && has(record.intent.step),
  );
  return records.length > 0 ? { records, has } : undefined;
}

/** Whether it followed a failure, and so its step is to run again. */
export const isDueAgain = ({ steps }: RunState, { intent }: ChangeRecord) =>
  !steps.get(intent.host)?.has(intent.step);

function obstacleTo(record: ChangeRecord, all: ChangeRecord[], { changes }: RunState): string | undefined {
  if (!isReversible(record.change)) return "has no undo";
  const { readable, subject } = traitsOf(record.change);
  const overwrites = (other: ChangeRecord) =>
    other.id > record.id &&
    awaitsUndo(other) &&
    targetOf(other) === targetOf(record) &&
    traitsOf(other.change).subject === subject &&
    !all.includes(other);
  const later = readable ? [...changes.values()].find(overwrites) : undefined;
  return later && `changed ${subject}, which "${later.intent.task}" has changed since`;
}

function isConfirmed({ context: { run } }: Batch, records: ChangeRecord[]): Promise<boolean> {
  const hosts = [...groupBy(records, targetOf)].map(([host, own]) => ({
    host,
    changes: own.filter((record) => !isSpared(record)).map(({ change }) => change),
    failed: failedCommands(own),
  }));
  return confirm(run, { title: "Undo a rescue or always", undoing: true, hosts, again: false });
}

function reopen(
  { context: { run }, play, started }: Batch,
  cleanUps: readonly CleanUp[],
  host: string,
): void {
  const cleanUp = [...(run.state.steps.get(host) ?? [])]
    .filter(([step, record]) => record.play === play.id && cleanUps.some(({ has }) => has(step)))
    .map(([step]) => step);
  if (cleanUp.length > 0) run.emit({ type: "retried", host, steps: [], cleanUp });
  for (const step of cleanUp) started.log.forget(host, step);
}

/** Undoes the clean-up that `concerns` these hosts, or stops the run and says why it cannot. */
export async function undoCleanUp(
  batch: Batch,
  cleanUps: readonly CleanUp[],
  hosts: string[],
  concerns: (record: ChangeRecord) => boolean,
): Promise<void> {
  const { run } = batch.context;
  const wanted = new Set(hosts);
  const isFor = ({ intent: { host, shared } }: ChangeRecord) =>
    wanted.has(host) || (shared === true && wanted.size > 0 && batch.hosts.includes(host));
  const records = [...new Set(cleanUps.flatMap((one) => one.records))]
    .filter((record) => awaitsUndo(record) && isFor(record) && concerns(record))
    .sort((a, b) => a.id - b.id);
  if (records.length === 0 || run.stopped) return;
  for (const record of records) {
    const obstacle = obstacleTo(record, records, run.state);
    if (obstacle === undefined) continue;
    const { task, host } = record.intent;
    const { reason, final } = new CannotResume(
      `a block cannot go on for ${host}, as its rescue or always may have taken away what it needs, ` +
        `and "${task}" there ${obstacle}`,
    );
    return run.stop("needs-person", reason, { final });
  }

  const cleaned = [...new Set(records.map(({ intent }) => intent.host))];
  run.notice("The block goes on, so what its rescue or always changed is undone first.", cleaned);
  if (!(await isConfirmed(batch, records))) run.stop();
  if (run.stopped) return;
  for (const host of cleaned) reopen(batch, cleanUps, host);
  const changes = records.map(({ id }) => id);
  run.emit({ type: "rollback-started", cause: "failure", plays: [], hosts: [], changes });
  await rollBack(batch.context, records);
  if (records.some(awaitsUndo))
    run.stop("needs-person", "A block cannot go on until what its rescue or always changed is undone.");
}
