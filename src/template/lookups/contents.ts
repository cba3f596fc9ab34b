import type { Value } from "../../base/values/value.ts";
import { reserveText } from "../budget.ts";
import { fail } from "../error.ts";
import type { Named } from "../library/builtin.ts";
import { strip } from "../python/text.ts";
import { firstMatch, pythonRegex } from "../regex/regex.ts";
import type { Scope } from "../scope.ts";
import { readNamed } from "./files.ts";
import { eachText, flagOption, integerOption, textOption, withInlineOptions } from "./lookup.ts";

function read(name: string, named: Named, scope: Scope, onDecrypted?: () => void): string {
  if (!/^utf-?8$/i.test(textOption(named, "encoding", "utf-8"))) fail("a lookup reads only UTF-8");
  return readNamed(name, scope, (named.get("errors") ?? "strict") !== "strict", onDecrypted);
}

/** A lookup that picks values out of a file. An encrypted file's masks are whole lines, so each value needs its own. */
function picking(usualFile: string, pick: (key: string, text: string, named: Named) => Value[]) {
  return (key: string, named: Named, scope: Scope): Value[] => {
    let isSecret = false;
    const text = read(textOption(named, "file", usualFile), named, scope, () => (isSecret = true));
    const values = pick(key, text, named);
    if (isSecret) scope.conceal?.(values.filter((value) => value !== named.get("default")));
    return values;
  };
}

function file(name: string, named: Named, scope: Scope): Value[] {
  const text = read(name, named, scope);
  const trimmed = flagOption(named, "rstrip", true) ? strip(text, null, "end") : text;
  return [flagOption(named, "lstrip", false) ? strip(trimmed, null, "start") : trimmed];
}

function* rowsOf(text: string, delimiter: string): Generator<string[]> {
  if (delimiter.length !== 1) fail("the delimiter is one character, or TAB");
  const mark = delimiter.replace(/\W/, "\\$&");
  const field = new RegExp(`(?:"((?:[^"]|"")*)"?)?([^${mark}\\n]*)(${mark}|\\n|$)`, "gy");
  let row: string[] = [];
  for (const [whole, quoted = "", rest = "", end] of text.replace(/\r\n?/g, "\n").matchAll(field)) {
    if (row.length > 0 || (whole !== "\n" && whole !== "")) row.push(quoted.replaceAll('""', '"') + rest);
    if (end === delimiter || row.length === 0) continue;
    yield row;
    row = [];
  }
}

function csvFile(key: string, text: string, named: Named): Value[] {
  if (key === "") fail("the csvfile lookup needs a key");
  const cell = (row: string[], option: string, usual: number) =>
    row.at(integerOption(named, option, usual)) ?? fail(`a row has no column for ${option}`);
  for (const row of rowsOf(text, textOption(named, "delimiter", "TAB").replace(/^TAB$/, "\t")))
    if (cell(row, "keycol", 0) === key) return [cell(row, "col", 1)];
  return [named.get("default") ?? []].flat();
}

type Section = Map<string, string | null>;

/** As Python's `configparser` reads it. */
function sectionsOf(
  text: string,
  keyOf: (name: string) => string,
  allowsBare: boolean,
): Map<string, Section> {
  const sections = new Map<string, Section>();
  let section: Section | undefined;
  let last: { key: string; indent: number } | undefined;
  for (const line of text.split("\n")) {
    const [bare, indent] = [line.trim(), line.search(/\S/)];
    if (/^[#;]/.test(bare)) continue;
    const begun = last && section?.get(last.key);
    if (last && typeof begun === "string" && (bare === "" || indent > last.indent))
      section?.set(last.key, `${begun}\n${bare}`);
    else if (bare !== "") {
      const header = /^\[(.+)\]/.exec(bare)?.[1];
      const [, name = bare, value = null] = /^([^=:]*)[=:]\s*(.*)$/.exec(bare) ?? [];
      const key = keyOf(name.trim());
      const isWrong = header
        ? sections.has(header)
        : !section || section.has(key) || key === "" || (value === null && !allowsBare);
      if (isWrong) fail("the file is not valid INI, or gives a name twice");
      last = header ? undefined : { key, indent };
      if (header) section = sections.set(header, new Map()).get(header);
      else section?.set(key, value);
    }
  }
  return sections;
}

function ini(key: string, content: string, named: Named): Value[] {
  const isProperties = named.get("type") === "properties";
  const wanted = isProperties ? "properties" : textOption(named, "section", "global");
  const text = (isProperties ? "[properties]\n" : "") + content;
  const keyOf = (name: string) => (flagOption(named, "case_sensitive", false) ? name : name.toLowerCase());
  const sections = sectionsOf(
    text,
    keyOf,
    flagOption(named, "allow_no_value", flagOption(named, "allow_none", false)),
  );
  const own = sections.get(wanted) ?? (wanted === "DEFAULT" ? [] : fail(`the file has no section ${wanted}`));
  const section = new Map([...(sections.get("DEFAULT") ?? []), ...own]);
  const valueAt = (name: string, depth = 0): string | null => {
    const written = section.get(name)?.trimEnd() ?? null;
    reserveText(written?.length ?? 0);
    if (written === null || !flagOption(named, "interpolation", true)) return written;
    return written.replace(/%(?:%|\(([^)]+)\)s)?/g, (whole, other?: string) => {
      if (whole === "%%") return "%";
      return (
        (other && depth < 10 ? valueAt(keyOf(other), depth + 1) : null) ??
        fail(`the value of ${name} has a % that names nothing`)
      );
    });
  };
  if (flagOption(named, "re", false))
    return [...section.keys()]
      .filter((name) => firstMatch(name, pythonRegex(key))?.index === 0)
      .map((name) => valueAt(name));
  const [otherwise = ""] = [named.get("default")];
  return [(section.has(keyOf(key)) ? valueAt(keyOf(key)) : otherwise) ?? []].flat();
}

export const contentLookups = {
  file: eachText("rstrip lstrip", file),
  unvault: eachText("", (name, named, scope) => [read(name, named, scope)]),
  csvfile: withInlineOptions("file col keycol default delimiter encoding", picking("ansible.csv", csvFile)),
  ini: withInlineOptions(
    "file section type re default case_sensitive allow_no_value allow_none interpolation encoding",
    picking("ansible.ini", ini),
  ),
};
