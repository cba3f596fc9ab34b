import type { Dict } from "../../base/values/value.ts";
import { type ChangeRecord, hasLeftRun } from "../../journal/state.ts";
import type { Handler, Include, Meta, Node, Play, Task } from "../../playbook/model.ts";
import type { RunContext } from "../executor.ts";
import type { LogEntry, StepLog } from "../retry/step-log.ts";
import type { TaskOutcome } from "../task/outcome.ts";
import { dictOf } from "../task/results.ts";
import { Variables } from "../variables/variables.ts";
import type { FailurePolicy } from "./failure-policy.ts";
import { HostStatus } from "./host-status.ts";

/** What a block's `rescue` and `always` had changed when the walk came to the block. */
export interface CleanUp {
  readonly records: readonly ChangeRecord[];
  has(step: string): boolean;
}

/** Where in the play's nesting a node runs. */
export interface Frame {
  /** Makes step ids unique where the same nodes run more than once. */
  prefix: string;
  /** The variables of the loops over includes, by host. */
  locals?: ReadonlyMap<string, Dict>;
  rescuable?: boolean;
  handler?: Handler;
  /** Those that the nodes stand in. */
  includes?: readonly Include[];
  /** Of the blocks that they stand in: each `rescue` and `always` that has run already. */
  cleanUps?: readonly CleanUp[];
}

/** Runs nodes on these hosts, and gives those that go on. */
export type RunNodes = (
  batch: Batch,
  nodes: readonly Node[],
  hosts: string[],
  frame: Frame,
) => Promise<string[]>;

/** A play as it runs. */
export interface StartedPlay {
  readonly context: RunContext;
  readonly play: Play;
  /** Those of all its batches. */
  readonly hosts: string[];
  /** With those that had left the run before it. */
  readonly matched: string[];
  readonly policy: FailurePolicy;
  /** It only looks: it is in `detect`, or is the check of a temporary fix. */
  readonly readOnly: boolean;
  readonly forceHandlers: boolean;
  readonly name: string;
  readonly log: StepLog<Batch>;
}

export type LoggedStep = LogEntry<Batch>;

/** The hosts that go through a play together, and how each stands. */
export class Batch {
  readonly context: RunContext;
  readonly play: Play;
  readonly handlers: Handler[];
  /** Why no further task may start on any host. */
  fatal?: string;
  /** By `meta: end_play`. */
  endsPlay = false;
  private readonly statuses: Map<string, HostStatus>;

  constructor(
    readonly started: StartedPlay,
    readonly hosts: string[],
  ) {
    this.context = started.context;
    this.play = started.play;
    this.handlers = [...started.play.handlers];
    this.statuses = new Map(hosts.map((host) => [host, new HostStatus()]));
  }

  /** The same batch at its start, with what has been decided about its failures. */
  again(): Batch {
    const batch = new Batch(this.started, this.hosts);
    for (const [host, { decision, settled }] of this.statuses)
      Object.assign(batch.status(host), { decision, settled });
    return batch;
  }

  status(host: string): HostStatus {
    return this.statuses.get(host) ?? new HostStatus();
  }

  /** Those of the hosts that still take part in the play. */
  present(hosts: string[]): string[] {
    return hosts.filter((host) => !this.status(host).out);
  }

  /** Whether a `rescue` or `always` has changed the host since its failure. */
  cleanedUp(host: string): boolean {
    const steps = this.context.run.state.steps.get(host);
    return this.status(host).toRetry.cleanUp.some((step) => steps?.get(step)?.intents.size);
  }

  scope(node: Task | Include | Meta, host: string, frame: Frame): Variables {
    const { run } = this.context;
    const { hosts, matched } = this.started;
    let lost: { all: Set<string>; ofPlay: string[] } | undefined;
    const findLost = () => {
      const left = [...run.state.left.keys()].filter((one) => hasLeftRun(run.state, one));
      const all = new Set([...left, ...this.hosts.filter((one) => this.status(one).lost)]);
      return { all, ofPlay: matched.filter((one) => all.has(one)) };
    };
    const takesPart = (one: string) => !this.status(one).lost && this.status(one).out !== "ended";
    const position = {
      play: this.play,
      node,
      allHosts: hosts,
      playHosts: () => hosts.filter((one) => !hasLeftRun(run.state, one) && takesPart(one)),
      lostHosts: () => (lost ??= findLost()),
      batchHosts: () => this.hosts.filter(takesPart),
    };
    return new Variables(run.site, host, position, frame.locals?.get(host));
  }

  fail(
    host: string,
    { step, task }: { step: string; task: string },
    how: Pick<TaskOutcome, "status" | "inDoubt" | "bug" | "result" | "hidden">,
    frame: Frame,
  ): void {
    const status = this.status(host);
    const rescuable = frame.rescuable === true && !how.bug;
    status.failures.push({ step, task, rescuable, bug: how.bug });
    if (how.inDoubt) status.out = "in-doubt";
    else if (how.status === "unreachable") status.out = "unreachable";
    else if (rescuable) {
      const { facts, hidden } = this.context.run.site.memory(host);
      facts.set("ansible_failed_task", dictOf({ name: task }));
      facts.set("ansible_failed_result", how.result ?? new Map());
      if (how.hidden) hidden.add("ansible_failed_result");
      else hidden.delete("ansible_failed_result");
    }
  }

  /** Gives the hosts that go on. If too many of `hosts` were just lost, that is none. */
  withinLimits(going: string[], hosts: string[], frame: Frame, anyErrorsFatal?: boolean): string[] {
    if (going.length === hosts.length || this.context.run.stopped) return going;
    const lost = this.hosts.filter((host) => this.status(host).lost).length;
    const reason = this.started.policy.whyTooMany(lost, this.hosts.length, anyErrorsFatal);
    if (reason === undefined) return going;
    if (!frame.rescuable || lost > 0) this.fatal ??= reason;
    return this.halt(going);
  }

  /** Stops these hosts in their block, for another host's failure. */
  halt(hosts: string[]): [] {
    for (const host of hosts) this.status(host).halted = true;
    return [];
  }
}
