import { didYouMean } from "../../base/suggest.ts";
import { TaskFailure } from "../../base/task-failure.ts";

/** One line of `show stat`, by column name. Empty cells are left out. */
export type StatRow = Record<string, string | number | undefined>;

const TYPES = { backend: 1, server: 2 };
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
  const totals = ofType(TYPES.backend, backend);
  if (backend !== undefined && totals.length === 0) {
    const known = ofType(TYPES.backend).map((row) => String(row.pxname));
    throw unknownName("the running HAProxy has no backend", backend, known);
  }
  return { totals, servers: ofType(TYPES.server, backend) };
}
