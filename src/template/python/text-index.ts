import type { Value } from "../../base/values/value.ts";
import { budgetsBegun, spend } from "../budget.ts";

// A template that asks `in` of one long list for each item of another would take quadratic time.

const SHORTEST_LIST = 32;
const SEARCHES_WITHOUT_INDEX = 8;

const searched = new WeakMap<Value[], { budget: number; count: number; index?: Set<Value> }>();

/** Notes a search of the list. Gives its items as a set, once a template keeps searching it and if all are text. */
export function textIndexOf(list: Value[]): Set<Value> | undefined {
  if (list.length < SHORTEST_LIST) return undefined;
  const earlier = searched.get(list);
  const searches = earlier?.budget === budgetsBegun() ? earlier : { budget: budgetsBegun(), count: 0 };
  searched.set(list, searches);
  if (searches.count++ === SEARCHES_WITHOUT_INDEX && list.every((item) => typeof item === "string")) {
    spend(list.length);
    searches.index = new Set(list);
  }
  return searches.index;
}

/** Call before a list is changed in place. */
export function dropTextIndex(list: Value[]): void {
  searched.delete(list);
}
