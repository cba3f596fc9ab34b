import { holdsKey } from "../secrets.ts";
import { holdsCredential, isCredentialName, isCredentialValue } from "../text/credentials.ts";
import { type Key, Unreadable, type Value } from "./value.ts";

/** Stands for a variable that a run left out of its copies, and that has not been given again. */
export class Withheld extends Unreadable {
  readonly advice: string;

  constructor(name: string, source?: string) {
    super("cut", `"${name}" holds a secret, so the run did not store it`);
    this.advice = `${source ? `Put it in ${source}, or give` : "Give"} it with -e @FILE, and try again.`;
  }
}

const TAGS = /\{[{%].*?[%}]\}/gs;

/** The scalars of a variable, each with whether it stands under a credential's name. */
function* scalarsOf(key: Key, value: Value, under = false): Generator<[text: string, named: boolean]> {
  const named = under || (typeof key === "string" && isCredentialName(key));
  if (typeof value === "string") yield [value, named];
  // A shorter number is a count, as in `pass: 2`.
  else if (typeof value === "bigint" || (typeof value === "number" && value > 999)) yield [`${value}`, named];
  else if (Array.isArray(value)) for (const item of value) yield* scalarsOf(null, item, named);
  // A subclass, such as that of `hostvars`, works its values out as they are read.
  else if (value instanceof Map && value.constructor === Map)
    for (const [inner, item] of value) yield* scalarsOf(inner, item, named);
}

/** Whether the text is a credential, and does not only say where one is found. */
export const isLiteralCredential = (text: string) => isCredentialValue(text.replace(TAGS, "").trim());

/** The texts that stand under a credential's name in a variable, at any depth. */
export function credentialsIn(name: Key, value: Value): string[] {
  const found: string[] = [];
  for (const [text, named] of scalarsOf(name, value))
    if (named && isLiteralCredential(text)) found.push(text);
  return found;
}

/** The variables that a text's templates may read. Logins need the `ansible_*` ones, which are no secrets. */
export function namesReadBy(text: string): string[] {
  return (text.match(TAGS) ?? []).flatMap(
    (tag) => tag.replace(/'[^']*'|"[^"]*"/g, "").match(/(?<![\w.])(?!ansible_)[a-z_]\w*/gi) ?? [],
  );
}

/**
 * The variables that hold a private key or a credential, and those that a credential is made from, as in
 * `db_password: "{{ vault_db }}"`. `behind` are the names that credentials elsewhere are made from.
 */
export function credentialNames(
  sets: Iterable<ReadonlyMap<Key, Value>>,
  behind: Iterable<string> = [],
): Set<string> {
  // Hosts share most of their values.
  const values = new Map<string, Set<Value>>();
  for (const set of sets)
    for (const [name, value] of set)
      values.set(`${name}`, (values.get(`${name}`) ?? new Set<Value>()).add(value));
  const found = new Set<string>();
  const sources = new Set(behind);
  const examine = (name: string, isSource: boolean) => {
    for (const value of values.get(name) ?? []) {
      if (value instanceof Withheld) found.add(name);
      for (const [text, named] of scalarsOf(name, value, isSource)) {
        if ((named && isLiteralCredential(text)) || holdsKey(text) || holdsCredential(text)) found.add(name);
        if (named) for (const source of namesReadBy(text)) sources.add(source);
      }
    }
  };
  for (const name of values.keys()) examine(name, false);
  for (const name of sources) examine(name, true);
  return found;
}
