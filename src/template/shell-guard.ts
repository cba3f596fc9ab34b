import { fail } from "./error.ts";
import { FILTERS } from "./library/filters.ts";
import { placeAfter, type ShellPlace } from "./shell-place.ts";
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

/** Inside double quotes: what ends them or is expanded. A `$` or a backslash is only itself before some characters. */
const ACTIVE_IN_DOUBLE = /["`]|\$(?![ |)/.,;])|\\(?![^$`"\\\n])/;

/** The first thing in the value that the shell would not take as text. */
function activeIn(text: string, { inside, isSure }: ShellPlace): string | undefined {
  const syntax = isSure && inside === "'" ? /'/ : isSure && inside === '"' ? ACTIVE_IN_DOUBLE : SHELL_SYNTAX;
  return syntax.exec(text)?.[0];
}

/** Where the quotes that `| quote` adds protect nothing: what is then dangerous, and the place's name. */
const UNDOING: Record<string, [RegExp, string]> = {
  "'": [SHELL_SYNTAX, "the ' around it"],
  '"': [/["`$\\]/, 'the " around it'],
  comment: [/\n/, "the comment around it"],
  "quoted here-document": [/\n/, "the here-document around it"],
  "here-document": [/[`$\\\n]/, "the here-document around it"],
};

function guardMarked(text: string, source: string, at: ShellPlace): void {
  const { inBackticks, delimiter } = at;
  const inside = at.inside ?? "";
  const bare = text.replaceAll("'", "");
  // A line break matters to a here-document only where it could end it.
  const joined = delimiter !== undefined && !bare.split("\n").some((line) => line.trim() === delimiter);
  const [danger, place] =
    inBackticks && /[`\\]/.test(text) ? [/./, "the ` around it"] : (UNDOING[inside] ?? []);
  if (!danger?.test(joined ? bare.replaceAll("\n", "") : bare)) return;
  fail(
    `the value of ${source} holds shell syntax, and ${place} undoes | quote`,
    inside.length > 1 ? "pass it in a variable, or end it with | safe" : "move it outside the quotes",
  );
}

/** `before` is the command so far. */
export type Guard = (text: string, tag: Output, before: string) => void;

export const shellGuard =
  (isPosix: boolean): Guard =>
  (text, { value, source }, before) => {
    if (!SHELL_SYNTAX.test(text) || isFilter(value, "safe")) return;
    const place = placeAfter(before);
    if (isMarkedForShell(value)) return guardMarked(text, source, place);
    const isSure = isPosix && place.isSure;
    const found = activeIn(text, { ...place, isSure });
    if (found === undefined) return;
    const where = isSure && place.inside?.length === 1 ? "move it outside the quotes, and " : "";
    fail(
      `the value of ${source} holds shell syntax (${found === "\n" ? "a newline" : found})`,
      `${where}end it with | quote to pass it as one word, or with | safe to run it as code`,
    );
  };
