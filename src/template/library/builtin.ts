import { didYouMean } from "../../base/errors/suggest.ts";
import type { Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import { findPlugin } from "../plugins.ts";

export type Named = ReadonlyMap<string, Value>;

/** A filter, test or method. `input` is the value before the `|`, the `is` or the dot. */
export interface Builtin {
  /** Refuses arguments that cannot fit. It needs no values, so it runs when a template is parsed. */
  check(name: string, count: number, keywords: string[]): void;
  call(input: Value, args: Value[], named: Named): Value;
  /** Its input and arguments may be undefined. */
  takesMissing?: boolean;
  /** Its input may be a Vault value that no password opens. */
  takesEncrypted?: boolean;
}

export type Builtins = Record<string, Builtin>;

/** `signature` has Python's names for the parameters, with `?` after those that `run` has a default for. */
export function builtin(signature: string, run: (input: Value, ...args: Value[]) => Value): Builtin {
  const parameters = signature.split(" ").filter(Boolean);
  const names = parameters.map((parameter) => parameter.replace("?", ""));
  const takes = names.length === 0 ? "it takes none" : `it takes ${names.join(", ")}`;
  return {
    check(name, count, keywords) {
      if (count > names.length) fail(`${name} has too many arguments`, takes);
      for (const keyword of keywords) {
        if (!names.includes(keyword))
          fail(`${name} has no argument "${keyword}"`, didYouMean(keyword, names) ?? takes);
        if (names.indexOf(keyword) < count) fail(`${name} is given "${keyword}" twice`);
      }
      const absent = parameters.slice(count).find((one) => !one.endsWith("?") && !keywords.includes(one));
      if (absent) fail(`${name} needs the argument "${absent}"`, takes);
    },
    call(input, args, named) {
      if (named.size === 0) return run(input, ...args);
      // A gap is undefined, which selects the parameter's default.
      return run(
        input,
        ...(names.map((name, at) => (at < args.length ? args[at] : named.get(name))) as Value[]),
      );
    },
  };
}

/** Takes any number of arguments, and the given keywords (any, if none are listed). */
export function variadic(call: Builtin["call"], keywords?: string): Builtin {
  const options = keywords === undefined ? undefined : builtin(keywords, () => null);
  return { call, check: (name, _count, given) => options?.check(name, 0, given) };
}

/** Finds a filter or a test that the site's Ansible has, and checks the arguments of. */
export const fromPlugin = (kind: "filter" | "test") => (name: string) => {
  const plugin = findPlugin(kind, name);
  return plugin && variadic((input, args, named) => plugin([input, ...args], named));
};

export function takingMissing(plain: Builtin): Builtin {
  return { ...plain, takesMissing: true };
}

/** The builtins of one kind, with the nearest thing that works for a name that is not among them. */
export class Catalogue<T = Builtin> {
  private readonly entries: Map<string, T>;

  constructor(
    private readonly kind: string,
    entries: Record<string, T>,
    private readonly hints: Record<string, string> = {},
    /** Looks for a name that is not built in. */
    private readonly elsewhere?: (name: string) => T | undefined,
  ) {
    this.entries = new Map(Object.entries(entries));
  }

  names(): string[] {
    return [...this.entries.keys()];
  }

  has(name: string): boolean {
    return this.entries.has(name);
  }

  find(name: string): T {
    const short = name.replace(/^ansible\.(?:builtin|legacy)\./, "");
    const entry = this.entries.get(short) ?? this.elsewhere?.(name);
    if (entry) return entry;
    const last = short.slice(short.lastIndexOf(".") + 1);
    const alternative = Object.entries(this.hints).find(([names]) => names.split(" ").includes(last))?.[1];
    const plain = this.names().filter((one) => !one.includes("."));
    const inCollection = this.names().find((one) => one.endsWith(`.${last}`));
    const hint =
      alternative ??
      (inCollection && `did you mean "${inCollection}"?`) ??
      didYouMean(last, plain) ??
      `these are: ${plain.sort().join(", ")}`;
    return fail(`the ${this.kind} "${name}" is not supported`, hint);
  }
}
