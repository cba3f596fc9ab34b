import { didYouMean } from "../../base/errors/suggest.ts";
import { TaskFailure } from "../../base/errors/task-failure.ts";

/** One line of `show stat`, by column name. Empty cells are left out. */
export type StatRow = Record<string, string | number | undefined>;

export const ROW_TYPES = { frontend: 0, backend: 1, server: 2 };
const CELL = /(?:"((?:[^"]|"")*)"|([^,]*)),/g;

function cellsOf(line: string): string[] {
  return [...`${line},`.matchAll(CELL)].map(([, quoted, bare = ""]) => quoted?.replaceAll('""', '"') ?? bare);
}

export function parseStatRows(answer: string): StatRow[] {
  const [header = "", ...lines] = answer.split("\n");
  if (!header.startsWith("# pxname,")) {
    const hint = header.startsWith("Unknown command")
      ? "\nIf this is the master's socket, set master: true"
      : "";
    throw new TaskFailure(`HAProxy refused "show stat": ${header}${hint}`);
  }
  const columns = cellsOf(header.slice(2));
  return lines.filter(Boolean).map((line) => {
    const row: StatRow = {};
    for (const [index, cell] of cellsOf(line).entries()) {
      const column = columns[index];
      if (!column || cell === "" || column === "-") continue;
      row[column] = /^-?\d+$/.test(cell) && !column.endsWith("name") ? Number(cell) : cell;
    }
    return row;
  });
}

export function unknownName(what: string, name: string, known: string[]): TaskFailure {
  const hint = didYouMean(name, known) ?? `it has: ${known.join(", ") || "none"}`;
  return new TaskFailure(`${what} "${name}"; ${hint}`);
}

/** The rows of one backend, or of all: their totals, and their servers. */
export function backendRows(rows: StatRow[], backend?: string): { totals: StatRow[]; servers: StatRow[] } {
  const ofType = (type: number, name?: string) =>
    rows.filter((row) => row.type === type && (name === undefined || row.pxname === name));
  const totals = ofType(ROW_TYPES.backend, backend);
  if (backend !== undefined && totals.length === 0) {
    const known = ofType(ROW_TYPES.backend).map((row) => String(row.pxname));
    throw unknownName("the running HAProxy has no backend", backend, known);
  }
  return { totals, servers: ofType(ROW_TYPES.server, backend) };
}

export const cell = (row: StatRow, column: string) => Number(row[column] ?? 0);
export const sumOf = (rows: StatRow[], column: string) =>
  rows.reduce((sum, row) => sum + cell(row, column), 0);
export const takesTraffic = (row: StatRow) => /^(UP|no check)/.test(String(row.status));
export const atLimit = (row: StatRow) => row.slim !== undefined && cell(row, "scur") >= cell(row, "slim");

/** Whether a backend, with these servers, makes clients wait. A queue counts too: during `slowstart`, a server is full below its limit. */
export function isFull(total: StatRow, servers: StatRow[]): boolean {
  const serving = servers.filter(takesTraffic);
  const active = serving.some((row) => row.act) ? serving.filter((row) => row.act) : serving;
  // Under `balance source`, clients wait in the queue of their own server while the others have room.
  return active.length > 0 && (active.every(atLimit) || sumOf([total, ...active], "qcur") > 0);
}
