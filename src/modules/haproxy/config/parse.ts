import { wildcardSource } from "../../../base/text/wildcard.ts";
/** A word of a configuration file, with its quotes and escapes resolved. Offsets are into the file. */
export interface Word {
  text: string;
  start: number;
  end: number;
}

/** A line that is not blank or only a comment. */
export interface Line {
  number: number;
  words: [Word, ...Word[]];
  indent: string;
  /** Where its line break starts. */
  end: number;
  /** It stands between `.if` and `.endif`, so it may or may not count. */
  conditional: boolean;
}

export interface Section {
  kind: string;
  name?: string;
  header: Line;
  lines: Line[];
  /** The `defaults` section that it inherits from. */
  defaults?: Section;
}

const PROXIES = ["frontend", "backend", "listen"];
const KINDS = new Set([
  ...PROXIES,
  ...["global", "defaults", "peers", "resolvers", "userlist", "mailers", "cache", "program", "ring"],
  ...["http-errors", "log-forward", "log-profile", "fcgi-app", "crt-store", "traces", "acme"],
]);

const PIECE = /\\(.?)|"((?:\\.?|[^"\\])*)"?|'([^']*)'?/g;
const WORD_OR_COMMENT = new RegExp(`#.*|(?:[^ \\t#"'\\\\]+|${PIECE.source})+`, "g");

function unquote(word: string): string {
  return word.replace(PIECE, (_, escaped, weak, strong) => escaped ?? strong ?? weak.replace(/\\(.)/g, "$1"));
}

function* linesOf(file: string): Generator<Line> {
  let offset = 0;
  let depth = 0;
  for (const [index, whole] of file.split("\n").entries()) {
    const [text = ""] = whole.split("\r", 1);
    const [first, ...rest] = [...text.matchAll(WORD_OR_COMMENT)]
      .filter(([word]) => !word.startsWith("#"))
      .map(({ 0: word, index: at }) => ({
        text: unquote(word),
        start: offset + at,
        end: offset + at + word.length,
      }));
    if (first?.text === ".if") depth++;
    else if (first?.text === ".endif") depth--;
    else if (first && !first.text.startsWith(".")) {
      const indent = file.slice(offset, first.start);
      yield {
        number: index + 1,
        words: [first, ...rest],
        indent,
        end: offset + text.length,
        conditional: depth > 0,
      };
    }
    offset += whole.length + 1;
  }
}

/**
 * Give it the file as Latin-1, so that offsets are bytes and any encoding survives an edit.
 * The `defaults` among the sections of `earlier` files reach into this one.
 */
export function parseConfig(file: string, earlier: Section[] = []): Section[] {
  const sections: Section[] = [];
  const defaults = earlier.filter(({ kind }) => kind === "defaults").reverse();
  for (const line of linesOf(file)) {
    const [kind = "", ...rest] = line.words.map((word) => word.text);
    if (!KINDS.has(kind)) {
      sections.at(-1)?.lines.push(line);
      continue;
    }
    const from = rest.at(-2) === "from" ? rest.splice(-2)[1] : undefined;
    const implied = PROXIES.includes(kind) ? defaults[0] : undefined;
    const inherited = from === undefined ? implied : defaults.find((section) => section.name === from);
    const section = { kind, name: rest[0], header: line, lines: [], defaults: inherited };
    sections.push(section);
    if (kind === "defaults") defaults.unshift(section);
  }
  return sections;
}

export const titleOf = ({ kind, name }: Section) => (name === undefined ? kind : `${kind} ${name}`);

/** In `pattern`, a star stands for any text. */
export function fitsPattern(name: string, pattern: string): boolean {
  const parts = pattern.split("*").map((part) => part.replace(/\W/g, "\\$&"));
  return new RegExp(`^${wildcardSource(parts)}$`).test(name);
}

/** A `listen` section is both a frontend and a backend. */
export function sectionsNamed<S extends Section>(sections: S[], title: string): S[] {
  const [kind = "", pattern = "*"] = title.split(" ");
  const kinds = PROXIES.includes(kind) ? [kind, "listen"] : [kind];
  return sections.filter(
    (section) => kinds.includes(section.kind) && fitsPattern(section.name ?? "", pattern),
  );
}
