import type { Value } from "../base/values/value.ts";

/** What a template can see. Values are data: a string that `get` returns is never evaluated. */
export interface Scope {
  /** Undefined if there is no such variable. May throw `TemplateError` or `Unread`. */
  get(name: string): Value | undefined;
  /** For suggestions. */
  names(): Iterable<string>;
  /** Where the `file` lookup searches; the first is where `pipe` runs. */
  folders: readonly string[];
  /** Reads the first of these files that is there, in place of the `file` lookup. May throw `Refusal`. */
  readFile?(candidates: string[], options: { optional: boolean; maxBytes: number }): Buffer | undefined;
  /** Told the name that an `env` lookup reads. */
  readsEnvironment?(name: string): void;
  /** Throws if the `pipe` lookup may not run its command. */
  beforeCommand?(): void;
  /** Told the texts that each expression made and read, so that what came of a secret can be masked. */
  printed?(texts: () => string[], sources: () => string[]): void;
  /** Told of each lookup, which may give another value next time. */
  lookedUp?(): void;
}
