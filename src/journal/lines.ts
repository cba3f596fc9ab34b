import { StringDecoder } from "node:string_decoder";
import { crc32 } from "node:zlib";
import * as z from "zod";
import { Refusal } from "../base/errors/problem.ts";
import { parseJson } from "../base/values/parse.ts";
import { FORMAT, type RunEvent } from "./events.ts";
import { EVENT_SCHEMAS } from "./schemas.ts";

/** What takes the place of the closing brace of a line's JSON. */
const endingOf = (crc: number) => `,"crc":"${crc.toString(16).padStart(8, "0")}"}`;
const ENDING_BYTES = endingOf(0).length;
const CHUNK_BYTES = 64 * 1024 * 1024;
/**
 * The first release skipped a line's number where an event was too large for a string. It then stopped, with
 * this in its summary, and changed nothing more. All that an undo needs is in such a journal.
 */
const SKIPPED_FOR_SIZE = ": Invalid string length. To go on";

/** The event's JSON, with the line's number, and the checksum of both as its last field. */
export function encodeLine(event: RunEvent, number: number): string {
  const open = `${JSON.stringify(event).slice(0, -1)},"line":${number}`;
  return `${open}${endingOf(crc32(`${open}}`))}\n`;
}

const headSchema = z.looseObject({ type: z.string(), line: z.number() });
const schemas = new Map<string, z.ZodType<RunEvent>>(Object.entries(EVENT_SCHEMAS));

/** Why a reader would refuse the event's line. Undefined if it would not. */
export function faultOf(event: RunEvent): string | undefined {
  const [issue] = schemas.get(event.type)?.safeParse(event).error?.issues ?? [];
  return issue && `${issue.path.join(".")}: ${issue.message}`;
}

/** Node decodes only as many bytes at once as a string may have characters, and a line may have more. */
function textOf(bytes: Buffer): string {
  if (bytes.length <= CHUNK_BYTES) return bytes.toString();
  const decoder = new StringDecoder();
  let text = "";
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES)
    text += decoder.write(bytes.subarray(at, at + CHUNK_BYTES));
  return text;
}

/** Undefined if the line is damaged. An event of a type that a later release added is left out. */
function decodeLine(bytes: Buffer): { number: number; event?: RunEvent } | undefined {
  const open = bytes.subarray(0, -ENDING_BYTES);
  if (bytes.toString("latin1", open.length) !== endingOf(crc32("}", crc32(open)))) return undefined;
  const head = parseJson(headSchema, `${textOf(open)}}`);
  const parsed = head && schemas.get(head.type)?.safeParse(head);
  return head && !parsed?.error ? { number: head.line, event: parsed?.data } : undefined;
}

export function formatOf(journal: Buffer): number {
  return Number(/^[^\n]*?"format":(\d+)/.exec(journal.toString("latin1", 0, 200))?.[1]);
}

/** The events, and how many lines and bytes they take. A torn last line is dropped; other damage is refused. */
export function decodeLines(
  bytes: Buffer,
  file: string,
): { events: RunEvent[]; lines: number; length: number } {
  const format = formatOf(bytes);
  if (format > FORMAT) {
    throw new Refusal({
      message: `this journal has format ${format}, and this runbook reads up to format ${FORMAT}`,
      place: { file },
      hint: "use the newer runbook that wrote it",
    });
  }
  const events: RunEvent[] = [];
  let [lines, length] = [0, 0];
  for (let end = bytes.indexOf(10); end >= 0; end = bytes.indexOf(10, length)) {
    const { number = 0, event } = decodeLine(bytes.subarray(length, end)) ?? {};
    const isSound = number === lines + 1 || (number > lines && bytes.includes(SKIPPED_FOR_SIZE, length));
    // A power cut can leave zeros in a last line that has its newline. That line counts as torn.
    if (!isSound && end === bytes.length - 1 && bytes.includes(0, length)) break;
    if (!isSound) {
      throw new Refusal({
        message: "the journal is damaged, so it cannot be trusted to resume or undo this run",
        place: { file, line: lines + 1 },
        hint: "restore it from a copy; the backups of edited files are on each host, in /var/lib/runbook",
      });
    }
    if (event) events.push(event);
    lines = number;
    length = end + 1;
  }
  return { events, lines, length };
}
