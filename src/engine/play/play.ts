import { hasLeftRun } from "../../journal/state.ts";
import type { Play } from "../../playbook/model.ts";
import type { RunContext } from "../executor.ts";
import { resolve, resolveTitle } from "../keywords/boundary.ts";
import { playKeywords, playScope } from "../keywords/play.ts";
import { Stopped } from "../operation.ts";
import { Rewind } from "../retry/reopen.ts";
import { StepLog } from "../retry/step-log.ts";
import { FailureRollback } from "../undo/after-failure.ts";
import { Batch } from "./batch.ts";
import { FailurePolicy } from "./failure-policy.ts";
import { finishHandlers } from "./handlers.ts";
import { inOrder } from "./hosts.ts";
import { runNodes } from "./nodes.ts";

const HALF_A_BLOCK =
  "A rescue or always has run. A resume goes on inside its block once it has undone their changes, and stops if one has no undo.";

/** Rolls the failed hosts back as the play says, and records who leaves and what a resume tries again. */
async function settleBatch(batch: Batch, lost: string[]): Promise<void> {
  const { context, play, started } = batch;
  const { run } = context;
  const policy = (host: string) =>
    run.stopped ? "keep" : (batch.status(host).decision ?? started.policy.onFailure);
  // A host that cannot be reached cannot be undone; a resume goes on from where it was.
  const failed = lost.filter((host) => batch.status(host).loss === "failed" && policy(host) !== "keep");
  const everywhere = lost.some((host) => policy(host) === "rollback_all");
  const rollback = new FailureRollback(batch, everywhere ? started.hosts : failed);
  rollback.record();
  const open = batch.hosts.filter((host) => !batch.status(host).settled);
  const cleanedUp = open.filter((host) => batch.cleanedUp(host));
  if (cleanedUp.length > 0) run.notice(HALF_A_BLOCK, cleanedUp);
  for (const host of open) {
    const { failures, toRetry, loss, cleared } = batch.status(host);
    if (toRetry.steps.length + toRetry.cleanUp.length > 0) run.emit({ type: "retried", host, ...toRetry });
    if (!loss) continue;
    batch.status(host).settled = true;
    const stays = (play.independent && loss === "failed") || cleared || undefined;
    run.emit({ type: "host-left", play: play.id, host, reason: loss, task: failures[0]?.task ?? "", stays });
  }
  await rollback.perform();
}

const newlyLost = (batch: Batch) =>
  batch.hosts.filter((host) => batch.status(host).loss && !batch.status(host).settled);

/** Says whether the play's next batch may start. */
async function endBatch(batch: Batch): Promise<boolean> {
  const { context, play, started, hosts } = batch;
  await settleBatch(batch, newlyLost(batch));
  const lost = hosts.filter((host) => batch.status(host).loss);
  if (!batch.fatal && (lost.length < hosts.length || started.readOnly)) return !batch.endsPlay;

  const spared = "no host of one serial batch came through, so the others are spared";
  const cause = batch.fatal ?? (lost.length < started.hosts.length ? spared : undefined);
  if (!play.independent) context.run.stop("failed", cause && `The run was stopped: ${cause}.`);
  else if (cause) context.run.notice(`"${started.name}" was stopped: ${cause}. The run goes on.`);
  return false;
}

/** Walks the batch to its end. A retry may go back, also to earlier batches, which are then walked first. */
async function runBatch(first: Batch): Promise<boolean> {
  const due = [first];
  for (let batch = due.shift(); batch; batch = due.shift()) {
    batch.started.log.batches.push(batch);
    try {
      await runNodes(batch, batch.play.nodes, batch.hosts, { prefix: "" });
      await finishHandlers(batch, runNodes);
    } catch (error) {
      if (error instanceof Rewind) {
        due.unshift(...error.batches.map((walked) => walked.again()));
        continue;
      }
      if (!(error instanceof Stopped)) throw error;
    }
    if (due.length === 0) return endBatch(batch);
    if (newlyLost(batch).length > 0) await endBatch(batch);
  }
  return false;
}

interface PlayOptions {
  /** The steps of the plays before it. */
  log?: StepLog<Batch>;
  /** It is in `detect`, or is the check of a temporary fix. */
  readOnly: boolean;
  /** How many of its hosts were lost in `detect`. They have no batch, but count against its limits. */
  lostBefore?: number;
  /** A lookup gave its hosts, so they are recorded for a resume. */
  volatile?: boolean;
}

/** Runs a play on those of `matched` that are still in the run, a batch at a time. */
export async function runPlay(
  context: RunContext,
  play: Play,
  matched: string[],
  { readOnly, lostBefore = 0, volatile, log = new StepLog([]) }: PlayOptions,
): Promise<void> {
  const { run } = context;
  const { site } = run;
  const present = matched.filter((host) => !hasLeftRun(run.state, host));
  const scope = playScope(site, play, present);
  const name = await resolveTitle(run, scope, play.name);
  const resolved = await resolve(run, scope, () => playKeywords(play, scope, present.length));
  if (resolved.error) return run.stop("failed", `"${play.name}" could not begin: ${resolved.error.message}.`);
  const { serial, temporary, gatherFacts, subsets, factPath, forceHandlers, order } = resolved.value;
  const hosts = inOrder(present, order, `${run.id} ${play.id}`);
  const policy = new FailurePolicy(
    readOnly ? "keep" : (site.options.onFailure ?? play.onFailure),
    resolved.value,
  );

  const tooMany = lostBefore > 0 && policy.whyTooMany(lostBefore, lostBefore + hosts.length);
  if (tooMany && play.independent) return run.notice(`"${name}" was not begun: ${tooMany}.`);
  if (tooMany) return run.stop("failed", `"${name}" was not begun: ${tooMany}.`);
  if (hosts.length === 0) return;
  const phase = readOnly ? "detect" : "fix";
  const fewest = serial.length > 0 ? Math.min(...serial) : undefined;
  run.emit({
    type: "play-started",
    play: play.id,
    name,
    phase,
    hosts,
    matched: volatile ? matched : undefined,
    serial: fewest,
    temporary,
  });
  if (gatherFacts) for (const host of hosts) site.memory(host).allowFacts(subsets, factPath);

  const started = { context, play, hosts, matched, policy, readOnly, forceHandlers, name, log };
  for (let done = 0, index = 0; done < hosts.length && !run.stopped; index++) {
    const batch = new Batch(
      started,
      hosts.slice(done, done + (serial[index] ?? serial.at(-1) ?? hosts.length)),
    );
    done += batch.hosts.length;
    if (!(await runBatch(batch))) break;
  }
  if (!run.stopped) run.emit({ type: "play-finished", play: play.id });
}
