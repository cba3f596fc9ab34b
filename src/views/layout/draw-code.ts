import type { Span } from "./changed-words.ts";
import { type CodeLine, caretsUnder, textOf } from "./code-lines.ts";
import type { Style } from "./style.ts";
import { chunks, widthOf } from "./width.ts";

const NARROWEST = 20;

/** Breaks a line after spaces where it can. Nothing is dropped, so the rows add up to the line. */
function rowsOf(line: string, room: number): string[] {
  if (widthOf(line) <= room) return [line];
  const rows = [""];
  let used = 0;
  for (const word of line.split(/(?<= )(?! )/)) {
    // A word that no row could hold is broken anyway, so it first fills the row that has begun.
    const [start = ""] = widthOf(word) > room && used < room ? chunks(word, room - used) : [];
    for (const piece of [start, ...chunks(word.slice(start.length), room)]) {
      const width = widthOf(piece);
      const fits = used + width <= room;
      rows.push(fits ? rows.pop() + piece : piece);
      used = (fits ? used : 0) + width;
    }
  }
  return rows;
}

function wrapSpans(spans: Span[], room: number): Span[][] {
  const waiting = spans.toReversed();
  return rowsOf(textOf(spans), room).map(({ length }) => {
    const row: Span[] = [];
    for (let left = length, span = waiting.at(-1); left > 0 && span; span = waiting.at(-1)) {
      waiting.pop();
      row.push({ ...span, text: span.text.slice(0, left) });
      if (span.text.length > left) waiting.push({ ...span, text: span.text.slice(left) });
      left -= span.text.length;
    }
    return row;
  });
}

/**
 * A line that is too long goes on after a dotted bar. Without colour, its changed words get carets on a row that
 * has no bar, and so cannot be taken for the file's text.
 */
export function drawCode({ tone, spans, needsCarets }: CodeLine, style: Style): string[] {
  return wrapSpans(spans, Math.max(style.width - 2, NARROWEST)).flatMap((row, index) => {
    const text = row.map((span) => (span.changed ? style.inverse(span.text) : span.text)).join("");
    const line = style.dim(index > 0 ? "┆ " : "│ ") + (tone ? style[tone](text) : text);
    const carets = needsCarets && !style.coloured && caretsUnder(row);
    return carets ? [line, `  ${carets}`] : [line];
  });
}
