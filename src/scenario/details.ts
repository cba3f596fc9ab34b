import type { Dict, Value } from "../base/values/value.ts";
import { toText } from "../template/index.ts";
import { fits } from "./answers.ts";
import type { Expected } from "./model.ts";
import type { Call, Entry } from "./trace.ts";

export interface Difference {
  /** Completes a sentence about the task. */
  what: string;
  expected: string;
  actual: string;
}

const SECRET = "it is hidden, as the task has no_log or reads a secret";

const counted = (hosts: number) => `${hosts} at once`;

const squeezed = (text: string) => text.replace(/\s+/g, " ").trim();

export const hasText = (texts: string[], wanted: string) =>
  texts.some((text) => squeezed(text).includes(squeezed(wanted)));

/** One call for each item: the attempts of `until` repeat it. */
const itemsOf = (calls: Call[]) => [...new Map(calls.map((call) => [call.index, call])).values()];

/** The arguments that a mapping names. */
const picked = (args: Dict, wanted: Dict = args): Value =>
  new Map([...args].filter(([key]) => wanted.has(key)));

/** How what a task did on a host differs from what is expected of it, if it does. */
export function differenceOf(
  { says, commands, args, attempts, at_once: atOnce }: Expected,
  entry: Entry,
): Difference | undefined {
  const items = itemsOf(entry.calls);
  const shown = (text: string) => (text && items.some(({ isSecret }) => isSecret) ? SECRET : text);
  const lines = items.flatMap(({ command }) => command ?? []);
  if (
    commands &&
    !fits(
      commands.map((command) => command.trim()),
      lines,
    )
  )
    return {
      what: "has another command",
      expected: commands.join("\n"),
      actual: shown(lines.join("\n")) || "no command",
    };
  if (
    args &&
    !fits(
      args,
      items.map((call) => call.args),
    )
  ) {
    const actual = items.map((call, at) => toText(picked(call.args, args[at]))).join("\n");
    return {
      what: "has other arguments",
      expected: args.map(toText).join("\n"),
      actual: shown(actual) || "no call",
    };
  }
  if (attempts !== undefined && attempts !== entry.calls.length)
    return {
      what: "asked another number of times",
      expected: `${attempts}`,
      actual: `${entry.calls.length}`,
    };
  if (atOnce !== undefined && entry.atOnce > atOnce)
    return {
      what: "ran beside too many others",
      expected: `at most ${counted(atOnce)}`,
      actual: counted(entry.atOnce),
    };
  const unsaid = says?.find((text) => !hasText(entry.texts, text));
  if (unsaid === undefined) return undefined;
  return { what: "says something else", expected: unsaid, actual: entry.texts.join("\n") || "nothing" };
}
