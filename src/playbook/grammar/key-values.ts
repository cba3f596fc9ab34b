/** A word of a one-line argument text, with the space that follows it. */
interface Word {
  text: string;
  space: string;
}

const CLOSERS: Record<string, string> = { "{{": "}}", "{%": "%}", "{#": "#}" };
/** Keeps a text full of open quotes from being read to its end for each tag. */
const LOOK_AHEAD = 2000;
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** Where the tag that opens before `from` closes. A closer in a string, as in `{{ '{{.Id}}' }}`, is not its own. */
function closingOf(text: string, closer: string, from: number): number {
  const first = text.indexOf(closer, from);
  if (first < 0 || closer === "#}") return first;
  let quote: string | undefined;
  for (let at = from; at < Math.min(text.length, first + LOOK_AHEAD); at++) {
    const character = text.charAt(at);
    if (quote === undefined) {
      if (text.startsWith(closer, at)) return at;
      // In a quoted value, a string's own quotes are escaped.
      if (character === "\\") at++;
      else if (character === '"' || character === "'") quote = character;
    } else if (character === quote) quote = undefined;
    else if (character === "\\") at++;
  }
  return first;
}

/** Splits at spaces and newlines, but not inside quotes or template tags. Quotes stay in the words. */
function splitWords(text: string): { words: Word[]; balanced: boolean } {
  const words: Word[] = [];
  const unclosed = new Set<string>();
  let quote: string | undefined;
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    const closer = CLOSERS[text.slice(at, at + 2)];
    if (closer && !unclosed.has(closer)) {
      const end = closingOf(text, closer, at + 2);
      if (end < 0) unclosed.add(closer);
      else at = end + 1;
    } else if ((character === '"' || character === "'") && text[at - 1] !== "\\") {
      if (quote === undefined) quote = character;
      else if (quote === character) quote = undefined;
    } else if (quote === undefined && (character === " " || character === "\n")) {
      const end = at;
      while (text[at + 1] === " " || text[at + 1] === "\n") at++;
      words.push({ text: text.slice(start, end), space: text.slice(end, at + 1) });
      start = at + 1;
    }
  }
  if (start < text.length) words.push({ text: text.slice(start), space: "" });
  return { words, balanced: quote === undefined };
}

function decodeValue(written: string): string {
  const text = written
    .replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}|[\\'"abfnrtv])/g, (_, code: string) =>
      code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
    )
    .trim();
  return /^(["']).*(?<!\\)\1$/s.test(text) ? text.slice(1, -1) : text;
}

interface KeyValues {
  pairs: Map<string, string>;
  /** The words that are no pair, spaced as they were. */
  rest: string;
  /** False if a quote is never closed. */
  balanced: boolean;
}

/** Reads `a=1 b="two words" other words`. A pair whose key is not `wanted` stays among the other words. */
export function parseKeyValues(text: string, wanted: (key: string) => boolean = () => true): KeyValues {
  const { words, balanced } = splitWords(text);
  const pairs = new Map<string, string>();
  const kept: Word[] = [];
  for (const word of words) {
    const [, key, value] = /^\t*([^\s='"\\{]+)=(.*)$/s.exec(word.text) ?? [];
    // A lone backslash continues the line, even where YAML has already folded the lines into one.
    if (word.text === "\\") continue;
    if (key === undefined || value === undefined || !wanted(key)) kept.push(word);
    else {
      pairs.set(key, decodeValue(value));
      const previous = kept.at(-1);
      if (previous && !previous.space.includes("\n")) previous.space = word.space;
    }
  }
  const rest = kept
    .map((word) => word.text + word.space)
    .join("")
    .replace(/(?<![\\ ]) +$/, "");
  return { pairs, rest: rest.trim() === "" ? "" : rest, balanced };
}
