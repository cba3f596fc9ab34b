import { packValue, unpackValue } from "../../base/values/packed.ts";
import type { Value } from "../../base/values/value.ts";
import type { LoopStarted } from "../../journal/events.ts";
import { isInForce, type StepRecord, stepsInside } from "../../journal/state.ts";
import { holdsTemplate } from "../../playbook/lint/templates.ts";
import type { Loop } from "../../playbook/model.ts";
import { LazyDict } from "../../template/index.ts";
import type { Run } from "../run.ts";
import { mustWithhold, unpackDict } from "../secrecy/masking.ts";
import { ResultSize } from "../task/result-size.ts";
import type { Variables } from "../variables/variables.ts";
import { Lost } from "./lost.ts";

/** Stands for an entry of `hostvars`, which is worked out only as far as it is read. */
const HOSTVARS = "$hostvars";

function mapDeep(value: Value, replace: (dict: Map<unknown, Value>) => Value | undefined): Value {
  if (Array.isArray(value)) return value.map((item) => mapDeep(item, replace));
  if (!(value instanceof Map)) return value;
  return replace(value) ?? new Map([...value].map(([key, item]) => [key, mapDeep(item, replace)]));
}

/** The list of one loop on one host. The journal knows a loop's rounds by position, so the list must not change. */
export class LoopList {
  constructor(
    private readonly run: Run,
    private readonly scope: Variables,
    private readonly step: { id: string; name: string },
    /** Whether the journal has rounds of it. */
    private readonly hasBegun: () => boolean,
    private readonly isHidden = () => scope.reads.hidden !== undefined,
  ) {}

  static ofInclude(run: Run, scope: Variables, step: { id: string; name: string }): LoopList {
    const hasBegun = ({ finished, intents }: StepRecord) => finished !== undefined || intents.size > 0;
    return new LoopList(run, scope, step, () => stepsInside(run.state, scope.host, step.id).some(hasBegun));
  }

  /** The list that the loop was begun with, or else what `evaluate` gives now. */
  items({ form, source }: Loop, evaluate: () => Value[]): Value[] {
    if (!holdsTemplate(source) && /^(?:loop|with_items|with_dict)$/.test(form)) return evaluate();
    const { run, scope, step } = this;
    const hasBegun = this.hasBegun();
    const recalled = hasBegun ? this.recall(run.state.loops.get(scope.host)?.get(step.id)) : undefined;
    if (recalled) return recalled;
    scope.reads.volatile = false;
    const items = evaluate();
    // Any other list follows from values that a resume has, or stops for.
    if (hasBegun && scope.reads.volatile && [...run.state.changes.values()].some(isInForce)) {
      throw scope.cannotResume(
        new Lost(
          `the list that "${step.name}" was begun with on ${scope.host} is not on record, and may come out differently now`,
        ),
      );
    }
    if (!scope.reads.optional) this.record(items);
    return items;
  }

  private record(items: Value[]): void {
    const { run, scope, step } = this;
    new ResultSize(run).add(items, "its list");
    const named = mapDeep(items, (dict) => {
      const host = dict instanceof LazyDict ? dict.get("inventory_hostname") : undefined;
      return host === undefined ? undefined : new Map([[HOSTVARS, host]]);
    });
    const { hidden, derived } = scope.reads;
    const list = packValue(named);
    const event = { type: "loop-started", step: step.id, host: scope.host } as const;
    run.emit(
      this.isHidden() || derived || mustWithhold(list, run.secrets)
        ? { ...event, storedAs: run.withheld.hold(scope.host, { list, hidden }, derived) }
        : { ...event, items: list },
    );
  }

  private recall(event: LoopStarted | undefined): Value[] | undefined {
    const { run, scope } = this;
    const stored = run.withheld.get(event?.storedAs);
    if (stored instanceof Error) throw stored;
    const record = stored ? unpackValue(stored) : unpackDict({ list: event?.items }, run.secrets);
    const [list, hidden] = record instanceof Map ? [record.get("list"), record.get("hidden")] : [];
    if (!Array.isArray(list)) return undefined;
    if (typeof hidden === "string") scope.noteHidden(hidden, list);
    const hostvars = (dict: Map<unknown, Value>) =>
      dict.has(HOSTVARS) ? scope.hostvars().get(String(dict.get(HOSTVARS))) : undefined;
    return list.map((item) => mapDeep(item, hostvars));
  }
}
