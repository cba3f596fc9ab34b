import { isAlias, isMap, isScalar, isSeq, type ParsedNode } from "yaml";
import { Refusal } from "../../base/errors/problem.ts";
import { LIMITS } from "../../base/limits.ts";
import { holdsKey } from "../../base/secrets.ts";
import { holdsCredential, isCredentialName, spellsValue } from "../../base/text/credentials.ts";
import { readTextFile } from "../../base/text/file.ts";
import { isLiteralCredential, namesReadBy } from "../../base/values/credentials.ts";
import type { Value } from "../../base/values/value.ts";
import { isEncrypted } from "../../base/vault/format.ts";
import { isWithheldText, withheldText } from "../../engine/resume/withheld-text.ts";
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
const MAY_HOLD_ONE = /pass|secret|token|credential|auth|pw|psk|key|runbook_withheld/i;
/** It says only where a value is found. */
const REFERENCE = /^\s*\{\{(?:(?!\}\}).)*\}\}\s*$/s;

/** A scalar, at one of the places where it or an alias of it stands. */
interface Leaf {
  path: string[];
  text: string;
  start: number;
  end: number;
  /** Where its key starts, or else its own place. */
  entryStart: number;
  /** It is a value of a Kubernetes Secret. */
  inSecret?: boolean;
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
      !isEncrypted(node.source) &&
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
  const secrets = found.filter(({ path, text }) => path.at(-1) === "kind" && /^secrets?$/i.test(text));
  const owners = new Set(secrets.map(({ path }) => JSON.stringify(path.slice(0, -1))));
  const isInSecret = ({ path }: Leaf) => {
    const last = path.findLastIndex((key) => /^(data|stringData|value)$/.test(key));
    return path.some((_, depth) => depth <= last && owners.has(JSON.stringify(path.slice(0, depth))));
  };
  return found.map((leaf) => ({ ...leaf, inSecret: isInSecret(leaf) }));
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

/** The variable or input that `-e` could give in place of the scalar. */
const variableOf = (leaf: Leaf) =>
  isDefault(leaf) ? leaf.path[1] : variablesAt(leaf).findLast((name) => /^[a-z_]\w*$/i.test(name));

const PROSE = /^(?:name|title|description|help|msg|fail_msg|success_msg|finding|prompt|\d+)$/;

/** In a command, `$name` is no credential. */
const asScript = ({ path, text }: Leaf) =>
  /(^|\.)(shell|raw|probe|cmd|undo)$/.test(path.at(-1) ?? "") ? `#!\n${text}` : text;

/** Rewrites the text at each scalar once, however many aliases lead to it. */
function replaceAt(text: string, edits: { start: number; end: number; text: string }[]): string {
  const pieces: string[] = [];
  let end = 0;
  for (const edit of [...new Map(edits.map((one) => [one.end, one])).values()].sort(
    (a, b) => a.start - b.start,
  )) {
    pieces.push(text.slice(end, edit.start), edit.text);
    end = edit.end;
  }
  return pieces.join("") + text.slice(end);
}

/** Whether the scalar stands under a credential's name, as a variable, an argument or an input's default. */
const isUnderCredential = (leaf: Leaf) =>
  leaf.path[0] === "inputs"
    ? isDefault(leaf) && [leaf.path[1] ?? "", ...leaf.path.slice(3)].some(isCredentialName)
    : leaf.inSecret === true || leaf.path.some(isCredentialName);

/** Comments, which nothing needs, and which may hold a password that was once in use. */
function secretComments(text: string, scalars: Leaf[], holdsSecret: (text: string) => boolean) {
  return [...text.matchAll(/(?<=^|\s)#.*/g)]
    .filter(({ 0: comment }) => holdsCredential(comment) || holdsSecret(comment))
    .filter(({ index }) => !scalars.some(({ entryStart, end }) => entryStart <= index && index < end))
    .map(({ 0: comment, index }) => ({ start: index, end: index + comment.length, text: "#" }));
}

export interface Redacted {
  files: Files;
  /** The variables whose values were left out. */
  names: string[];
  /** The variables that a credential is made from, which may be the inventory's. */
  behind: string[];
}

/**
 * Without the defaults of secret inputs, the passwords, keys and credentials, and the variables that those
 * are made from. `holdsSecret` tells a text that has the value of a known secret in it.
 */
export function withoutSecrets(files: Files, holdsSecret = (_text: string) => false): Redacted {
  const own = Object.entries(files).filter(([file]) => !isBuiltIn(file));
  if (!own.some(([, text]) => MAY_HOLD_ONE.test(text) || holdsCredential(text) || holdsSecret(text)))
    return { files, names: [], behind: [] };
  const parsed = own.map(([file, text]) => ({ file, text, scalars: scalarsOf(text, file) }));
  const read = new VariablesRead();
  const behind = new Set<string>();
  // A password's template may read the address or the user, which are no secrets.
  const isLogin = (leaf: Leaf) => leaf.path.some((key) => PASSWORD_VARIABLES.has(key));
  const isPassword = (leaf: Leaf) =>
    isLogin(leaf) ||
    isUnderCredential(leaf) ||
    variablesAt(leaf).some((name) => read.spells(name) && !name.startsWith("ansible_"));
  const rest = new Set(parsed.flatMap(({ scalars }) => scalars));
  for (let found = [...rest].filter(isPassword); found.length > 0; found = [...rest].filter(isPassword)) {
    for (const leaf of found) {
      rest.delete(leaf);
      read.addTemplates(leaf.text);
      for (const name of namesReadBy(leaf.text)) behind.add(name);
    }
  }
  const isPlain = (leaf: Leaf) =>
    isUnderCredential(leaf) && !isLogin(leaf)
      ? (isLiteralCredential(leaf.text) && !/^\d{1,3}$/.test(leaf.text)) ||
        (leaf.inSecret === true && spellsValue(leaf.text))
      : !REFERENCE.test(leaf.text);
  // Names and descriptions are prose, in which "token: ..." is no credential.
  const isProse = (leaf: Leaf) => variableOf(leaf) === undefined && PROSE.test(leaf.path.at(-1) ?? "");
  const names = new Set<string>();
  const copies = parsed.map(({ file, text, scalars }) => {
    const inputs = scalars.some(isDefault) ? secretInputs(text, file) : [];
    const isSecret = (leaf: Leaf) =>
      (isDefault(leaf) && inputs.includes(leaf.path[1] ?? "")) ||
      (!rest.has(leaf) && isPlain(leaf)) ||
      isWithheldText(leaf.text) ||
      leaf.text === WITHHELD ||
      holdsKey(leaf.text) ||
      (!isProse(leaf) && (holdsSecret(leaf.text) || holdsCredential(asScript(leaf))));
    const secrets = scalars.filter(isSecret);
    for (const name of secrets.map(variableOf)) if (name !== undefined) names.add(name);
    const edits = secrets.map((leaf) => ({ ...leaf, text: `"${WITHHELD}"` }));
    const comments = scalars.length > 0 ? secretComments(text, scalars, holdsSecret) : [];
    return [file, replaceAt(text, [...edits, ...comments])];
  });
  return { files: { ...files, ...Object.fromEntries(copies) }, names: [...names], behind: [...behind] };
}

function restore(copy: string, file: string, elsewhere: boolean): string {
  const now = (elsewhere ? undefined : orNothing(() => readTextFile(file, LIMITS.playbookBytes))) ?? "";
  const placeOf = ({ path }: Leaf) => JSON.stringify(path);
  const current = new Map(
    scalarsOf(now, file).map((leaf) => [placeOf(leaf), now.slice(leaf.start, leaf.end)]),
  );
  const stored = scalarsOf(copy, file);
  const withheld = stored.filter(({ text }) => text === WITHHELD);
  // A task's place is a number, which names another task once one has been put in or taken out.
  const isRearranged = [...current.keys()].join() !== [...new Set(stored.map(placeOf))].join();
  const isMoved = (leaf: Leaf) =>
    isRearranged && variableOf(leaf) === undefined && !leaf.path.some((key) => PASSWORD_VARIABLES.has(key));
  return replaceAt(
    copy,
    withheld.map((leaf) => {
      const text = current.get(placeOf(leaf));
      if (text !== undefined && !isMoved(leaf)) return { ...leaf, text };
      // Without its default, an input is asked for.
      if (isDefault(leaf) && leaf.path.length === 3 && leaf.entryStart < leaf.start)
        return {
          start: leaf.entryStart,
          end: leaf.end + (/^ *,/.exec(copy.slice(leaf.end))?.[0].length ?? 0),
          text: "",
        };
      return isDefault(leaf)
        ? { ...leaf, text: `"${WITHHELD}"` }
        : { ...leaf, text: JSON.stringify(withheldText(variableOf(leaf))) };
    }),
  );
}

/**
 * With the secrets that the files hold now, at the same keys, unless the run was made `elsewhere`. One that
 * is gone stops the run where it is used.
 */
export function withSecrets(copies: Files, elsewhere = false): Files {
  return Object.fromEntries(
    Object.entries(copies).map(([file, copy]) => [
      file,
      copy.includes(WITHHELD) ? restore(copy, file, elsewhere) : copy,
    ]),
  );
}
