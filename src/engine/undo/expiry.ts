import { Unreadable } from "../../base/values/value.ts";
import { foldHosts } from "../../inventory/fold.ts";
import { LOCAL_NAMES } from "../../inventory/inventory.ts";
import type { RunEvent } from "../../journal/events.ts";
import { awaitsUndo, type ChangeRecord, type RunState, temporaryFixes } from "../../journal/state.ts";
import type { Play, Playbook } from "../../playbook/model.ts";
import { leavesOf } from "../../playbook/walk.ts";
import type { RunContext } from "../executor.ts";
import { noteAffected } from "../play/affected.ts";
import { runPlay } from "../play/play.ts";
import type { Run } from "../run.ts";
import { recalled } from "../task/finished-event.ts";
import { remember } from "../variables/remember.ts";
import { warnOfLooseEnds } from "./loose-ends.ts";
import { rollBackPlays } from "./rollback.ts";

/** An undo that fails this often is left to a person, and not run every few minutes for ever. */
const MOST_ATTEMPTS = 3;

export function dueFixes(state: RunState, now: Date): ReturnType<typeof temporaryFixes> {
  return temporaryFixes(state).filter(({ due }) => Date.parse(due) <= now.getTime());
}

export function changesOf(state: RunState, play: string): ChangeRecord[] {
  return [...state.changes.values()].filter((record) => record.intent.play === play && awaitsUndo(record));
}

/** Gives the hosts the values that the run registered. The state forgets those of a play that is half undone. */
function recallValues(run: Run, { detect, plays }: Playbook, events: RunEvent[]): void {
  const tasks = new Map(
    [...detect, ...plays]
      .flatMap((play) => [...leavesOf(play)])
      .flatMap((node) => (node.kind === "task" ? [[node.id, node] as const] : [])),
  );
  for (const event of events) {
    if (event.type !== "task-finished") continue;
    const task = tasks.get(event.step.replace(/.*[/>]/, ""));
    const outcome = recalled(event, run.secrets);
    // A secret value is not in the journal, and a `default` must not stand in for it.
    if (event.withheld && task?.register)
      outcome.facts.set(task.register, new Unreadable("unknown", task.name));
    // What ran once speaks for the hosts that come after it, until one of them runs it too.
    const hosts = run.state.plays.get(event.play)?.hosts ?? [];
    const once = task?.module.once || task?.runOnce;
    const sharing = once ? hosts.slice(hosts.indexOf(event.host) + 1) : [];
    for (const host of [event.host, ...sharing]) remember(run.site, host, outcome);
  }
  run.state.facts.clear();
}

/** Runs the play's check, and gives the hosts where it did not pass. */
async function failingHosts(context: RunContext, play: Play, name: string): Promise<string[]> {
  const { state } = context.run;
  const nodes = play.temporary?.check ?? [];
  if (nodes.length === 0) return [];
  const present = state.plays.get(play.id)?.hosts.filter((host) => !state.left.has(host)) ?? [];
  const hosts = [...new Set([...present, ...changesOf(state, play.id).map(({ intent }) => intent.host)])];
  // A host that was added with a secret among its variables is not known again, and its name may lead elsewhere.
  const unknown = hosts.filter(
    (host) => !context.run.site.inventory.hosts.has(host) && !LOCAL_NAMES.has(host),
  );
  if (unknown.length > 0) return unknown;
  const check: Play = {
    ...play,
    id: `${play.id}.check`,
    name: `Check whether "${name}" can go`,
    nodes,
    handlers: [],
    serial: [],
    anyErrorsFatal: false,
    maxFailPercentage: undefined,
    temporary: undefined,
  };
  const leftBefore = new Map(state.left);
  state.left.clear();
  await runPlay(context, check, hosts, { readOnly: true });
  const isUnsure = (host: string) =>
    [...(state.steps.get(host)?.values() ?? [])].some(
      (step) => step.play === check.id && step.finished?.status === "unknown",
    );
  const failing = hosts.filter((host) => state.left.has(host) || isUnsure(host));
  state.left = leftBefore;
  return failing;
}

async function objectionTo(
  context: RunContext,
  play: Play | undefined,
  name: string,
): Promise<string | undefined> {
  const { state, setup } = context.run;
  if (!play) return "the run's copy of its playbook does not have that play";
  const isWornOut = ({ undoIntent, undone }: ChangeRecord) =>
    undone?.outcome === "failed" && (undoIntent?.attempt ?? 0) >= MOST_ATTEMPTS;
  if (!setup.operator && changesOf(state, play.id).some(isWornOut))
    return `its undo has failed ${MOST_ATTEMPTS} times, and is no longer tried unattended`;
  const failing = await failingHosts(context, play, name);
  return failing.length > 0 ? `its check did not pass on ${foldHosts(failing)}` : undefined;
}

/** Undoes the run's temporary plays that are due and pass their check. `events` are those of its journal. */
export async function undoDueFixes(
  context: RunContext,
  playbook: Playbook,
  events: RunEvent[],
  force: boolean,
): Promise<"rolled-back"> {
  const { run } = context;
  recallValues(run, playbook, events);
  noteAffected(run, playbook);
  const safe: string[] = [];
  const objections: string[] = [];
  for (const { play: id, name } of dueFixes(run.state, run.setup.clock.now())) {
    const objection = await objectionTo(
      context,
      playbook.plays.find((play) => play.id === id),
      name,
    );
    if (objection) objections.push(`"${name}" is due, but stays: ${objection}.`);
    else safe.push(id);
  }
  if (!run.stopped) await rollBackPlays(context, safe, { cause: "expiry", force });
  const doubt = await warnOfLooseEnds(run, safe, force);
  if (objections.length > 0) {
    const ways = `\`runbook expire --keep ${run.id}\` keeps it for good; \`runbook rollback ${run.id}\` undoes the run unchecked.`;
    run.stop("needs-person", [...objections, ways].join("\n"));
  }
  if (doubt) run.stop("needs-person", doubt);
  return "rolled-back";
}
