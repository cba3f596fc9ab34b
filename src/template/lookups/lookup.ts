import type { Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import type { Named } from "../library/builtin.ts";
import { toBool } from "../library/scalars.ts";
import { asString } from "../python/kinds.ts";
import { toText } from "../python/text.ts";
import type { Scope } from "../scope.ts";

export interface Lookup {
  keywords: string[];
  /** Ansible runs it, and checks its keywords. */
  isPlugin?: true;
  /** `folder` is given by a `with_` loop: the one where its task looks for files. */
  run(terms: Value[], named: Named, scope: Scope, folder?: string): Value[];
}

/** A lookup whose terms are texts, each of which gives some items. */
export function eachText(
  keywords: string,
  read: (term: string, named: Named, scope: Scope) => Value[],
): Lookup {
  return {
    keywords: keywords.split(" ").filter(Boolean),
    run: (terms, named, scope) => terms.map(asString).flatMap((term) => read(term, named, scope)),
  };
}

/** A lookup that also takes its options in a term, as in `port file=db.ini`. `read` gets the other words. */
export function withInlineOptions(keywords: string, read: Parameters<typeof eachText>[1]): Lookup {
  return eachText(keywords, (term, named, scope) => {
    const options = new Map(named);
    const rest = term.replace(/(?:^|\s+)(\w+)=("[^"]*"|'[^']*'|\S*)/g, (_, name: string, value: string) => {
      if (!keywords.split(" ").includes(name))
        fail(`the lookup has no option "${name}"`, `it takes ${keywords}`);
      options.set(name, value.replace(/^(["'])(.*)\1$/s, "$2").replaceAll("\\t", "\t"));
      return "";
    });
    return read(rest.trim(), options, scope);
  });
}

export const textOption = (named: Named, name: string, otherwise: string) =>
  toText(named.get(name) ?? otherwise);

export function flagOption(named: Named, name: string, otherwise: boolean): boolean {
  const value = named.get(name) ?? otherwise;
  return toBool(value) || /^[ty]$/i.test(toText(value));
}

export function integerOption(named: Named, name: string, otherwise: number): number {
  const text = textOption(named, name, String(otherwise));
  return /^\s*[-+]?\d{1,15}(?:\.0*)?\s*$/.test(text)
    ? Number(text)
    : fail(`the lookup's ${name} must be an integer`);
}
