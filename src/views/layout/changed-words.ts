import { diffArrays } from "diff";
import { HIDDEN } from "../../base/secrets.ts";
import { CREDENTIAL } from "../../base/text/credentials.ts";

/** A stretch of a line. An empty changed one is where the other line of the pair has more. */
export interface Span {
  text: string;
  changed: boolean;
}

/** A placeholder, a word (a version or an address is one), white space, or any other character. */
const WORD = /‹[^‹›]{1,200}›|[\p{LC}\p{N}_][\p{LC}\p{N}\p{M}_]*(?:[.-][\p{LC}\p{N}\p{M}_]+)*|\s+|.\p{M}*/gsu;
/** Comparing costs at most a diff's length times the edits allowed, so a long diff is allowed fewer. */
const MOST_WORK = 30_000_000;
const MOST_EDITS = 200;
/** How many lines are tried as the replacement of one. */
const CANDIDATES = { least: 3, most: 24 };
/** Lines that share less than this part of the shorter one are unrelated, and marks would only clutter them. */
const LEAST_SHARED = 0.25;

interface Line {
  index: number;
  words: string[];
  /** Its words that are not white space, and their length together. */
  distinct: Set<string>;
  size: number;
}

const isBlank = (text: string) => text.trim() === "";

function lineOf(text: string, index: number): Line {
  const words = text.slice(1).match(WORD) ?? [];
  const distinct = new Set(words.filter((word) => !isBlank(word)));
  return { index, words, distinct, size: [...distinct].reduce((sum, word) => sum + word.length, 0) };
}

/** From 0, for unrelated lines, to 1. */
function similarity(a: Line, b: Line): number {
  const [short, long] = a.size < b.size ? [a, b] : [b, a];
  if (long.size === 0) return 1;
  let shared = 0;
  for (const word of short.distinct) if (long.distinct.has(word)) shared += word.length;
  return shared < short.size * LEAST_SHARED ? 0 : shared / long.size;
}

/** Gives each line of the shorter side the most similar one of the other, keeping their order. */
function pairsOf(removed: Line[], added: Line[]): [Line, Line][] {
  const [few, many] = removed.length <= added.length ? [removed, added] : [added, removed];
  const reach = Math.min(many.length - few.length + CANDIDATES.least, CANDIDATES.most);
  let next = 0;
  return few.flatMap((line, place): [Line, Line][] => {
    const from = Math.max(next, place - CANDIDATES.least);
    const scores = many.slice(from, from + reach + 1).map((other) => similarity(line, other));
    const best = Math.max(...scores, Number.MIN_VALUE);
    const other = scores.includes(best) && many[from + scores.indexOf(best)];
    if (!other) return [];
    next = from + scores.indexOf(best) + 1;
    return [few === removed ? [line, other] : [other, line]];
  });
}

/** Two hidden values look alike whether they are or not, so they count as changed. */
const isSame = (a?: string, b?: string) => a === b && a !== CREDENTIAL && a !== HIDDEN;

/** Both lines as spans that correspond. With too many edits, all between the first and the last is one. */
function compare(before: string[], after: string[], maxEditLength: number): [Span[], Span[]] {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && isSame(before[head], after[head])) head++;
  while (head + tail < shortest && isSame(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const middle = (words: string[]) => words.slice(head, words.length - tail);
  const edits = diffArrays(middle(before), middle(after), { maxEditLength, comparator: isSame }) ?? [
    { value: middle(before), removed: true, added: false },
    { value: middle(after), removed: false, added: true },
  ];
  const spansOf = (words: string[], otherSide: "added" | "removed") => {
    const spans = [{ text: words.slice(0, head).join(""), changed: false }];
    for (const edit of edits) {
      const text = edit[otherSide] ? "" : edit.value.join("");
      // A space between two changed words is part of one change.
      const changed = edit.added || edit.removed || isBlank(text);
      const last = spans.at(-1);
      if (last?.changed === changed) last.text += text;
      else spans.push({ text, changed });
    }
    return [...spans, { text: words.slice(words.length - tail).join(""), changed: false }];
  };
  return [spansOf(before, "added"), spansOf(after, "removed")];
}

/** By index, the spans of each line of a unified diff that replaces another or is replaced. The sign is left out. */
export function changedWords(lines: string[]): Map<number, Span[]> {
  const length = lines.reduce((sum, line) => sum + line.length, 0);
  const maxEditLength = Math.min(Math.floor(MOST_WORK / length), MOST_EDITS);
  const signs = lines.map((line) => line[0] ?? " ").join("");
  const spans = new Map<number, Span[]>();
  // The backslash is that of "\ No newline at end of file".
  for (const { 0: run, index: start } of signs.matchAll(/-+\\?\+*/g)) {
    if (!run.endsWith("+")) continue;
    const side = (sign: string) =>
      lines
        .slice(start, start + run.length)
        .flatMap((line, offset) => (line.startsWith(sign) ? lineOf(line, start + offset) : []));
    for (const [removed, added] of pairsOf(side("-"), side("+"))) {
      const [before, after] = compare(removed.words, added.words, maxEditLength);
      spans.set(removed.index, before).set(added.index, after);
    }
  }
  return spans;
}
