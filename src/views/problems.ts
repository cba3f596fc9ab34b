import { formatPlace, type Place, type Problem } from "../base/errors/problem.ts";
import { type Stream, type Style, styleFor } from "./layout/style.ts";
import { hang, indent, linesOf, oneLine, wrap } from "./layout/text.ts";
import { cut, widthOf } from "./layout/width.ts";

const LONGEST_EXCERPT = 160;

/** The source line and its underline. Of a long line, only the part around the fault is kept. */
function quoteSource({ excerpt = "", column, length = 1 }: Place, room: number): [string, string] {
  const text = linesOf(excerpt).join(" ");
  if (column === undefined) return [cut(text, room), ""];
  // Tabs and escape codes grow when they are made printable, and the underline must follow.
  const upTo = (offset: number) =>
    linesOf(`${excerpt.slice(0, offset)}.`)
      .join(" ")
      .slice(0, -1);
  const before = upTo(column - 1);
  const size = Math.max(widthOf(upTo(column - 1 + length)) - widthOf(before), 1);
  const isFarAlong = widthOf(text) > room && widthOf(before) > room / 2;
  const lead = isFarAlong ? `…${before.slice(1 - Math.floor(room / 3))}` : before;
  const underline = " ".repeat(widthOf(lead)) + "^".repeat(size);
  return [cut(lead + text.slice(before.length), room), underline.slice(0, room)];
}

function renderProblem({ message, place, hint, warning }: Problem, style: Style): string[] {
  const [label, paint] = warning ? ["warning:", style.yellow] : ["error:", style.red];
  const lead = label.length + 1;
  const lines = hang(`${style.bold(paint(label))} `, wrap(message, style.width - lead).map(style.bold), lead);
  if (place) lines.push(`  ${style.cyan(oneLine(formatPlace(place)))}`);
  if (place?.excerpt !== undefined) {
    const number = `  ${place.line ?? ""} | `;
    const room = Math.min(style.width - number.length, LONGEST_EXCERPT);
    const [source, underline] = quoteSource(place, room);
    const marks = style.dim("| ".padStart(number.length)) + paint(underline);
    lines.push(style.dim(number) + source);
    if (underline && hint && !hint.includes("\n") && underline.length + hint.length < room) {
      return [...lines, `${marks} ${oneLine(hint)}`];
    }
    if (underline) lines.push(marks);
  }
  return hint ? [...lines, ...indent(wrap(hint, style.width - 2))] : lines;
}

/** The cause, the place and what to do, for each problem. The text ends with a newline. */
export function renderProblems(problems: Problem[], stream: Stream): string {
  const style = styleFor(stream);
  return problems.map((problem) => `${renderProblem(problem, style).join("\n")}\n`).join("\n");
}

export function printProblems(problems: Problem[]): void {
  process.stderr.write(renderProblems(problems, process.stderr));
}

export function warn(message: string, hint?: string): void {
  printProblems([{ message, hint, warning: true }]);
}
