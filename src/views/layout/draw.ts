import { type Block, type Item, MARKS } from "./blocks.ts";
import { codeLines } from "./code-lines.ts";
import { drawCode } from "./draw-code.ts";
import { narrowed, type Style } from "./style.ts";
import { renderTable } from "./table.ts";
import { hang, indent, oneLine, wrap } from "./text.ts";
import { widthOf } from "./width.ts";

/** The note follows the text where it fits, and goes under it elsewhere. */
function withNote(lines: string[], note: string | undefined, style: Style, paint: (line: string) => string) {
  const painted = lines.map(paint);
  if (!note) return painted;
  const remark = oneLine(note);
  return widthOf(lines.at(-1) ?? "") + 2 + widthOf(remark) <= style.width
    ? painted.with(-1, `${painted.at(-1)}  ${style.dim(remark)}`)
    : [...painted, ...indent(wrap(remark, style.width - 2).map(style.dim))];
}

function drawItem({ text, mark, hosts, note, body = [] }: Item, style: Style): string[] {
  const inner = narrowed(style, mark ? 2 : 0);
  const label = hosts ? `${oneLine(hosts)}:` : "";
  const paint = (line: string) =>
    label && line.startsWith(label) ? style.cyan(label) + line.slice(label.length) : line;
  const hanging = label ? 2 : 0;
  const whole = label ? `${label} ${text}` : text;
  const [first = "", ...rest] = wrap(whole, inner.width - hanging);
  const wrapped = [first, ...indent(rest, hanging)];
  // After the last of several lines, the note would seem to be about that line alone.
  const noted = wrap(whole.split("\n", 1)[0] ?? "", inner.width - hanging).length || 1;
  const lines = [...withNote(wrapped.slice(0, noted), note, inner, paint), ...wrapped.slice(noted)];
  const head = mark ? hang(`${style[MARKS[mark].tone](MARKS[mark].sign)} `, lines, 2) : lines;
  const depth = mark && body.some(({ kind }) => kind !== "code") ? 4 : 2;
  return [...head, ...indent(draw(body, narrowed(style, depth)), depth)];
}

/** A command is never wrapped, so that it can be copied. */
function drawCommands(commands: { command: string; purpose: string }[], style: Style): string[] {
  const widest = Math.max(...commands.map(({ command }) => command.length));
  const beside = commands.every(({ purpose }) => widest + purpose.length + 4 <= style.width);
  return commands.flatMap(({ command, purpose }) => {
    const line = oneLine(command);
    return beside
      ? [`${style.bold(line)}${"".padEnd(widest - line.length)}  ${style.dim(`# ${oneLine(purpose)}`)}`]
      : [...wrap(purpose, style.width - 2).map((text) => style.dim(`# ${text}`)), style.bold(line)];
  });
}

function drawBlock(block: Block, style: Style): string[] {
  switch (block.kind) {
    case "heading": {
      const paint = (line: string) => style.bold(block.tone ? style[block.tone](line) : line);
      return ["", ...withNote(wrap(block.text, style.width), block.note, style, paint)];
    }
    case "item":
      return drawItem(block, style);
    case "code":
      return codeLines(block).flatMap((line) => drawCode(line, style));
    case "table":
      return renderTable(block.table, style, block.unbroken);
    case "facts": {
      const column = Math.max(...block.facts.map(({ label }) => label.length)) + 2;
      return block.facts.flatMap(({ label, value }) =>
        hang(style.dim(label.padEnd(column)), wrap(value, style.width - column), column),
      );
    }
    case "commands":
      return indent(drawCommands(block.commands, narrowed(style, 2)));
  }
}

/** Blocks as lines for a terminal or a log. */
export function draw(blocks: Block[], style: Style): string[] {
  return blocks.flatMap((block) => drawBlock(block, style));
}
