import { isAlias, isMap, isScalar, isSeq, type ParsedNode } from "yaml";
import { Refusal } from "../../base/errors/problem.ts";
import { LIMITS } from "../../base/limits.ts";
import { readTextFile } from "../../base/text/file.ts";
import type { Value } from "../../base/values/value.ts";
import { PASSWORD_VARIABLES } from "../../inventory/snapshot.ts";
import { isBuiltIn } from "../../playbook/paths.ts";
import { VariablesRead } from "../../playbook/variable-flow.ts";
import { toText } from "../../template/index.ts";
import { Places } from "../../yaml/places.ts";
import { plainScalar } from "../../yaml/scalars.ts";
import { parseNodes } from "../../yaml/syntax.ts";
import { parseYaml } from "../../yaml/yaml.ts";

// The secrets that are written in a playbook's files stay out of the run's copy. As with an inventory's
// passwords, they are read again from the files themselves.

type Files = Record<string, string>;

const WITHHELD = "‹withheld›";
const MAY_HOLD_ONE = /ansible_\w*(?:pass|private_key)|\bsecret["']?\s*:/;
/** It says only where a value is found. */
const REFERENCE = /^\s*\{\{(?:(?!\}\}).)*\}\}\s*$/s;

/** Stands for a password that could not be read again. */
const GONE =
  "{{ withheld_password | mandatory('a password is no longer where the playbook had it: put it back, or give it with -e @FILE') }}";

/** A scalar, at one of the places where it or an alias of it stands. */
interface Leaf {
  path: string[];
  text: string;
  start: number;
  end: number;
  /** Where its key starts, or else its own place. */
  entryStart: number;
}

function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** None if the text is not YAML, as a template may not be. */
function scalarsOf(text: string, file: string): Leaf[] {
  // This also refuses aliases that expand without bound.
  if (orNothing(() => parseYaml(text, file)) === undefined) return [];
  const found: Leaf[] = [];
  const anchors = new Map<string, ParsedNode>();
  const walk = (given: ParsedNode | null | undefined, path: string[], keyStart?: number): void => {
    const node = isAlias(given) ? anchors.get(given.source) : given;
    if (
      isScalar(node) &&
      (node.type === "PLAIN" ? plainScalar(node.source) : node.source) !== null &&
      node.source !== ""
    ) {
      const [start, end] = node.range;
      const length = text.slice(start, end).trimEnd().length;
      found.push({ path, text: node.source, start, end: start + length, entryStart: keyStart ?? start });
    }
    if (isSeq(node)) for (const [index, item] of node.items.entries()) walk(item, [...path, `${index}`]);
    for (const { key, value } of isMap(node) ? node.items : []) {
      const name = isScalar(key) ? key.source : "";
      walk(value, name === "<<" ? path : [...path, name], key?.range[0]);
    }
    if (node?.anchor && node === given) anchors.set(node.anchor, node);
  };
  walk(
    orNothing(() => parseNodes(new Places(text, file))),
    [],
  );
  return found;
}

const isDefault = ({ path }: Leaf) => path[0] === "inputs" && path[2] === "default";

function secretInputs(text: string, file: string): string[] {
  const get = (value: Value | undefined, key: string) => (value instanceof Map ? value.get(key) : undefined);
  const inputs = get(orNothing(() => parseYaml(text, file))?.value, "inputs");
  return [...(inputs instanceof Map ? inputs : [])]
    .filter(([, input]) => !/^(?:false|no|none)$/i.test(toText(get(input, "secret") ?? false)))
    .map(([name]) => String(name));
}

/** The names of the variables that the scalar may be, or be a part of. */
const variablesAt = ({ path }: Leaf) =>
  path.filter((_, index) =>
    index === 0
      ? !/^(inputs|plays|detect)$/.test(path[0] ?? "")
      : /(^|\.)(vars|set_fact)$/.test(path[index - 1] ?? ""),
  );

/** Rewrites the text at each scalar once, however many aliases lead to it. */
function replaceAt(text: string, edits: { start: number; end: number; text: string }[]): string {
  return [...new Map(edits.map((edit) => [edit.end, edit])).values()]
    .sort((a, b) => b.start - a.start)
    .reduce((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

/** Without the defaults of secret inputs, the passwords, and the variables that those are made from. */
export function withoutSecrets(files: Files): Files {
  const own = Object.entries(files).filter(([file]) => !isBuiltIn(file));
  if (!own.some(([, text]) => MAY_HOLD_ONE.test(text))) return files;
  const parsed = own.map(([file, text]) => ({ file, text, scalars: scalarsOf(text, file) }));
  const read = new VariablesRead();
  // A password's template may read the address or the user, which are no secrets.
  const isPassword = (leaf: Leaf) =>
    leaf.path.some((key) => PASSWORD_VARIABLES.has(key)) ||
    variablesAt(leaf).some((name) => read.spells(name) && !name.startsWith("ansible_"));
  const rest = new Set(parsed.flatMap(({ scalars }) => scalars));
  for (let found = [...rest].filter(isPassword); found.length > 0; found = [...rest].filter(isPassword)) {
    for (const leaf of found) if (rest.delete(leaf)) read.addTemplates(leaf.text);
  }
  const copies = parsed.map(({ file, text, scalars }) => {
    const inputs = scalars.some(isDefault) ? secretInputs(text, file) : [];
    const isSecret = (leaf: Leaf) =>
      (isDefault(leaf) && inputs.includes(leaf.path[1] ?? "")) ||
      (!rest.has(leaf) && !REFERENCE.test(leaf.text)) ||
      leaf.text === GONE;
    return [
      file,
      replaceAt(
        text,
        scalars.filter(isSecret).map((leaf) => ({ ...leaf, text: `"${WITHHELD}"` })),
      ),
    ];
  });
  return { ...files, ...Object.fromEntries(copies) };
}

function restore(copy: string, file: string): string {
  const now = orNothing(() => readTextFile(file, LIMITS.playbookBytes)) ?? "";
  const placeOf = ({ path }: Leaf) => JSON.stringify(path);
  const current = new Map(
    scalarsOf(now, file).map((leaf) => [placeOf(leaf), now.slice(leaf.start, leaf.end)]),
  );
  const withheld = scalarsOf(copy, file).filter(({ text }) => text === WITHHELD);
  return replaceAt(
    copy,
    withheld.map((leaf) => {
      const text = current.get(placeOf(leaf));
      if (text !== undefined) return { ...leaf, text };
      // Without its default, an input is asked for.
      if (isDefault(leaf) && leaf.path.length === 3 && leaf.entryStart < leaf.start)
        return {
          start: leaf.entryStart,
          end: leaf.end + (/^ *,/.exec(copy.slice(leaf.end))?.[0].length ?? 0),
          text: "",
        };
      return isDefault(leaf) ? { ...leaf, text: `"${WITHHELD}"` } : { ...leaf, text: JSON.stringify(GONE) };
    }),
  );
}

/** With the secrets that the files hold now, at the same keys. A password that is gone fails where it is used. */
export function withSecrets(copies: Files): Files {
  return Object.fromEntries(
    Object.entries(copies).map(([file, copy]) => [
      file,
      copy.includes(WITHHELD) ? restore(copy, file) : copy,
    ]),
  );
}
