import { type Span, TextSet } from "./text-set.ts";

// Quoting, escaping and a change of case leave a text readable. All such spellings of it have one plain
// form, so they are searched for in that form.

const BACKSLASHED =
  /\\{1,64}(?:U000[01]\p{AHex}{4}|[uU]\p{AHex}{4}|[xX]\p{AHex}{2}|[0abefnlprtv_ABEFNLPRTV])?/u;
const IN_URL = /(?:%\p{AHex}{2}){1,64}/u;
const IN_HTML = /&(?:#\d{1,6}|#x\p{AHex}{1,5}|amp|lt|gt|quot|apos);/u;
const ESCAPE = new RegExp([BACKSLASHED, IN_URL, IN_HTML].map(({ source }) => source).join("|"), "gu");
const UNIT = new RegExp(`${ESCAPE.source}|[^]`, "gu");
const HALF_AN_ESCAPE = /(?:%\p{AHex}?|&#?\w{0,6}|\\[uUx]\p{AHex}{0,3})$/u;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function decode(escaped: string): string {
  if (escaped.startsWith("%")) return Buffer.from(escaped.replaceAll("%", ""), "hex").toString();
  const body = escaped.replace(/^\\+|^&#?|;$/g, "").toLowerCase();
  if (body.length <= 1 && escaped.startsWith("\\")) return body === "" ? "" : " ";
  const code = /^\d+$/.test(body) ? Number(body) : Number.parseInt(body.slice(1), 16);
  return ENTITIES[body] ?? String.fromCodePoint(code);
}

/** A URL has + for a space, and a diff puts + or - before each line of a folded text. */
const unify = (text: string) =>
  text
    .replaceAll("\\", "")
    .replace(/[\s\p{Cc}+-]/gu, " ")
    .replaceAll('"', "'")
    .toUpperCase();
const simplify = (text: string) => unify(text.replace(ESCAPE, decode));
const collapse = (text: string) => text.replace(/ {2,}|'{2,}/g, (run) => run.charAt(0));
export const plainForm = (text: string) => collapse(simplify(text));

/** The plain form, with the part of the text that each of its characters came from. */
function tracedForm(text: string): { plain: string; starts: number[]; ends: number[] } {
  const [characters, starts, ends]: [string[], number[], number[]] = [[], [], []];
  for (const { 0: unit, index } of text.matchAll(UNIT)) {
    for (const character of (/^\w$/.test(unit) ? unit.toUpperCase() : simplify(unit)).split("")) {
      if (character === characters.at(-1) && " '".includes(character)) ends.pop();
      else {
        characters.push(character);
        starts.push(index);
      }
      ends.push(index + unit.length);
    }
  }
  return { plain: characters.join(""), starts, ends };
}

/** Python's bytes spell `é` as `\xc3\xa9`, which decodes as two characters. A shell spells it `\303\251`. */
function asBytes(text: string): string[] {
  const bytes = Buffer.from(text).toString("latin1");
  return [bytes, bytes.replace(/[\x80-\xff]/g, (byte) => `\\${byte.charCodeAt(0).toString(8)}`)];
}

/** A shorter form would be found in ordinary words. */
const SHORTEST = 4;

/** Texts to be found in any spelling that leaves them readable. */
export class Spellings {
  private readonly forms = new TextSet();

  add(text: string): void {
    for (const spelling of new Set([text, ...asBytes(text)])) {
      // What looks like an escape in the text itself is none once its % or backslash has been escaped.
      for (const form of [plainForm(spelling).trim(), collapse(unify(spelling)).trim()])
        if (form.length >= SHORTEST) this.forms.add(form);
    }
  }

  findIn(text: string): Span[] {
    if (text.length < SHORTEST || this.forms.findIn(plainForm(text)).length === 0) return [];
    const { plain, starts, ends } = tracedForm(text);
    const spans: Span[] = [];
    for (const found of this.forms.findIn(plain)) {
      // One run of escapes may hold the end of one text and the start of the next.
      const start = Math.max(starts[found.start] ?? 0, spans.at(-1)?.end ?? 0);
      const end = ends[found.end - 1] ?? text.length;
      if (start < end) spans.push({ start, end });
    }
    return spans;
  }

  /** As `TextSet`'s, in any spelling. The text may end in the middle of an escape. */
  startedAtEnd(text: string): number {
    const { plain, starts } = tracedForm(text.replace(HALF_AN_ESCAPE, ""));
    return text.length - (starts[plain.length - this.forms.startedAtEnd(plain)] ?? text.length);
  }

  endedAtStart(text: string): number {
    const { plain, ends } = tracedForm(text);
    return ends[this.forms.endedAtStart(plain) - 1] ?? 0;
  }
}
