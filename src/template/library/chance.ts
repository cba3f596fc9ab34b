import { integer, type Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import { diceOf, pick } from "../python/dice.ts";
import { expected, isTrue, members } from "../python/kinds.ts";
import { type Builtins, builtin } from "./builtin.ts";

const whole = (value: Value) =>
  typeof value === "number" || typeof value === "bigint" ? BigInt(value) : expected("an integer", value);

function random(end: Value, start: Value = null, step: Value = null, seed: Value = null): Value {
  if (typeof end === "string" || Array.isArray(end)) {
    if (isTrue(start) || isTrue(step)) fail("start and step are for an integer");
    const item = pick(members(end), diceOf(seed));
    return item === undefined ? fail("there is nothing to choose from") : item;
  }
  const [from, by] = [isTrue(start) ? whole(start) : 0n, isTrue(step) ? whole(step) : 1n];
  const count = (whole(end) - from + by - (by > 0n ? 1n : -1n)) / by;
  return count > 0n ? integer(from + by * diceOf(seed)(count)) : fail("there is nothing to choose from");
}

function shuffle(list: Value, seed: Value = null): Value {
  const items = [...members(list)];
  const dice = diceOf(isTrue(seed) ? seed : null);
  for (let last = items.length - 1; last > 0; last--) {
    const other = Number(dice(BigInt(last + 1)));
    [items[last], items[other]] = [items[other] ?? null, items[last] ?? null];
  }
  return items;
}

export const chanceFilters: Builtins = {
  random: builtin("start? step? seed?", random),
  shuffle: builtin("seed?", shuffle),
};
