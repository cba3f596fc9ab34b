import { type Place, Refusal } from "../../base/errors/problem.ts";
import { didYouMean } from "../../base/errors/suggest.ts";
import type { Value } from "../../base/values/value.ts";
import type { Group, InventoryBuilder } from "../builder.ts";
import { splitOutsideBrackets } from "../range.ts";
import { literalOrText } from "./python-literal.ts";

const HEADER = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:[#;].*)?$/;
const WORD = /\s*((?:[^\s"'\\#]+|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+)/gy;
const QUOTED = /\\(.)|"((?:[^"\\]|\\.)*)"|'([^']*)'/g;

/** A line's words as a shell would read them, up to a comment. */
function wordsOf(line: string, place: Place): string[] {
  const matches = [...line.matchAll(WORD)];
  const rest = line.slice(matches.reduce((length, match) => length + match[0].length, 0));
  if (!/^\s*(#|$)/.test(rest)) throw new Refusal({ message: "a quote on this line is never closed", place });
  const words = matches.map(([, word = ""]) =>
    word.replace(
      QUOTED,
      (_, escaped, double, single) => escaped ?? single ?? double.replace(/\\(["\\])/g, "$1"),
    ),
  );
  return words.includes(";") ? words.slice(0, words.indexOf(";")) : words;
}

function assignment(text: string, place: Place, hint: string): [string, Value] {
  const equals = text.indexOf("=");
  if (equals < 1) throw new Refusal({ message: "expected name=value", place, hint });
  return [text.slice(0, equals).trim(), literalOrText(text.slice(equals + 1).trim())];
}

function readHostLine(builder: InventoryBuilder, group: Group, line: string, place: Place): void {
  if (/^\[[^\]]*(\]?$|\]\s)/.test(line) && !line.includes("::")) {
    const hint = "write [group], [group:children] or [group:vars], with no spaces";
    throw new Refusal({ message: "this is not a section's heading", place, hint });
  }
  const [entries = "", ...words] = wordsOf(
    line.replace(/^[^="']*/, (names) => names.replaceAll(", ", ",")),
    place,
  );
  const hint = 'write one host a line, then its variables; quote a value with spaces: name="a b"';
  const variables = new Map(words.map((word) => assignment(word, place, hint)));
  for (const entry of splitOutsideBrackets(entries, /,/)) builder.addHosts(group, entry, place, variables);
}

/** Ansible's INI form. A plain list of names is one with no sections. */
export function readIni(
  builder: InventoryBuilder,
  text: string,
  file: string,
  first = builder.ungrouped,
): void {
  // A group may be used above its section, but one that never gets a section is an error.
  const undeclared = new Map<string, Place>();
  const mention = (name: string, place: Place) => {
    if (!builder.groups.has(name)) undeclared.set(name, place);
    return builder.group(name);
  };
  let [group, kind] = [first, "hosts"];

  for (const [index, raw] of text.split("\n").entries()) {
    const line = raw.trim();
    if (/^([#;]|$)/.test(line)) continue;
    const place = { file, line: index + 1 };
    const [, name, suffix = "hosts"] = HEADER.exec(line) ?? [];
    if (name !== undefined) {
      if (!["hosts", "children", "vars"].includes(suffix)) {
        const hint = didYouMean(suffix, ["children", "vars"]) ?? "write :children or :vars";
        throw new Refusal({ message: `":${suffix}" is not a kind of section`, place, hint });
      }
      [group, kind] = [mention(name, place), suffix];
      if (kind !== "vars") undeclared.delete(name);
    } else if (kind === "hosts") {
      readHostLine(builder, group, line, place);
    } else if (kind === "vars") {
      const uncommented = line.replace(/^([^"']*?\S)\s+[#;](\s.*)?$/, "$1");
      group.variables.set(...assignment(uncommented, place, `hosts belong under [${group.name}]`));
    } else {
      const [, child] = /^([^\s:=[\]#]+)\s*(?:[#;].*)?$/.exec(line) ?? [];
      if (child === undefined) throw new Refusal({ message: "expected one group's name", place });
      builder.addChild(group, mention(child, place), place);
    }
  }

  for (const [name, place] of undeclared) {
    const declared = [...builder.groups.keys()].filter((one) => !undeclared.has(one));
    const hint = didYouMean(name, declared) ?? `add a [${name}] section; it may be empty`;
    throw new Refusal({ message: `there is no group "${name}"`, place, hint });
  }
}
