import { TaskFailure } from "../../base/errors/task-failure.ts";
import { CUT } from "../../base/text/cut.ts";
import type { Dict } from "../../base/values/value.ts";
import { type Change, kindOf, type Proposal } from "../../changes/change.ts";
import { folderOf, newJobId } from "../../changes/command/job.ts";
import type { Output } from "../../host/reader.ts";
import { HostUser } from "../../host/user.ts";
import type { Route } from "../../journal/events.ts";
import { recordsOf } from "../../journal/state.ts";
import { readArguments } from "../../modules/arguments.ts";
import type { ArgsOf, Fields } from "../../modules/fields.ts";
import type { Context, Plan, Result, Span, TaskTerms } from "../../modules/module.ts";
import type { Task } from "../../playbook/model.ts";
import { ON_FIRST_MACHINE } from "../../playbook/sources.ts";
import { isReadOnly } from "../../playbook/walk.ts";
import { toText } from "../../template/index.ts";
import { CONTROLLER } from "../connection-pool.ts";
import type { ItemKeywords } from "../keywords/task.ts";
import { Lost } from "../resume/lost.ts";
import { neededTexts, unmaskChange } from "../secrecy/masking.ts";
import { withFacts } from "../variables/facts.ts";
import { checkAdditions } from "../variables/remember.ts";
import type { Variables } from "../variables/variables.ts";
import { contextOf, type Surroundings, saveFilesRead, watchOf } from "./module-context.ts";
import { resultOf } from "./results.ts";
import { recordOf, type TaskOnHost } from "./task-on-host.ts";

export interface CallResult {
  /** What `register` stores. */
  readonly result: Dict;
  readonly plan?: Plan;
  /** That of its last command. */
  readonly output?: Output;
  /** The changes that it would make, and has not. */
  readonly planned?: readonly Change[];
  /** Its command was listed and not run, so the rest of its result is unknown. */
  readonly unrun?: boolean;
}

export interface Target {
  readonly route: Route;
  readonly user: HostUser;
}

export const skipped = (reason: string): CallResult => ({
  result: resultOf({ skipped: true, skip_reason: reason }),
});

/** One call of a module, for one loop item and attempt. An executor puts these steps together. */
export class ModuleCall {
  readonly task: Task;
  readonly host: Target;
  readonly args: ArgsOf<Fields>;
  private span?: Span;

  /** Throws `TaskFailure` if the module refuses the arguments. */
  constructor(
    readonly on: TaskOnHost,
    readonly scope: Variables,
    readonly keywords: ItemKeywords,
    /** The item and the attempt, as in `0.1`. The journal calls it the turn. */
    readonly id: string,
  ) {
    this.task = on.step.task;
    const { args, problems } = readArguments(this.task.module, keywords.args);
    if (problems.length > 0) throw new TaskFailure(problems.map(({ message }) => message).join("; "));
    this.args = args;
    this.host = { route: keywords.destination.route, user: on.run.connections.user(keywords.destination) };
  }

  get controller(): Target {
    const { site, connections } = this.on.run;
    const route = site.reroute(CONTROLLER, false);
    return { route, user: connections.user({ route }) };
  }

  /** Where the plan's changes are made. */
  targetOf(plan: Plan): Target {
    return plan.onController ? this.controller : this.host;
  }

  /** Whether it runs a command that its author declares read-only, outside check mode. */
  get isReadOnlyCommand(): boolean {
    return this.task.effect === "runs" && isReadOnly(this.task) && !this.keywords.checkMode;
  }

  /** Has the module look at the host and plan. Nothing is changed. */
  async plan(surroundings: Surroundings): Promise<Plan> {
    const { on, scope, args, task } = this;
    const plan = await withFacts(on.run, scope, async () => {
      const context = {
        ...contextOf(on, scope, surroundings, this.host.user),
        recorded: this.recorded(),
        task: this.terms(),
      };
      return task.module.plan(args, await task.module.inspect(args, context));
    }).then((planned) => this.asJob(planned));
    checkAdditions(on.run.site, plan.facts);
    saveFilesRead(on);
    if (plan.secret) on.secrecy.noteSecretResult();
    if (plan.credentials) on.secrecy.noteCredentials(plan.credentials);
    return plan;
  }

  /** Pairs each planned change with what will be shown and recorded of it. */
  async propose(plan: Plan): Promise<Proposal[]> {
    const { on, task, keywords } = this;
    const { user } = this.targetOf(plan);
    const proposals = await Promise.all(
      (plan.changes ?? []).map((planned, index) =>
        kindOf(planned).describe(planned, {
          user,
          controller: this.controller.user,
          userWithoutSecrets: () => this.withoutSecrets(user),
          hiddenAs: on.secrecy.placeholder(index),
          showsDiff: keywords.diff,
          holdsSecret: (text) => on.secrecy.holdsSecret(text),
          mask: (text) => on.run.secrets.mask(text),
          undo: keywords.undo,
          undoIfSucceeded: task.undoIf === "succeeded",
          irreversible: task.irreversible,
          repeatable: task.repeatable,
        }),
      ),
    );
    on.secrecy.hideIn(() => proposals.flatMap(({ change }) => neededTexts(change)));
    return proposals;
  }

  readsOf({ changes = [] }: Plan) {
    return changes.flatMap((planned) => kindOf(planned).asRead?.(planned) ?? []);
  }

  /** Runs the plan's commands as reads: with no prompt, receipt or undo. */
  async read(plan: Plan): Promise<CallResult> {
    const outputs: Output[] = [];
    for (const command of this.readsOf(plan))
      outputs.push(await this.timed(() => this.host.user.run(command)));
    return { plan, ...this.conclude(plan.result, outputs.length > 0, outputs) };
  }

  /** Counts `work` into the time that the call's commands took. */
  async timed<T>(work: () => Promise<T>): Promise<T> {
    const { clock } = this.on.run.setup;
    const began = this.span?.began ?? clock.now();
    const done = await work();
    this.span = { began, ended: clock.now() };
    return done;
  }

  /** The result if the changes were made, for a call that makes none. */
  predict(plan: Plan, proposals: Proposal[]): CallResult {
    const runs = this.task.effect === "runs" && proposals.length > 0;
    if (runs && isReadOnly(this.task)) return { plan, result: resultOf(plan.result), unrun: true };
    const planned = proposals.map(({ change }) => change);
    return { plan, result: resultOf({ changed: planned.length > 0 }, plan.result), planned, unrun: runs };
  }

  /** As Ansible's `check_mode: true`: changes are listed, and a command is skipped. */
  check(plan: Plan, proposals: Proposal[]): CallResult {
    const runs = this.task.effect === "runs" && proposals.length > 0;
    if (!runs) return this.predict(plan, proposals);
    if (!plan.checked?.changed)
      return { result: resultOf(plan.checked ?? {}, skipped("a command is not run in check mode").result) };
    return { plan, result: resultOf(plan.checked), planned: proposals.map(({ change }) => change) };
  }

  /** The module reads its commands' outputs. By default, the last exit code decides. */
  conclude(planned: Result | Dict, changed: boolean, outputs: Output[]): CallResult {
    const output = outputs.at(-1);
    const isStarted = this.keywords.job?.inBackground && output?.code === 0;
    if (!output || isStarted) return { result: resultOf({ changed }, planned) };
    const plan = this.task.module.resultOf?.(output);
    if (plan) return { plan, result: resultOf(plan.result) };
    const stream = output.stderr.length > 0 ? "stderr" : "stdout";
    const said = `${output[stream]}${output.cut?.includes(stream) ? CUT : ""}`.trim();
    const byCode = output.code === 0 ? {} : { failed: true, msg: said || `it exited with ${output.code}` };
    return {
      result: resultOf(
        { changed },
        planned,
        this.task.module.conclude?.(this.args, outputs, this.span) ?? byCode,
      ),
      output,
    };
  }

  /** Has the module wait for the effect of the changes that `user` made, from `began` on. */
  async finish(made: CallResult, user: HostUser, began: string): Promise<CallResult> {
    const fields = await this.task.module.finish?.(
      this.args,
      watchOf(this.on, user),
      Date.parse(began) / 1000,
      made.result,
    );
    return fields ? { ...made, result: resultOf(made.result, fields) } : made;
  }

  private terms(): TaskTerms {
    const { on, scope, task, host, keywords } = this;
    return {
      user: host.user,
      checkMode: keywords.checkMode ?? (on.step.readOnly ? false : undefined),
      asks: on.barrier.asks,
      onlyReads: isReadOnly(task),
      decidesChanged: task.changedWhen !== undefined,
      interpreter: () =>
        toText(scope.of(host.route.name).find("ansible_python_interpreter") ?? "") || undefined,
      lacking: (what) => scope.cannotResume(new Lost(what), ON_FIRST_MACHINE),
    };
  }

  private async asJob(plan: Plan): Promise<Plan> {
    const { job, ignoreErrors: mayFail } = this.keywords;
    if (!job?.inBackground) return plan;
    const { changes = [] } = plan;
    const id = newJobId(this.on.run.id, changes.length > 0);
    const folder = folderOf(await this.host.user.store(), id) ?? "";
    const options = {
      id,
      folder,
      mayFail,
      seconds: job.seconds,
      undoIfSucceeded: this.task.undoIf === "succeeded",
    };
    return {
      result: { ansible_job_id: id, results_file: folder, started: true, finished: false },
      changes: changes.map((planned) => kindOf(planned).asJob?.(planned, options) ?? planned),
    };
  }

  private recorded(): Context["recorded"] {
    const { state, secrets } = this.on.run;
    const intents = recordOf(this.on)?.intents.get(this.id) ?? [];
    return recordsOf(state, intents).map(({ change, outcome }) => ({
      change: unmaskChange(change, secrets),
      isMade: outcome === "done",
    }));
  }

  /** Of a hidden task's environment, only what the playbook spells out is known to be no secret. */
  private withoutSecrets({ host, options }: HostUser): HostUser {
    const { secrecy } = this.on;
    const isLiteral = (name: string, value: string) =>
      this.task.environment.some((layer) => layer instanceof Map && layer.get(name) === value);
    const open = [...(options.environment ?? [])].filter(
      ([name, value]) => (!secrecy.hidden || isLiteral(name, value)) && !secrecy.holdsSecret(value),
    );
    return new HostUser(host, { ...options, environment: new Map(open) });
  }
}
