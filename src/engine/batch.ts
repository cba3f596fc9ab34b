import { type Dict, toValue } from "../base/value.ts";
import type { Block, Common, Handler, Meta, Node, Task } from "../playbook/model.ts";
import { withFacts } from "./facts.ts";
import type { Finished } from "./finish.ts";
import { flushHandlers } from "./handlers.ts";
import { runInclude } from "./include.ts";
import { firstFalse, flagOf, nameOf } from "./keywords.ts";
import type { PlayRun } from "./play.ts";
import { Stopped } from "./run.ts";
import { Standing } from "./standing.ts";
import { forAll, runStep } from "./step.ts";
import { isSelected } from "./tags.ts";
import { troubleOf } from "./trouble.ts";
import { Variables } from "./variables.ts";

/** Where in the play's nesting a node runs. */
export interface Frame {
  /** Makes step ids unique where the same nodes run more than once. */
  prefix: string;
  /** The variables of the loops over includes, by host. */
  locals?: ReadonlyMap<string, Dict>;
  rescuable?: boolean;
  handler?: boolean;
}

/** Walks a play's nodes for one batch of hosts, a task at a time. Each method gives the hosts that go on. */
export class Batch {
  readonly handlers: Handler[];
  /** Why no further task may start on any host. */
  fatal?: string;
  private readonly standings: Map<string, Standing>;

  constructor(
    readonly owner: PlayRun,
    readonly hosts: string[],
  ) {
    this.handlers = [...owner.play.handlers];
    this.standings = new Map(hosts.map((host) => [host, new Standing()]));
  }

  standing(host: string): Standing {
    return this.standings.get(host) ?? new Standing();
  }

  scope(node: Common, host: string, frame: Frame): Variables {
    const { stage, play, hosts } = this.owner;
    const setting = {
      play,
      node,
      allHosts: hosts,
      playHosts: () => hosts.filter((one) => !stage.run.state.left.has(one) && !this.standing(one).lost),
      batchHosts: () => this.hosts.filter((one) => !this.standing(one).lost),
    };
    return new Variables(stage.run, stage.site, host, setting, frame.locals?.get(host));
  }

  async nodes(nodes: readonly Node[], entering: string[], frame: Frame): Promise<string[]> {
    const { stage, observing } = this.owner;
    let hosts = entering;
    for (const node of nodes) {
      hosts = hosts.filter((host) => !this.standing(host).out);
      if (hosts.length === 0 || stage.run.stopped) break;
      if (node.kind === "block") hosts = await this.block(node, hosts, frame);
      else if (
        !observing &&
        !frame.handler &&
        !isSelected(node.tags, stage.site.options) &&
        !isImplicit(node)
      )
        continue;
      else if (node.kind === "task") hosts = await this.task(node, hosts, frame);
      else if (node.kind === "meta") hosts = await this.meta(node, hosts, frame);
      else hosts = await runInclude(this, node, hosts, frame);
    }
    return hosts.filter((host) => !this.standing(host).out);
  }

  /** Evaluates something of a node that is no task. Trouble with it is reported as a task's would be. */
  async evaluate<T>(
    node: Common & { kind: string },
    hosts: string[],
    frame: Frame,
    work: (scope: Variables) => T,
  ) {
    const { run } = this.owner.stage;
    const values = new Map<string, T>();
    const troubles = new Map<string, ReturnType<typeof troubleOf>>();
    for (const host of hosts) {
      const scope = this.scope(node, host, frame);
      try {
        values.set(host, await withFacts(scope, {}, () => work(scope)));
        if (scope.reads.provisional)
          run.notice(`"${node.name}" depends on ${scope.reads.provisional}; this is how it stands now.`, [
            host,
          ]);
      } catch (error) {
        if (!(error instanceof Stopped)) troubles.set(host, troubleOf(run, error));
      }
    }
    const [play, step] = [this.owner.play.id, frame.prefix + node.id];
    if (troubles.size > 0) {
      run.emit({
        type: "task-started",
        play,
        step,
        name: node.name,
        module: node.kind,
        handler: false,
        hosts: [...troubles.keys()],
      });
    }
    for (const [host, { kind, message, advice }] of troubles) {
      const status = kind === "in-doubt" ? "failed" : kind;
      run.emit({ type: "task-finished", play, step, host, status, message, advice });
      if (status === "unknown") this.owner.stage.forecast?.addUnknown(host, { task: node.name, step });
      else
        this.fail(
          host,
          step,
          node.name,
          { status, inDoubt: false, result: toValue({ failed: true, msg: message }) as Dict },
          frame,
        );
    }
    const going = hosts.filter((host) => values.has(host) || troubles.get(host)?.kind === "unknown");
    return { values, going: this.withinLimits(going, hosts, frame, false) };
  }

  private async block({ block, rescue, always }: Block, hosts: string[], frame: Frame): Promise<string[]> {
    const earlier = new Map(
      rescue.length > 0 ? hosts.map((host) => [host, this.standing(host).failures.length]) : [],
    );
    const passed = new Set(
      await this.nodes(block, hosts, { ...frame, rescuable: frame.rescuable || rescue.length > 0 }),
    );
    if (rescue.length > 0) {
      const failed = hosts.filter((host) => !passed.has(host));
      for (const host of await this.nodes(rescue, failed, frame)) {
        if (this.owner.stage.run.stopped) break;
        this.standing(host).recover(earlier.get(host) ?? 0);
        passed.add(host);
      }
    }
    const tidied = always.length > 0 ? await this.nodes(always, hosts, frame) : hosts;
    return tidied.filter((host) => passed.has(host));
  }

  private async task(task: Task, hosts: string[], frame: Frame): Promise<string[]> {
    const { stage, play, observing } = this.owner;
    const id = frame.prefix + task.id;
    const scopeOf = (host: string) => this.scope(task, host, frame);
    const step = { stage, task, play: play.id, id, handler: frame.handler === true, observing, scopeOf };
    const outcomes = await runStep(step, hosts);
    const name = () => nameOf(task.name, scopeOf(hosts[0] ?? ""));
    for (;;) {
      const failed = hosts.filter(
        (host) => isFailure(outcomes.get(host)) && outcomes.get(host)?.status === "failed",
      );
      const asked = frame.rescuable
        ? []
        : failed.filter((host) => !outcomes.get(host)?.inDoubt && !this.standing(host).failing);
      if (asked.length === 0 || !(await this.owner.askToRetry(this, name(), id, asked))) break;
      for (const host of asked) outcomes.delete(host);
      for (const [host, finished] of await runStep(step, asked)) outcomes.set(host, finished);
    }

    for (const [host, finished] of outcomes) {
      const standing = this.standing(host);
      if (isFailure(finished)) this.fail(host, id, name(), finished, frame);
      else if (standing.failing) standing.cleanUp.push(id);
      for (const topic of finished.notify) {
        if (finished.status === "changed") standing.notified.set(topic, undefined);
        else if (!standing.notified.has(topic)) standing.notified.set(topic, name());
      }
    }
    const going = hosts.filter((host) => outcomes.has(host) && !isFailure(outcomes.get(host)));
    if (going.length === hosts.length || stage.run.stopped) return going;
    const fatal = forAll(() => flagOf("any_errors_fatal", task.anyErrorsFatal, scopeOf(hosts[0] ?? "")));
    return this.withinLimits(going, hosts, frame, fatal);
  }

  private fail(
    host: string,
    step: string,
    task: string,
    how: Pick<Finished, "status" | "inDoubt" | "result">,
    frame: Frame,
  ): void {
    const standing = this.standing(host);
    standing.failures.push({ step, task, rescuable: frame.rescuable === true });
    if (how.inDoubt) standing.out = "in-doubt";
    else if (how.status === "unreachable") standing.out = "unreachable";
    else if (frame.rescuable) {
      const { facts } = this.owner.stage.site.memory(host);
      facts
        .set("ansible_failed_task", toValue({ name: task }))
        .set("ansible_failed_result", how.result ?? new Map());
    }
  }

  /** If the hosts that were just lost are too many, the others fail with them. */
  private withinLimits(going: string[], hosts: string[], frame: Frame, fatalHere?: boolean): string[] {
    if (going.length === hosts.length) return going;
    const lost = this.hosts.filter((host) => this.standing(host).lost).length;
    const anyIsFatal = fatalHere ?? this.owner.anyErrorsFatal;
    const reason = anyIsFatal ? "any_errors_fatal is set" : this.owner.tooMany(lost, this.hosts.length);
    if (reason === undefined) return going;
    if (!frame.rescuable || lost > 0) this.fatal ??= reason;
    for (const host of going) this.standing(host).halted = true;
    return [];
  }

  private async meta(meta: Meta, hosts: string[], frame: Frame): Promise<string[]> {
    const { values, going } = await this.evaluate(
      meta,
      hosts,
      frame,
      (scope) => firstFalse(meta.when, scope) === undefined,
    );
    const chosen = going.filter((host) => values.get(host));
    if (meta.action === "flush_handlers") {
      const flushed = new Set(
        await flushHandlers(this, chosen, { ...frame, prefix: `${frame.prefix}${meta.id}/` }),
      );
      return going.filter((host) => flushed.has(host) || (!values.get(host) && !this.fatal));
    }
    const endsPlay = meta.action === "end_play" && values.get(going[0] ?? "");
    if (endsPlay) this.owner.ended = true;
    for (const host of endsPlay ? this.hosts : meta.action === "end_host" ? chosen : [])
      this.standing(host).out ??= "ended";
    return going;
  }
}

function isImplicit(node: Node): boolean {
  return node.kind === "meta" && node.implicit;
}

function isFailure(finished?: Finished): boolean {
  return (finished?.status === "failed" || finished?.status === "unreachable") && !finished.ignored;
}
