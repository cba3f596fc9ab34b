import { sh } from "../base/shell.ts";
import type { Dict, Value } from "../base/values/value.ts";
import { type Proposal, traitsOf } from "../changes/change.ts";
import type { Executor } from "../engine/executor.ts";
import { Stopped } from "../engine/operation.ts";
import type { Run } from "../engine/run.ts";
import { renewGuards } from "../engine/task/guards.ts";
import type { CallResult, ModuleCall } from "../engine/task/module-call.ts";
import type { TaskOutcome } from "../engine/task/outcome.ts";
import { resultOf, says } from "../engine/task/results.ts";
import type { TaskOnHost } from "../engine/task/task-on-host.ts";
import { isSpared } from "../engine/undo/failed-commands.ts";
import type { Output } from "../host/reader.ts";
import type { UndoResult } from "../journal/events.ts";
import type { ChangeRecord } from "../journal/state.ts";
import { commandResult } from "../modules/commands/result.ts";
import type { Plan } from "../modules/module.ts";
import type { Include, Included, Meta, Task } from "../playbook/model.ts";
import { isReadOnly } from "../playbook/walk.ts";
import { textsIn, toText } from "../template/index.ts";
import { Unreachable } from "../transport/transport.ts";
import type { Answers, Request } from "./answers.ts";
import { type MissingAnswers, runsCommand } from "./missing.ts";
import type { Reply } from "./model.ts";
import { type Call, type Details, keyOf } from "./trace.ts";

/** What the commands of one scenario share. */
export interface Notes {
  answers: Answers;
  /** A person is taken to answer a question before each change. */
  prompts: boolean;
  /** The tasks that have failed, also as guards that were run again. No event tells of those. */
  refused: Set<Task>;
  missing: MissingAnswers;
  /** By step and host. */
  details: Map<string, Details>;
  /** By change. */
  undoLines: Map<number, Call>;
  undoOutcomes: Map<number, Reply["undo"]>;
  /** Each `meta` and include that has taken effect, and what the includes have loaded. */
  reached: Set<Meta | Include>;
  included: Set<Included>;
}

function commandOf({ task, keywords: { args } }: ModuleCall): string | undefined {
  if (!runsCommand(task)) return undefined;
  const argv = args.get("argv");
  return Array.isArray(argv) ? sh`${argv.map(toText)}`.text : toText(args.get("cmd") ?? "").trim();
}

/** A scenario's own secret inputs are made up. What Vault or a `no_log` task holds is real. */
const holdsSecret = ({ secrecy }: TaskOnHost, value: Value) =>
  secrecy.hidden || textsIn(value).some((text) => secrecy.holdsSecret(text));

function outputOf(given: Dict): Output {
  const stream = (name: string) => Buffer.from(toText(given.get(name) ?? ""));
  return { code: Number(given.get("rc") ?? 0), stdout: stream("stdout"), stderr: stream("stderr"), cut: [] };
}

/** A result that its module would fail with is a failure, though the scenario does not say `failed`. */
function judged({ task, args }: ModuleCall, given: Dict): Dict {
  if (says(given, "skipped")) return given;
  const code = toText(given.get("rc") ?? 0);
  // As in Ansible, an exit code decides for any module that does not itself say whether it failed.
  const byCode = code !== "0" && !given.has("failed") ? `it exited with ${code}` : undefined;
  const msg = task.module.failureIn?.(args, given) ?? byCode;
  return msg === undefined ? given : new Map([["msg", msg], ...given]).set("failed", true);
}

/** A command's result is made of its output by its own module, as in a real run. */
function resultFor(call: ModuleCall, given: Dict): CallResult {
  const { task, keywords } = call;
  if (!runsCommand(task)) {
    const result = judged(call, given);
    const changed = task.effect !== "reads" && task.effect !== "none" && !says(result, "failed");
    return { result: resultOf({ changed: changed && !says(result, "skipped") }, result) };
  }
  if (keywords.job?.inBackground) {
    const job = { ansible_job_id: "scenario", results_file: "scenario", started: true, finished: false };
    return { result: resultOf({ changed: true, ...job }, given) };
  }
  const output = outputOf(given);
  const others = new Map([...given].filter(([name]) => !["rc", "stdout", "stderr"].includes(`${name}`)));
  const own = { cmd: keywords.args.get("cmd") ?? keywords.args.get("argv") };
  const { result } =
    task.effect === "reads"
      ? { result: resultOf(own, commandResult(output)) }
      : call.conclude(own, true, [output]);
  return { result: resultOf(result, others), output };
}

/** Facts in a result are named with `ansible_` before them, or without. */
function planOf(result: Dict): Plan {
  const facts = result.get("ansible_facts");
  if (!(facts instanceof Map)) return { result: {} };
  const bare = [...facts].map(([name, value]): [string, Value] => [
    `${name}`.replace(/^ansible_/, ""),
    value,
  ]);
  return { result: {}, facts: new Map([["ansible_facts", new Map(bare)]]) };
}

/** Takes what hosts would say from a scenario, and only records what would be done to them. */
export class ScenarioExecutor implements Executor {
  private readonly begun = new WeakMap<TaskOnHost, Details>();
  /** The step that has no answer. */
  private stuckAt?: string;

  constructor(
    private readonly run: Run,
    private readonly notes: Notes,
  ) {}

  async lock(): Promise<void> {}

  async call(call: ModuleCall): Promise<CallResult> {
    const { task, keywords, on } = call;
    // The step's other hosts still say what they lack.
    if (this.notes.missing.any && this.stuckAt !== on.step.id) this.run.stop();
    this.run.throwIfStopped();
    const request = this.requestOf(call);
    const command = commandOf(call);
    const isSecret = holdsSecret(on, keywords.args);
    this.detailsOf(on).calls.push({ index: request.index, args: keywords.args, command, isSecret });
    if (task.effect === "runs" && (keywords.checkMode || (this.isDryRun && !isReadOnly(task))))
      return { result: resultOf({ skipped: true, skip_reason: "a command is not run in check mode" }) };
    // Of the modules that need no host, only one that asks a person can be given an answer.
    const needsHost = task.effect !== "none";
    const reply = needsHost || task.module.name === "pause" ? this.notes.answers.reply(request) : undefined;
    if (reply) return this.answer(call, reply, command);
    if (!needsHost) return this.callModule(call);
    this.notes.missing.addTask(request.task, task, on.host, isSecret ? undefined : command);
    this.stuckAt = on.step.id;
    throw new Stopped();
  }

  pause(seconds: number): Promise<void> {
    return this.run.sleep(seconds);
  }

  wait(_: TaskOnHost, seconds: number): Promise<void> {
    return this.run.sleep(seconds);
  }

  async conclude(on: TaskOnHost, outcome: TaskOutcome): Promise<TaskOutcome> {
    this.detailsOf(on);
    return outcome;
  }

  noteReached(node: Meta | Include, included?: Included): void {
    this.notes.reached.add(node);
    if (included) this.notes.included.add(included);
  }

  async undo(record: ChangeRecord): Promise<UndoResult> {
    if (isSpared(record)) return { outcome: "unchanged" };
    if (!traitsOf(record.change).reversible) return { outcome: "irreversible" };
    return { outcome: this.notes.undoOutcomes.get(record.id) ?? "restored" };
  }

  private get isDryRun(): boolean {
    return this.run.site.purpose === "dry-run";
  }

  private detailsOf(on: TaskOnHost): Details {
    const details = this.begun.get(on) ?? { node: on.step.task, calls: [], throttle: on.step.throttle };
    this.begun.set(on, details);
    this.notes.details.set(keyOf(on.step.id, on.host), details);
    return details;
  }

  private requestOf({ on, task, host, id, scope }: ModuleCall): Request {
    const { name, play, id: step } = on.step;
    return {
      ...{ task: name, play: this.run.state.plays.get(play)?.name ?? "", step },
      ...{ host: on.host, target: host.route.name, index: Number.parseInt(id, 10) },
      item: scope.locals.get(task.loop?.variable ?? `${scope.locals.get("ansible_loop_var")}`),
      hasLoop: task.loop !== undefined,
    };
  }

  private async callModule(call: ModuleCall): Promise<CallResult> {
    const { host, controller } = call;
    const wait = (seconds: number) => this.run.sleep(seconds);
    const plan = await call.plan({ host: host.user, controller: controller.user, dryRun: false, wait });
    if (plan.result.failed) this.notes.refused.add(call.task);
    return { plan, ...call.conclude(plan.result, false, []) };
  }

  private async answer(call: ModuleCall, reply: Reply, command?: string): Promise<CallResult> {
    if (reply.unreachable) throw new Unreachable("the scenario has it down");
    const answered = resultFor(call, reply.result);
    const { result } = answered;
    if (says(result, "changed") && !isReadOnly(call.task) && !call.keywords.checkMode && !this.isDryRun) {
      if (this.notes.prompts) this.run.questionsAsked++;
      await renewGuards(this, call.on);
      await this.recordChange(call, reply, command, says(result, "failed"));
    }
    return { ...answered, plan: planOf(result) };
  }

  /** Whatever a module would have planned stands in the journal as one command. */
  private async propose(call: ModuleCall, { undo }: Reply, command?: string): Promise<Proposal[]> {
    const { module, effect } = call.task;
    const subject = command ?? `${module.name} ${toText(call.keywords.args)}`;
    const script = sh`: ${subject}`;
    const hasOwnUndo = effect === "changes" && !module.irreversible && undo !== "irreversible";
    const own = module.reloads?.(call.keywords.args) ? "reload" : script;
    return call.propose({
      result: {},
      changes: [{ kind: "command", subject, script, undo: hasOwnUndo ? own : undefined }],
    });
  }

  private async recordChange(call: ModuleCall, reply: Reply, command: string | undefined, failed: boolean) {
    const { run, notes } = this;
    const { step, host, secrecy } = call.on;
    const { route } = call.host;
    const changes = (await this.propose(call, reply, command)).map(({ change }) => ({
      id: run.newChangeId(),
      change,
    }));
    const where = {
      play: step.play,
      step: step.id,
      turn: call.id,
      task: step.name,
      host,
      route,
      boot: route.name,
    };
    const shared = (step.runOnce && route.name !== host) || undefined;
    run.emit(secrecy.intent({ type: "intent", ...where, changes, shared }));
    const undo = call.task.irreversible ? undefined : call.keywords.undo();
    const line = undo === "reload" ? command : undo?.text.trim();
    for (const { id } of changes) {
      if (line !== undefined)
        notes.undoLines.set(id, {
          index: id,
          args: new Map(),
          command: line,
          isSecret: holdsSecret(call.on, line),
        });
      notes.undoOutcomes.set(id, reply.undo);
      run.emit({ type: "applied", id, outcome: failed ? "failed" : "done" });
    }
  }
}
