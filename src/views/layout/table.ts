import type { Table } from "../../base/display.ts";
import type { Style } from "./style.ts";
import { oneLine, wrap } from "./text.ts";
import { chunks, widthOf } from "./width.ts";

const GAP = "  ";
const NARROWEST_COLUMN = 12;
/** Beside columns that stay whole, the others have to give more. */
const NARROWEST_BESIDE_UNBROKEN = 8;

/** Takes from the widest columns until the table fits, or none can give more. */
function fit(widths: number[], width: number, unbroken: number): number[] {
  const room = width - GAP.length * (widths.length - 1);
  const under = (limit: number) =>
    widths.map((own, column) => (column < unbroken ? own : Math.min(own, limit)));
  const narrowest = unbroken > 0 ? NARROWEST_BESIDE_UNBROKEN : NARROWEST_COLUMN;
  let limit = Math.min(Math.max(...widths), room);
  while (limit > narrowest && under(limit).reduce((a, b) => a + b, 0) > room) limit--;
  return under(Math.max(limit, narrowest));
}

export function isNumeric({ rows }: Table, column: number): boolean {
  const cells = rows.map((row) => row[column] ?? "").filter((cell) => cell !== "");
  return cells.length > 0 && cells.every((cell) => typeof cell === "number");
}

/** Aligned lines under a dim heading, numbers to the right. Cells are made printable here. */
export function renderTable(table: Table, style: Style, unbroken = 0): string[] {
  const grid = [table.columns, ...table.rows].map((row) =>
    table.columns.map((_, column) => oneLine(String(row[column] ?? ""))),
  );
  const natural = table.columns.map((_, column) =>
    grid.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? "")), 0),
  );
  const columns = fit(natural, style.width, unbroken).map((width, column) => ({
    width,
    numeric: isNumeric(table, column),
  }));
  return grid.flatMap((row, index) => {
    const cells = columns.map(({ width }, column) => {
      const cell = row[column] ?? "";
      return widthOf(cell) <= width ? [cell] : wrap(cell, width).flatMap((line) => chunks(line, width));
    });
    return Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, depth) => {
      const padded = columns.map(({ width, numeric }, column) => {
        const cell = cells[column]?.[depth] ?? "";
        const padding = " ".repeat(Math.max(width - widthOf(cell), 0));
        return numeric ? padding + cell : cell + padding;
      });
      const line = padded.join(GAP).trimEnd();
      return index === 0 ? style.dim(line) : line;
    });
  });
}
