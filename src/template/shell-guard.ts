import { fail } from "./error.ts";
import { FILTERS } from "./library/filters.ts";
import { constantText } from "./syntax/calls.ts";
import type { Expression, Output } from "./syntax/tree.ts";

const SHELL_SYNTAX = /['"`$;|&<>()\\\n]/;

function isFilter(node: Expression, name: string): node is Expression & { kind: "filter" } {
  return node.kind === "filter" && node.target === FILTERS.find(name);
}

/** `map('quote') | join(' ')` makes one word of each item. */
function quotesEachItem(node: Expression): boolean {
  if (!isFilter(node, "join") || constantText(node.args[0]) !== " ") return false;
  const list = isFilter(node.input, "list") ? node.input.input : node.input;
  return isFilter(list, "map") && constantText(list.args[0]) === "quote";
}

/** Whether the author has said what the value is to a shell: words, or code. */
export function isMarkedForShell(node: Expression): boolean {
  return isFilter(node, "quote") || isFilter(node, "safe") || quotesEachItem(node);
}

export function guardShell(text: string, { value, source }: Output): void {
  const found = SHELL_SYNTAX.exec(text)?.[0];
  if (found === undefined || isMarkedForShell(value)) return;
  fail(
    `the value of ${source} holds shell syntax (${found === "\n" ? "a newline" : found})`,
    "end it with | quote to pass it as one word, or with | safe to run it as code",
  );
}
