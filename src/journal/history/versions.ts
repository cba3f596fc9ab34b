import type { RunEvent } from "../events.ts";
import { decodeLines } from "../lines.ts";
import { logicalTime } from "../state.ts";

// A journal only grows, so one copy of it is nearly always the start of another. Copies part when a driver
// writes lines that reach no keeper, and another driver goes on without them.

/** Enough of a journal's end for `versionOf`. */
export const ENDING_BYTES = 128;
/** Later than any, so that such a run is never passed over as old. */
export const UNKNOWN_TIME = "9999-12-31T23:59:59.999Z";
const TIMES = /(?:"logicalAt":"([\dT:.-]{23}Z)",)?"at":"([\dT:.-]{23}Z)","line"/;

/** The checksum and logical time of the line that ends here. With the journal's length, they name its version. */
export function versionOf(ending: Buffer): { crc: string; at: string } {
  const text = ending.toString("latin1", Math.max(0, ending.length - ENDING_BYTES));
  const [, logicalAt, at = UNKNOWN_TIME] = TIMES.exec(text) ?? [];
  return {
    crc: /"crc":"([\da-f]{8})"\}\n$/.exec(text)?.[1] ?? "",
    at: logicalAt ?? at,
  };
}

/** Whether these events tell of something done that only they know of. The hosts' receipts tell of the rest. */
function hasActed(events: RunEvent[]): boolean {
  const [intended, undoing] = [new Set<number>(), new Set<number>()];
  return events.some((event) => {
    if (event.type === "intent") for (const { id } of event.changes) intended.add(id);
    if (event.type === "undo-intent") undoing.add(event.id);
    if (event.type === "applied") return intended.has(event.id) && event.outcome !== "not-done";
    if (event.type === "reload-due") return undoing.has(event.id);
    if (event.type === "undone") return undoing.has(event.id) && event.outcome !== "unreachable";
    return event.type === "kept";
  });
}

/** Sorts a later driver's events after those of the one that it took over from. */
function rankOf(events: RunEvent[]): string {
  const commands = events.filter(({ type }) => type === "command-started");
  return `${String(commands.length).padStart(9, "0")} ${logicalTime(commands.at(-1))} ${JSON.stringify(events.at(-1))}`;
}

/** Which of two sound journals of one run stands. `neither`: each has done something that the other lacks. */
export function whichStands(ours: Buffer, theirs: Buffer): "ours" | "theirs" | "neither" {
  if (ours.subarray(0, theirs.length).equals(theirs)) return "ours";
  if (theirs.subarray(0, ours.length).equals(ours)) return "theirs";
  const parting = ours.lastIndexOf(10, ours.findIndex((byte, at) => byte !== theirs[at]) - 1) + 1;
  const shared = decodeLines(ours.subarray(0, parting), "").events.length;
  const [ourEnd = [], theirEnd = []] = [ours, theirs].map((one) => decodeLines(one, "").events.slice(shared));
  if (hasActed(ourEnd)) return hasActed(theirEnd) ? "neither" : "ours";
  return hasActed(theirEnd) || rankOf(theirEnd) > rankOf(ourEnd) ? "theirs" : "ours";
}
