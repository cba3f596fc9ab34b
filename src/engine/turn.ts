import { TaskFailure } from "../base/task-failure.ts";
import { type Dict, Unread, Unreadable } from "../base/value.ts";
import type { Account } from "../host/account.ts";
import { readSetting } from "../host/apply.ts";
import { OverlaidHost } from "../host/overlay.ts";
import type { Output } from "../host/reader.ts";
import type { Route } from "../journal/events.ts";
import type { ArgsOf, Fields } from "../modules/fields.ts";
import type { Plan, Result } from "../modules/module.ts";
import { isReadOnly } from "../playbook/walk.ts";
import { CONTROLLER } from "./fleet.ts";
import type { Job } from "./job.ts";
import { flagOf } from "./keywords.ts";
import { Ledger, type Proposal } from "./ledger.ts";
import { unpackDict } from "./masking.ts";
import { argumentsOf, contextOf } from "./module-call.ts";
import { propose } from "./proposals.ts";
import { ofOutputs, outputsOf, resultOf } from "./results.ts";
import { reach } from "./route.ts";
import type { Variables } from "./variables.ts";

export interface TurnResult {
  result: Dict;
  plan?: Plan;
  /** A dry run has listed its command, so the rest of its result is unknown. */
  unrun?: boolean;
}

/** Hosts that delegate an edit to one file each find it changed by the others. */
const MOST_PLANS = 1000;

function skipped(reason: string): TurnResult {
  return { result: resultOf({ skipped: true, skip_reason: reason }) };
}

/** One call of a module, for one loop item and attempt: inspect, plan, confirm, record, apply. */
export class Turn {
  private readonly args: ArgsOf<Fields>;
  private readonly route: Route;
  private readonly account: Account;
  private readonly ledger: Ledger;

  constructor(
    private readonly job: Job,
    private readonly scope: Variables,
    turn: string,
  ) {
    this.args = argumentsOf(job.task, scope);
    ({ route: this.route, account: this.account } = reach(job.task, scope));
    this.ledger = new Ledger(job, turn);
  }

  async take(): Promise<TurnResult> {
    const { job, ledger } = this;
    const earlier = await ledger.catchUp((route) => this.accountFor(route.name !== this.route.name));
    if (earlier) return { result: this.concluded(unpackDict(earlier.result, job.stage.run.secrets)) };
    const asksFirst = job.stage.step && isReadOnly(job.task);
    if (asksFirst && !(await this.confirm([], false))) return skipped("the operator skipped it");

    for (let plans = 0; plans < MOST_PLANS; plans++) {
      job.stage.run.goOn();
      const plan = await this.plan();
      const route = plan.onController ? CONTROLLER : this.route;
      const account = this.accountFor(plan.onController);
      if (plan.changes?.length && this.onlyReads()) return { plan, result: await this.read(plan) };

      const proposed = await propose(job, this.scope, account, plan.changes ?? []);
      const proposals = proposed.filter((one) => ledger.lacks(one));
      if (this.onlyPlans()) return this.predict(plan, route, proposals);
      const asks = job.cohort.asks && (proposals.length > 0 || (job.stage.step && !asksFirst));
      if (asks && !(await this.confirm(proposals, plans > 0))) return skipped("the operator skipped it");
      if (asks && !(await settingsStand(account, proposals))) continue;
      if ((await ledger.make(route, account, proposals, plan.result)) === "ended") {
        return { plan, result: this.concluded(plan.result) };
      }
    }
    throw new TaskFailure("the host changed each time between planning and applying");
  }

  private accountFor(onController = false): Account {
    return onController ? this.job.stage.run.fleet.account(CONTROLLER) : this.account;
  }

  private async plan(): Promise<Plan> {
    const { job, scope, args } = this;
    const { module } = job.task;
    const { forecast } = job.stage;
    const reader = (account: Account, name: string) =>
      forecast ? new OverlaidHost(account, forecast.overlay(name)) : account;
    const host = reader(this.account, this.route.name);
    const controller = reader(this.accountFor(true), CONTROLLER.name);
    try {
      const context = contextOf(job, scope, { host, controller }, this.account.terms.seconds);
      const facts = await module.inspect(args, context);
      const plan = module.plan(args, facts);
      job.hidden ||= plan.secret === true;
      return plan;
    } finally {
      job.hidden ||= scope.reads.hidden !== undefined;
      if (host instanceof OverlaidHost && job.task.effect !== "none") this.weigh(host.commands);
    }
  }

  /** In a dry run: notes which planned change the task could not see, and gives up if it plainly reads one. */
  private weigh(commands: string[]): void {
    const { job, route } = this;
    const { forecast } = job.stage;
    job.dependsOn ??=
      commands.length > 0 ? forecast?.lastChange(job.step) : forecast?.lastUnknown(route.name, job.step);
    const named =
      isReadOnly(job.task) || this.onlyReads() ? forecast?.changeNamedIn(route.name, commands) : undefined;
    if (named) throw new Unread(new Unreadable("unknown", named));
  }

  private checkMode(): boolean | undefined {
    return flagOf("check_mode", this.job.task.checkMode, this.scope);
  }

  private onlyPlans(): boolean {
    return this.job.stage.forecast !== undefined || this.job.recalling || this.checkMode() === true;
  }

  /** Whether the author's command is run as a read: with no prompt, receipt or undo. */
  private onlyReads(): boolean {
    const { task, observing, stage } = this.job;
    if (task.effect !== "runs" || this.checkMode() === true) return false;
    if (!stage.forecast || observing) return isReadOnly(task);
    return this.checkMode() === false && task.undo === undefined && !task.irreversible;
  }

  private async read({ changes = [], result }: Plan): Promise<Dict> {
    const commands = changes.filter((change) => change.kind === "command");
    if (this.job.stage.forecast) this.weigh(commands.map(({ script }) => script.text));
    const outputs: Output[] = [];
    for (const command of commands) outputs.push(await this.account.run(command));
    return resultOf({ changed: outputs.length > 0 }, result, ofOutputs(this.job, this.args, outputs));
  }

  private predict(plan: Plan, route: Route, proposals: Proposal[]): TurnResult {
    const { job } = this;
    const { forecast } = job.stage;
    const runs = job.task.effect === "runs" && proposals.length > 0;
    if (runs && (!forecast || this.checkMode())) return skipped("a command is not run in check mode");
    if (runs && isReadOnly(job.task)) return { plan, result: resultOf(plan.result), unrun: true };
    for (const { planned, change } of proposals) {
      job.planned.push(change);
      if (!this.checkMode()) forecast?.add(route.name, { task: job.name, step: job.step }, planned, change);
    }
    return { plan, result: resultOf({ changed: proposals.length > 0 }, plan.result), unrun: runs };
  }

  private async confirm(proposals: Proposal[], again: boolean): Promise<boolean> {
    const { cohort, host, confirmed, recalling } = this.job;
    const changes = proposals.map(({ change }) => change);
    const key = JSON.stringify(changes);
    if (recalling || confirmed.has(key)) return true;
    const yes = await cohort.confirm(host, changes, again);
    if (yes) confirmed.add(key);
    return yes;
  }

  private concluded(planned: Result | Dict): Dict {
    const { job, args, ledger } = this;
    const outputs = outputsOf(ledger, this.account.seconds);
    return resultOf({ changed: ledger.made.length > 0 }, planned, ofOutputs(job, args, outputs));
  }
}

/** A prompt may have been open for long. A path is checked as it is changed; a setting is checked here. */
async function settingsStand(account: Account, proposals: Proposal[]): Promise<boolean> {
  const first = proposals[0]?.change;
  return first?.kind !== "setting" || (await readSetting(account, first)) === first.from;
}
