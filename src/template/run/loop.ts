import { type Dict, toValue, type Value } from "../../base/values/value.ts";
import { equal } from "../python/compare.ts";
import { Instance } from "../python/instance.ts";

/** Where the item at this index stands in its loop. */
export function loopPosition(items: readonly Value[], at: number): Dict {
  const { length } = items;
  const loop = toValue({
    index: at + 1,
    index0: at,
    revindex: length - at,
    revindex0: length - at - 1,
    first: at === 0,
    last: at === length - 1,
    length,
  }) as Dict;
  if (at > 0) loop.set("previtem", items[at - 1] ?? null);
  if (at < length - 1) loop.set("nextitem", items[at + 1] ?? null);
  return loop;
}

/** Jinja's `loop` variable. */
export class Loop extends Instance {
  at = 0;
  private last?: Value[];

  constructor(
    private readonly items: readonly Value[],
    private readonly depth: number,
    /** Set if the loop is recursive. */
    override readonly call: Instance["call"],
  ) {
    super("the variable loop", "LoopContext");
  }

  override attribute(name: string): Value | undefined {
    if (name === "depth" || name === "depth0") return this.depth + Number(name === "depth");
    return loopPosition(this.items, this.at).get(name);
  }

  hasChanged(values: Value[]): boolean {
    const { last } = this;
    this.last = values;
    return !last || !equal(last, values);
  }
}
