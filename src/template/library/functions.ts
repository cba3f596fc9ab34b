import type { Value } from "../../base/values/value.ts";
import { joinText, spend } from "../budget.ts";
import { fail, Missing } from "../error.ts";
import { lookUp } from "../lookups/lookups.ts";
import { Callable, Cycler, Namespace } from "../python/instance.ts";
import { asInteger, asString, isTrue } from "../python/kinds.ts";
import { toText } from "../python/text.ts";
import type { Scope } from "../scope.ts";
import { type Builtin, builtin, Catalogue, type Named } from "./builtin.ts";
import { now } from "./dates.ts";
import { dictFrom } from "./in-place.ts";

function range(args: Value[], named: Named): Value {
  if (args.length < 1 || args.length > 3 || named.size > 0)
    fail("range takes (stop), or (start, stop, step)");
  const [start = 0, stop = 0, step = 1] = (args.length === 1 ? [0, ...args] : args).map(asInteger);
  if (step === 0) fail("range's step cannot be zero");
  if (![start, stop, step].every(Number.isSafeInteger)) fail("range's numbers are too large");
  const length = Math.max(0, Math.ceil((stop - start) / step));
  spend(length);
  return Array.from({ length }, (_, at) => start + at * step);
}

export type Global = (args: Value[], named: Named, scope: Scope) => Value;

const lookingUp =
  (alwaysList: boolean): Global =>
  ([name = null, ...terms], named, scope) => {
    const found = lookUp(asString(name), terms, named, scope);
    if (found instanceof Missing) return found;
    if (alwaysList || isTrue(named.get("wantlist") ?? false)) return found ?? [];
    if (found === null || found.length < 2) return found?.length ? (found[0] ?? null) : found;
    return found.every((item) => typeof item === "string") ? joinText(found, ",") : found;
  };

const [lookup, query] = [lookingUp(false), lookingUp(true)];

/** For a function with a fixed signature. */
const checked =
  (name: string, { check, call }: Builtin): Global =>
  (args, named) => {
    check(name, args.length, [...named.keys()]);
    return call(null, args, named);
  };

const joiner = builtin("sep?", (_, separator = ", ") => {
  let calls = 0;
  return new Callable(() => (calls++ === 0 ? "" : separator));
});

const undef = builtin(
  "hint?",
  (_, hint = null) => new Missing(hint === null ? "a mandatory variable was not set" : toText(hint)),
);

export const isLookup = (target: Global) => target === lookup || target === query;

export const FUNCTIONS = new Catalogue<Global>(
  "function",
  {
    range,
    dict: dictFrom,
    lookup,
    query,
    q: query,
    namespace: (args, named) =>
      new Namespace(new Map([...dictFrom(args, named)].map(([key, value]) => [String(key), value]))),
    cycler: (items) => (items.length > 0 ? new Cycler(items) : fail("a cycler needs at least one item")),
    joiner: checked("joiner", joiner),
    now: checked("now", now),
    undef: checked("undef", undef),
  },
  {
    "len int str float bool list min max sum abs round":
      "use a filter, as in x | length, x | int or x | string",
  },
);
