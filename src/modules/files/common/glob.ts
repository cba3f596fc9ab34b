import { globSource } from "../../../base/text/wildcard.ts";

/** A pattern of `*`, `?` and `[...]` as an expression that must match a whole name. */
export function globRegex(pattern: string): RegExp {
  return new RegExp(`^${globSource(pattern)}$`, "su");
}
