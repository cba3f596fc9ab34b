import { quote } from "../../base/shell.ts";
import { fail } from "../error.ts";
import type { Scope } from "../scope.ts";
import { outputOf } from "./outside.ts";

/** A template cannot wait for Node's own requests. The `options` are in no process list. */
export function curl(options: string[][], flags: string[], lookup: string, scope: Scope): string {
  if (options.flat().some((text) => /[\r\n]/.test(text)))
    fail(`an option of the ${lookup} lookup holds a line break`);
  const config = options
    .map(([name, value = ""]) => `${name} = "${value.replace(/["\\]/g, "\\$&")}"`)
    .join("\n");
  return outputOf(
    `printf %s ${quote(config)} | curl -q -sSLg --proto =http,https ${flags.join(" ")} -K -`,
    lookup,
    scope,
  );
}
