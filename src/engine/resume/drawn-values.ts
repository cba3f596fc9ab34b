import { createHash } from "node:crypto";
import { isInForce, recordsOf } from "../../journal/state.ts";
import { isReadOnly, mayBeHidden } from "../../playbook/walk.ts";
import type { Varying } from "../../template/index.ts";
import { intentsOf, type TaskOnHost } from "../task/task-on-host.ts";
import { Lost } from "./lost.ts";

/** The time and the random seeds that one step has on one host. A step that was cut short goes on with the same. */
export class DrawnValues {
  private readonly known = new Map<string, string>();
  private readonly seen = new Set<string>();

  constructor(private readonly on: Pick<TaskOnHost, "run" | "step" | "host" | "scope">) {}

  get({ kind, source, isCondition, make }: Varying, round: string): string {
    const { step } = this.on;
    const named = [step.id, kind, isCondition, source, round];
    const key = createHash("sha256").update(JSON.stringify(named)).digest("hex").slice(0, 16);
    const known = this.known.get(key);
    if (known !== undefined) return known;
    const isFirst = !this.seen.has(key);
    this.seen.add(key);
    const earlier = isFirst ? this.recall(key) : undefined;
    const value = earlier ?? make();
    if (isFirst && earlier === undefined) this.record(key, value, kind);
    if (!isCondition) this.known.set(key, value);
    return value;
  }

  /** What an earlier process drew, if it went on to make a change that still stands. */
  private recall(key: string): string | undefined {
    const { run, step, host, scope } = this.on;
    const drawn = run.state.drawn.get(`${host} ${key}`);
    if (!drawn) return undefined;
    const intents = intentsOf(this.on).filter((intent) => run.inherits(intent));
    if (!recordsOf(run.state, intents).some((one) => one.id > drawn.changesBefore && isInForce(one)))
      return undefined;
    const value = drawn.value ?? run.withheld.get(drawn.storedAs);
    if (value instanceof Error) throw value;
    if (typeof value === "string") return value;
    throw scope.cannotResume(
      new Lost(`the random value that "${step.name}" was begun with on ${host} is not stored`),
    );
  }

  /** A task that changes nothing needs no record: either its result is on record, or nothing rests on it. */
  private record(key: string, value: string, kind: Varying["kind"]): void {
    const { run, step, host, scope } = this.on;
    if (isReadOnly(step.task) || scope.reads.optional) return;
    const isSecret = kind === "password" || (kind === "random" && mayBeHidden(step.task));
    const kept = isSecret ? { storedAs: run.withheld.hold(host, value) } : { value };
    run.emit({ type: "drawn", step: step.id, host, draw: key, ...kept });
  }
}
