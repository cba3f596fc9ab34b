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

/** The quote that is still open at the end of `code`. A `$( )` starts afresh, even in double quotes. */
function openQuote(code: string): string | undefined {
  const open: string[] = [];
  for (let at = 0; at < code.length; at++) {
    const [mark, inside] = [code.charAt(at), open.at(-1)];
    if (mark === (inside === "#" ? "\n" : inside)) open.pop();
    else if (inside === "'" || inside === "#") continue;
    else if (mark === "\\") at++;
    else if (mark === "(" && (inside !== '"' || code[at - 1] === "$")) open.push(")");
    else if (inside !== '"' && (/['"]/.test(mark) || (mark === "#" && /^\s?$/.test(code.charAt(at - 1)))))
      open.push(mark);
  }
  return open.slice(-1).find((mark) => mark === "'" || mark === '"');
}

/** `before` is the command so far. */
export function guardShell(text: string, { value, source }: Output, before: string): void {
  const found = SHELL_SYNTAX.exec(text)?.[0];
  if (found === undefined || isFilter(value, "safe")) return;
  if (!isMarkedForShell(value)) {
    fail(
      `the value of ${source} holds shell syntax (${found === "\n" ? "a newline" : found})`,
      "end it with | quote to pass it as one word, or with | safe to run it as code",
    );
  }
  // Inside the author's own quotes, those that the filter adds protect nothing.
  const around = openQuote(before);
  if (around && (around === '"' ? /["`$\\]/ : SHELL_SYNTAX).test(text.replaceAll("'", ""))) {
    fail(
      `the value of ${source} holds shell syntax, and the ${around} around it undoes | quote`,
      "move it outside the quotes",
    );
  }
}
