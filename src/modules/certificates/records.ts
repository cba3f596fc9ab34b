import * as z from "zod";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import type { HostReader } from "../../host/reader.ts";
import { listingOf } from "../../host/replies/output.ts";
import { library } from "../../host/shell.ts";
import source from "./records.sh?raw";

export const RECORD_FUNCTIONS = library(source);

const recordShape = z.tuple([z.string().regex(/^[a-z-]+$/), z.string(), z.string()]);

/** What the functions of records.sh print of one thing. */
export interface HostRecord {
  kind: string;
  name: string;
  body: string;
}

export function parseRecords(printed: string): HostRecord[] {
  const fields = printed.split("\0");
  const records: HostRecord[] = [];
  for (let at = 0; at + 1 < fields.length; at += 3) {
    const parsed = recordShape.safeParse(fields.slice(at, at + 3));
    // What was printed may hold a key, so it is not quoted.
    if (!parsed.success) throw new TaskFailure("the host's answer about its certificates is garbled");
    const [kind, name, body] = parsed.data;
    records.push({ kind, name, body });
  }
  return records;
}

/** Runs code that uses records.sh. `doing` completes "cannot ...". */
export async function readRecords(host: HostReader, code: Command, doing: string): Promise<HostRecord[]> {
  return parseRecords(await listingOf(host, sh`${RECORD_FUNCTIONS}${code}`, doing));
}

export const ofKind = (records: HostRecord[], kind: string) => records.filter((one) => one.kind === kind);
