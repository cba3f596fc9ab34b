import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { LazyDict } from "../../template/index.ts";

/** A run that is at its limit can still record this much of a task, and so can report and go on. */
const ALWAYS_FITS = 16 * 1024;
const KEEP_LESS = "keep less, as by filtering the output on the host or leaving out register";
const ESCAPED = /[^ !#-[\]-~]/;

/** About the size of its JSON. It stops counting past `most`, so a huge value costs no more than a large one. */
export function sizeOf(data: unknown, most: number = LIMITS.resultBytes): number {
  if (typeof data === "string")
    return data.length <= most && ESCAPED.test(data)
      ? Buffer.byteLength(JSON.stringify(data))
      : data.length + 2;
  if (data === null || typeof data !== "object" || data instanceof LazyDict) return 4;
  let size = 2;
  for (const item of Array.isArray(data) || data instanceof Map ? data : Object.entries(data)) {
    size += sizeOf(item, most - size) + 1;
    if (size > most) break;
  }
  return size;
}

/** Holds what one task keeps on one host to its own limit, and to the run's. */
export class ResultSize {
  private bytes = 0;

  constructor(private readonly run: { resultBytes: number }) {}

  add(data: unknown, what?: string): void {
    this.set(this.bytes + sizeOf(data), what);
  }

  /** Throws `TaskFailure` past a limit, and then counts as nothing. */
  set(bytes: number, what = "its result", advice = KEEP_LESS): void {
    const { run } = this;
    run.resultBytes -= this.bytes;
    this.bytes = 0;
    if (bytes > LIMITS.resultBytes)
      throw new TaskFailure(
        `${what} passed the limit of ${formatBytes(LIMITS.resultBytes)} for one host; ${advice}`,
      );
    if (bytes > ALWAYS_FITS && run.resultBytes + bytes > LIMITS.runResultBytes) {
      const limit = formatBytes(LIMITS.runResultBytes);
      throw new TaskFailure(
        `with ${what}, the run passed the limit of ${limit} for all its results; ${advice}`,
      );
    }
    run.resultBytes += bytes;
    this.bytes = bytes;
  }
}
