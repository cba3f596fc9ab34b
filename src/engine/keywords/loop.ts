import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Dict, toValue, type Value } from "../../base/values/value.ts";
import type { Loop } from "../../playbook/model.ts";
import { loopItems, loopPosition, renderDeep, toText } from "../../template/index.ts";
import type { LoopList } from "../resume/loop-list.ts";
import type { Variables } from "../variables/variables.ts";
import { flagOf, inKeyword, secondsOf } from "./values.ts";

function itemsOf({ form, source, folder }: Loop, scope: Variables): Value[] {
  if (form !== "loop" && form !== "with_items" && form !== "with_dict")
    return inKeyword(form, () => loopItems(form.slice("with_".length), source, scope, folder));
  const value = inKeyword(form, () => renderDeep(source, scope));
  if (form === "with_items") return value instanceof Map ? [...value.keys()] : [value].flat(2);
  if (form === "loop" && Array.isArray(value)) return value;
  const dicts = [value].flat();
  if (form === "with_dict" && dicts.every((dict) => dict instanceof Map)) {
    return dicts.flatMap((dict) => [...dict].map(([key, item]) => toValue({ key, value: item })));
  }
  throw new TaskFailure(
    `${form} needs ${form === "loop" ? "a list" : "a mapping"}, not ${scope.site.secrets.mask(toText(value)).slice(0, 200)}`,
  );
}

export interface ResolvedLoop {
  /** The variables of each round. They also go into that round's result. */
  readonly rounds: readonly Dict[];
  /** The seconds between rounds. */
  readonly pause: number;
}

function roundsOf(loop: Loop, scope: Variables, list?: LoopList): Dict[] {
  const evaluate = () => itemsOf(loop, scope);
  const items = list ? list.items(loop, evaluate) : evaluate();
  const extended = flagOf("extended", loop.extended, scope);
  const allItems = flagOf("extended_allitems", loop.allItems, scope) !== false;
  return items.map((item, index) => {
    const round: Dict = new Map([
      [loop.variable, item],
      ["ansible_loop_var", loop.variable],
    ]);
    if (loop.indexVariable) round.set(loop.indexVariable, index).set("ansible_index_var", loop.indexVariable);
    if (!extended) return round;
    const position = loopPosition(items, index);
    return round.set("ansible_loop", allItems ? position.set("allitems", items) : position);
  });
}

export function resolveLoop(loop: Loop, scope: Variables, list?: LoopList): ResolvedLoop {
  return { rounds: roundsOf(loop, scope, list), pause: secondsOf("pause", loop.pause, scope) ?? 0 };
}
