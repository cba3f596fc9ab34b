import type { Place } from "../../base/errors/problem.ts";
import { Encrypted } from "../../base/values/encrypted.ts";
import type { Value } from "../../base/values/value.ts";
import { decryptValue } from "../../base/vault/contents.ts";
import { keyring } from "../../base/vault/keyring.ts";
import { analyse, isTemplate, TemplateError, textsIn } from "../../template/index.ts";
import { affectedNamesIn } from "../affected.ts";
import type { Located } from "../load/located.ts";
import type { LoadSession } from "../load/session.ts";

const TAG = /\{\{[-+]?\s*(.*?)\s*[-+]?\}\}/gs;
/** Reads variables whose names the playbook's text does not give. */
export const READS_UNSEEN = /\b(?:lookup|query|q)\(\s*['"][\w.]*(?:vars|varnames|template)['"]/;
const ESCAPED_SEPARATOR = /\b(?:join|split)\(\s*(['"])[^'"]*\\[nt][^'"]*\1/;

export function holdsTemplate(value: Value): boolean {
  if (typeof value === "string") return isTemplate(value);
  if (value instanceof Encrypted) return true;
  if (value instanceof Map) return [...value].flat().some(holdsTemplate);
  return Array.isArray(value) && value.some(holdsTemplate);
}

/** Checks the syntax, and notes which variables it reads. */
export function checkSource(
  session: LoadSession,
  source: string,
  kind: "template" | "expression" | "file",
  place: () => Place,
): boolean {
  try {
    const { names, attributes, guarded, templates } = analyse(source, kind);
    const { usage } = session;
    // It reads variables that its own text does not name.
    if (templates || names.delete("vars") || READS_UNSEEN.test(source)) usage.incomplete = true;
    for (const name of [...names, ...attributes]) usage.mentioned.add(name);
    for (const name of affectedNamesIn(source)) usage.affected.add(name);
    for (const name of guarded) usage.guarded.add(name);
    for (const name of names) if (!guarded.has(name)) usage.needed.push({ name, place: place() });
    return true;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const { message, hint, line } = error;
    const inFile = line && { line, excerpt: source.split(/\r\n?|\n/)[line - 1] };
    session.report({ message, hint, place: { ...place(), ...inFile } });
    return false;
  }
}

/** As in Ansible, a backslash in a playbook's `{{ }}` starts no escape. */
function warnOfEscapes(at: Located, source: string): void {
  const [call] = source.match(TAG)?.flatMap((tag) => ESCAPED_SEPARATOR.exec(tag)?.[0] ?? []) ?? [];
  if (call === undefined) return;
  const hint = "put the whole value in YAML's double quotes, or use a {% for %} loop or splitlines()";
  at.warn(`${call}) takes the backslash as it is, and not as the start of a newline or a tab`, hint);
}

const checked = new WeakSet<object>();

/** Checks every text in a value. What aliases or imports share is checked once. */
export function checkTemplates(at: Located): boolean {
  const { value } = at;
  if (typeof value === "string") {
    if (!isTemplate(value)) return true;
    warnOfEscapes(at, value);
    return checkSource(at.session, value, "template", () => at.place);
  }
  if (value instanceof Encrypted && keyring().onlyChecks)
    at.session.unlessLocked(at.place, () => decryptValue(value));
  if (typeof value !== "object" || value === null || checked.has(value)) return true;
  checked.add(value);
  return at.children().map(checkTemplates).every(Boolean);
}

function readCondition(at: Located): string | undefined {
  const { value } = at;
  if (typeof value === "boolean" || typeof value === "number") return String(value);
  if (typeof value !== "string") {
    return at.mustBe(
      "an expression",
      value instanceof Map ? 'put quotes around one that holds ": "' : undefined,
    );
  }
  if (/^\s*(True|False)\s*$/.test(value)) return value.trim().toLowerCase();
  const expression = value.trim();
  return checkSource(at.session, expression, "expression", () => at.place) ? expression : undefined;
}

/** One expression or a list of them. */
export function readConditions(at: Located): string[] {
  return at.oneOrMany().flatMap((item) => (item.value === "" ? [] : (readCondition(item) ?? [])));
}

/** Text for people, which is no longer a template: `{{ port }}` becomes `<port>`. */
export function withPlaceholders(text: string): string {
  return text.replace(TAG, "<$1>").replace(/\{(?=[{%#])/g, "{ ");
}

/** Every word in the `{{ }}` of these values: the names that they may read. */
export function wordsInTags(values: Iterable<Value>): Set<string> {
  const tags = [...values].flatMap((value) => textsIn(value)).flatMap((text) => text.match(TAG) ?? []);
  return new Set(tags.join(" ").match(/\w+/g));
}
