import { decodeLines, encodeLine } from "../../src/journal/lines.ts";

const LATER = { secretHashes: undefined, storedAs: undefined, sources: undefined };

/** Takes from a workspace's journals what the first release did not record of secrets, values and loops. */
export function asFirstRelease({ store }): void {
  for (const run of store.runs.values()) {
    const lines = decodeLines(run.journal, "journal")
      .events.filter(
        ({ type }) =>
          !["loop-started", "decided", "environment-read", "drawn", "values-stored"].includes(type),
      )
      .map((event, index) => encodeLine({ ...event, ...LATER }, index + 1));
    run.journal = Buffer.from(lines.join(""));
  }
}
