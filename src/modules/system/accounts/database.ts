import * as z from "zod";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { parseJson } from "../../../base/values/parse.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";

export type Table = "passwd" | "group" | "shadow" | "gshadow";

/** The fields of one line of a table. The first is the name, and in passwd and group the third is the number. */
export type Row = string[];

/** By `TABLE NAME`. Null is a row that goes. */
const plannedSchema = z.record(z.string(), z.array(z.string()).nullable());
export type PlannedRows = z.infer<typeof plannedSchema>;

export const PLANNED_ROWS = "rows of the account tables";

/** What a dry run has planned so far. */
export const plannedRows = (host: HostReader): PlannedRows =>
  parseJson(plannedSchema, host.planned(PLANNED_ROWS) ?? "{}") ?? {};

export const rowsIn = (text: string): Row[] =>
  text.split("\n").flatMap((line) => (line ? [line.split(":")] : []));

/** The rows once the planned ones have taken their places. */
export function withPlanned(rows: Row[], table: Table, planned: PlannedRows): Row[] {
  const own = Object.entries(planned).flatMap(([key, row]) =>
    row && key.startsWith(`${table} `) ? [row] : [],
  );
  return [...rows.filter(([name]) => !Object.hasOwn(planned, `${table} ${name}`)), ...own];
}

export const rowFor = (rows: Row[], key: string) =>
  (/^\d+$/.test(key) ? rows.find((row) => row[2] === key) : undefined) ?? rows.find(([name]) => name === key);

export const NO_SUCH_KEY = 2;

/** Asks the name service, which also knows a directory's users and groups. */
export async function askFor(host: HostReader, table: "passwd" | "group", keys: string[]): Promise<Row[]> {
  if (keys.length === 0) return [];
  // Busybox has no getent.
  const output = await host.run(
    sh`command -v getent >/dev/null || exec cat /etc/${table}; exec getent -- ${table} ${keys}`,
  );
  return rowsIn(
    outputOf(output.code === NO_SUCH_KEY ? { ...output, code: 0 } : output, `look up ${keys.join(", ")}`),
  );
}

/** A user or group by name or number, with those that a dry run has planned. */
export async function lookUp(
  host: HostReader,
  table: "passwd" | "group",
  key: string,
): Promise<Row | undefined> {
  const planned = plannedRows(host);
  return (
    rowFor(withPlanned([], table, planned), key) ??
    rowFor(withPlanned(await askFor(host, table, [key]), table, planned), key)
  );
}

export interface Account {
  name: string;
  uid: number;
  gid: number;
  home: string;
}

export const accountOf = ([name = "", , uid, gid, , home = ""]: Row): Account => ({
  name,
  uid: Number(uid),
  gid: Number(gid),
  home,
});

export async function requireUser(host: HostReader, name: string): Promise<Account> {
  const row = await lookUp(host, "passwd", name);
  if (row?.[0] !== name) throw new TaskFailure(`the host has no user named "${name}"`);
  return accountOf(row);
}
