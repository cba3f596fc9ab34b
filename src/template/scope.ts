import type { Dict, Value } from "../base/values/value.ts";

/** What a template can see. Values are data: a string that `get` returns is never evaluated. */
export interface Scope {
  /** Undefined if there is no such variable. May throw `TemplateError` or `Unread`. */
  get(name: string): Value | undefined;
  /** For suggestions. */
  names(): Iterable<string>;
  /** The same place, with more variables, which other variables see too. */
  with?(locals: Dict): Scope;
  /** What ansible.cfg says to templates. */
  config?: { ansibleManaged?: string; hashiVault?: Record<string, string | undefined> };
  /** Where lookups search for files; the first is where `pipe` runs. */
  folders: readonly string[];
  /** Reads the first of these files that is there, in place of a lookup. May throw `Refusal`. */
  readFile?(candidates: string[], options: ReadOptions): Buffer | undefined;
  /** Asks something about a path of this machine. `look` answers, unless the run was begun on another. */
  lookAt?(question: string, path: string, look: () => string[]): string[];
  /** Throws if the `password` lookup may not write this file. */
  beforeWriting?(path: string): void;
  /** Told the name that an `env` lookup reads. */
  readsEnvironment?(name: string): void;
  /** Throws if a lookup may not run a command or send a request. */
  beforeCommand?(): void;
  /** In a test: gives a lookup's items in its place, or undefined to have it run. */
  answerLookup?(name: string, terms: Value[]): Value[] | undefined;
  /** The hosts of the inventory that a pattern matches. */
  matchHosts?(pattern: string): string[];
  /** Told the texts that each expression made and read, so that what came of a secret can be masked. */
  printed?(texts: () => string[], sources: () => string[]): void;
  /** Told of a secret that a lookup has read or made. */
  hide?(secret: string): void;
  /** Told of a value that Vault has decrypted, or of a file's content. */
  conceal?(plain: Value | Buffer): void;
  /** Told of each lookup that reads more than variables, and so may give another value next time. */
  lookedUp?(): void;
  /** Gives what `make` makes, or what it made for an earlier process. */
  vary?(wanted: Varying): string;
}

export interface ReadOptions {
  optional: boolean;
  maxBytes: number;
  /** The file is a secret, whatever reads it. */
  secret?: boolean;
}

/** The time, or the seed of random values. */
export interface Varying {
  kind: "clock" | "random" | "password";
  /** The template that wants it. */
  source: string;
  /** A condition may be tried again and again, and must see the clock move. */
  isCondition: boolean;
  make(): string;
}

/** The scope with some of its members replaced. */
export function amended(scope: Scope, members: Partial<Scope>): Scope {
  return new Proxy(scope, {
    get(_, name: keyof Scope) {
      const member = members[name] ?? scope[name];
      return typeof member === "function" ? member.bind(scope) : member;
    },
  });
}

/** The scope with variables that count only where it has none of that name. */
export function withFallbacks(scope: Scope, fallbacks: Record<string, Value>): Scope {
  const extra = new Map(Object.entries(fallbacks));
  return amended(scope, {
    get(name) {
      const value = scope.get(name);
      return value === undefined ? extra.get(name) : value;
    },
    names: () => [...scope.names(), ...extra.keys()],
  });
}
