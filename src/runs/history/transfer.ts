import { gunzipSync, gzipSync } from "node:zlib";
import * as z from "zod";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { parseJson } from "../../base/values/parse.ts";
import { checksum } from "../../host/bytes.ts";
import type { Head } from "../../host/history/keeper.ts";
import { FORMAT } from "../../journal/events.ts";
import type { RunFiles, RunStore } from "../../journal/history/store.ts";
import { ENDING_BYTES, versionOf } from "../../journal/history/versions.ts";
import { decodeLines, formatOf } from "../../journal/lines.ts";
import { isFirstRelease, scrubbedCopies } from "./first-release.ts";
import type { AskedKeeper } from "./keepers.ts";

// Moves one run between this machine's store and one keeper.

const CHUNK_BYTES = 1024 * 1024;
const copiesSchema = z.record(z.string().regex(/^[a-z][a-z-]*$/), z.string());

/** What goes to a keeper beside the journal's lines. */
export interface Outgoing {
  run: string;
  open: boolean;
  /** How much of the journal is sound. */
  length: number;
  copies: PackedCopies;
}

export interface PackedCopies {
  text: string;
  sum: string;
}

/** A sound copy may take its place. */
export class DamagedCopy extends TaskFailure {}

const sumOf = (json: Buffer) => checksum(json).slice(0, 16);

/** Undefined for a run that must stay on this machine. */
export function packCopies(store: RunStore, run: string): PackedCopies | undefined {
  const stored = store.readCopies(run);
  const copies = isFirstRelease(stored) ? scrubbedCopies(store, run) : stored;
  if (!copies) return undefined;
  const json = Buffer.from(JSON.stringify(copies));
  return { text: gzipSync(json).toString("base64"), sum: sumOf(json) };
}

/** Whether the keeper's journal is the start of the one here, or all of it. */
export function isStartOfOurs(store: RunStore, { run, length, crc }: Head): boolean {
  const from = Math.max(0, length - ENDING_BYTES);
  const ending = store.readBytes(run, from, length - from);
  return ending.length === length - from && versionOf(ending).crc === crc;
}

/** Throws unless it is whole, sound and of this run. */
export async function fetchRun({ keeper, listing }: AskedKeeper, run: string): Promise<RunFiles> {
  const { head, journal, copies: packed } = await keeper.fetch(run);
  // While the reply was on its way, the run may have been found to be pruned.
  if (listing.heads.has(run)) listing.heads.set(run, head);
  const format = formatOf(journal);
  if (format > FORMAT) throw new TaskFailure(`it has format ${format}, which needs a newer runbook`);
  try {
    const { events, length } = decodeLines(journal, "");
    const [first] = events;
    const json = gunzipSync(Buffer.from(packed, "base64"));
    const copies = sumOf(json) === head.copies ? parseJson(copiesSchema, json.toString()) : undefined;
    const isWhole = length === head.length && versionOf(journal).crc === head.crc;
    if (copies && isWhole && first?.type === "run-started" && first.run === run) return { journal, copies };
  } catch {
    // A line fails its check, or the other files cannot be unpacked.
  }
  throw new DamagedCopy("it is damaged");
}

function nextLines(store: RunStore, { run, length }: Outgoing, from: number): Buffer {
  for (let most = CHUNK_BYTES; ; most *= 4) {
    const bytes = store.readBytes(run, from, Math.min(most, length - from));
    const end = bytes.lastIndexOf(10) + 1;
    if (end > 0 || bytes.length < most) return bytes.subarray(0, end);
  }
}

/** Brings the keeper up to date. False if it has lines that are not ours, unless its head is `superseded`. */
export async function sendRun(
  store: RunStore,
  { keeper, listing }: AskedKeeper,
  outgoing: Outgoing,
  superseded: ReadonlySet<Head | undefined>,
): Promise<boolean> {
  const { run, open, copies } = outgoing;
  for (;;) {
    const expected = listing.heads.get(run);
    const follows = expected !== undefined && !superseded.has(expected);
    if (follows && !isStartOfOurs(store, expected)) return false;
    const offset = follows ? expected.length : 0;
    const lines = offset < outgoing.length ? nextLines(store, outgoing, offset) : Buffer.alloc(0);
    if (lines.length === 0) return true;
    const head = { run, length: offset + lines.length, ...versionOf(lines), open, copies: copies.sum };
    const needsCopies = offset === 0 || expected?.copies !== copies.sum;
    const now = await keeper.add({
      expected,
      head,
      offset,
      lines,
      copies: needsCopies ? copies.text : undefined,
    });
    if (now) listing.heads.set(run, now);
    else listing.heads.delete(run);
  }
}
