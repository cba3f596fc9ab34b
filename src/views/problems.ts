import { formatPlace, type Place, type Problem } from "../base/problem.ts";
import { type Stream, type Style, styleFor } from "./style.ts";
import { cut, hang, indent, linesOf, oneLine, wrap } from "./text.ts";

const LONGEST_EXCERPT = 160;

/** The source line and its underline. Of a long line, only the part around the fault is kept. */
function quoteSource({ excerpt = "", column, length = 1 }: Place, room: number): [string, string] {
  const text = linesOf(excerpt).join(" ");
  if (column === undefined) return [cut(text, room), ""];
  // Tabs and escape codes grow when they are made printable, and the underline must follow.
  const shownAt = (offset: number) => linesOf(`${excerpt.slice(0, offset)}.`).join(" ").length - 1;
  const start = shownAt(column - 1);
  const size = Math.max(shownAt(column - 1 + length) - start, 1);
  const dropped = text.length > room && start > room / 2 ? start - Math.floor(room / 3) : 0;
  const shown = dropped > 0 ? `…${text.slice(dropped + 1)}` : text;
  return [cut(shown, room), (" ".repeat(start - dropped) + "^".repeat(size)).slice(0, room)];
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
