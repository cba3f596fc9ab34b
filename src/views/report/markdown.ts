import type { Table } from "../../base/display.ts";
import { type Block, type Item, MARKS } from "../layout/blocks.ts";
import { type CodeLine, caretsUnder, codeLines, textOf } from "../layout/code-lines.ts";
import { isNumeric } from "../layout/table.ts";
import { indent, linesOf, oneLine } from "../layout/text.ts";

/** Escapes only what Markdown would interpret, since people also read the source. */
const MARKUP = new RegExp(
  [
    /[\\`*<>|~&#$@]/,
    // An underscore inside a word is no emphasis, and brackets are a link only before ( or a colon.
    /(?<![a-z\d])_|_(?![a-z\d])|(?<=\])[(:]/,
    // A list, a rule or a check box.
    /^[-=[]|^\+(?!\d)|(?<=^\d+)[.)]/,
    // An address or an emoji.
    /:(?=\/\/|[a-z][\w+-]*:)|(?<=www)\./,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);

/** Escapes untrusted text, so that Markdown shows it literally. */
function literal(text: string): string {
  return oneLine(text).trim().replace(MARKUP, "\\$&");
}

/** The fence is longer than any run of backticks inside. */
function fenced(lines: string[], language: string): string[] {
  const longest = (lines.join("\n").match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return [fence + language, ...lines, fence];
}

/** Markdown cannot highlight in a code block. Carets stand on a line whose sign is `?`, which no line of a diff has. */
function withCarets({ spans, needsCarets }: CodeLine): string[] {
  const carets = needsCarets && caretsUnder(spans);
  return [textOf(spans), ...(carets ? [`?${carets.slice(1)}`] : [])];
}

function tableLines(table: Table): string[] {
  const row = (cells: string[]) => `| ${cells.join(" | ")} |`;
  const cellsOf = (cells: Table["rows"][number]) =>
    table.columns.map((_, column) => literal(String(cells[column] ?? "")));
  return [
    row(cellsOf(table.columns)),
    row(table.columns.map((_, column) => (isNumeric(table, column) ? "--:" : "---"))),
    ...table.rows.map((cells) => row(cellsOf(cells))),
  ];
}

const noteText = (note?: string) => (note ? ` (${literal(note)})` : "");

function itemLines({ text, mark, hosts, note, body = [] }: Item): string[] {
  const [first = "", ...rest] = linesOf(text);
  const lead = [
    mark && MARKS[mark].sign.replace("-", "–"),
    hosts && `**${literal(hosts)}**:`,
    literal(first),
  ];
  const inner: Block[] = rest.length > 0 ? [{ kind: "code", text: rest.join("\n") }, ...body] : body;
  const gap = inner.length > 0 && inner[0]?.kind !== "item" ? [""] : [];
  return [`- ${lead.filter(Boolean).join(" ")}${noteText(note)}`, ...gap, ...indent(markdownLines(inner))];
}

function blockLines(block: Block): string[] {
  switch (block.kind) {
    case "heading":
      return [`${block.minor ? "###" : "##"} ${literal(block.text)}${noteText(block.note)}`];
    case "item":
      return itemLines(block);
    case "code":
      return fenced(codeLines(block).flatMap(withCarets), block.language ?? "text");
    case "table":
      return tableLines(block.table);
    case "facts":
      return block.facts.map(({ label, value }) => `- **${label}:** ${literal(value)}`);
    case "commands":
      return fenced(
        block.commands.map(({ command, purpose }) => `${oneLine(command)}  # ${oneLine(purpose)}`),
        "sh",
      );
  }
}

function markdownLines(blocks: Block[]): string[] {
  return blocks.flatMap((block, index) => {
    const previous = blocks[index - 1];
    const joined = !previous || (previous.kind === "item" && block.kind === "item");
    return [...(joined ? [] : [""]), ...blockLines(block)];
  });
}

/** GitHub-flavoured Markdown. */
export function toMarkdown(title: string, blocks: Block[]): string {
  return `# ${literal(title)}\n\n${markdownLines(blocks).join("\n")}\n`;
}
