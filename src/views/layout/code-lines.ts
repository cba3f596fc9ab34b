import { printable, unicodeEscape } from "../../base/text/printable.ts";
import type { Code } from "./blocks.ts";
import { changedWords, type Span } from "./changed-words.ts";
import type { Tone } from "./style.ts";
import { linesOf } from "./text.ts";
import { widthOf } from "./width.ts";

const DIFF_TONES: Record<string, Tone> = { "+": "green", "-": "red", "@": "dim" };
/** A change in a line of up to this many columns is found without carets. */
const SHORT_LINE = 40;
/** An abridged diff keeps `beside` characters at each end of an unchanged stretch that is longer than `longest`. */
const UNCHANGED = { longest: 400, beside: 40 };
const INVISIBLE = /^[\s\p{Cf}]+$/u;

export interface CodeLine {
  tone?: Tone;
  /** Printable, and together the whole line. */
  spans: Span[];
  /** Whether its changes are hard to find where they cannot be highlighted. */
  needsCarets?: boolean;
}

export const textOf = (spans: Span[]): string => spans.map(({ text }) => text).join("");

/** A change that could not be seen, such as a tab for spaces, is spelt out. */
function printableSpan({ text, changed }: Span): Span {
  const spelt =
    changed && INVISIBLE.test(text)
      ? text.replaceAll("\t", "\\t").replace(/[^\0-\x7f]/g, unicodeEscape)
      : text.replaceAll("\t", "    ");
  return { text: printable(spelt), changed };
}

function shortened({ text, changed }: Span): Span {
  const characters = changed || text.length <= UNCHANGED.longest ? [] : [...text];
  if (characters.length <= UNCHANGED.longest) return { text, changed };
  const [start, end] = [characters.slice(0, UNCHANGED.beside), characters.slice(-UNCHANGED.beside)];
  const omitted = characters.length - 2 * UNCHANGED.beside;
  return { text: `${start.join("")}‹${omitted} unchanged characters›${end.join("")}`, changed };
}

/** The lines of a diff as they are: white space at the end of the last one may be the change. */
export const diffLinesOf = (diff: string): string[] => diff.replace(/\n$/, "").split("\n");

function diffLine(line: string, compared: Span[] | undefined, isAbridged: boolean): CodeLine {
  const sign = line.charAt(0);
  const all = compared ? [{ text: sign, changed: false }, ...compared] : [{ text: line, changed: false }];
  const spans = all.filter(({ text }) => text !== "");
  // The CR of a CRLF is shown only where it is the change.
  const last = spans.at(-1);
  if (last && !last.changed) last.text = last.text.replace(/\r$/, "");
  const mayShorten = isAbridged && (compared !== undefined || sign === " ");
  const shown = (mayShorten ? spans.map(shortened) : spans).map(printableSpan);
  const isSubtle = spans.some(({ text, changed }) => changed && (INVISIBLE.test(text) || text.includes("‹")));
  return {
    tone: DIFF_TONES[sign],
    spans: shown,
    needsCarets: isSubtle || widthOf(textOf(shown)) > SHORT_LINE,
  };
}

/** Printable lines. Those of a diff say which words changed, so that a small change is easy to find. */
export function codeLines({ text, language, abridgedTo }: Code): CodeLine[] {
  if (language !== "diff") return linesOf(text).map((line) => ({ spans: [{ text: line, changed: false }] }));
  const lines = diffLinesOf(text);
  const compared = changedWords(lines);
  return lines
    .slice(0, abridgedTo)
    .map((line, index) => diffLine(line, compared.get(index), abridgedTo !== undefined));
}

/** A line to put under the spans, with `^` under those that changed. It is empty if none did. */
export function caretsUnder(spans: Span[]): string {
  return spans
    .map(({ text, changed }) => (changed ? "^" : " ").repeat(widthOf(text)))
    .join("")
    .trimEnd();
}
