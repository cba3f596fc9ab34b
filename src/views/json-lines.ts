import { FORMAT } from "../journal/events.ts";
import type { View } from "../journal/state.ts";
import { type Output, toJsonText } from "./layout/output.ts";

/** Values packed for a resume, which can be large and mean nothing to another program. */
const INTERNALS = {
  facts: undefined,
  vars: undefined,
  result: undefined,
  storedAs: undefined,
  sources: undefined,
};
const INTERNAL_EVENTS = new Set([
  "gathered",
  "loop-started",
  "decided",
  "environment-read",
  "drawn",
  "values-stored",
]);
/** What guards a secret stays in the journal, which only its owner can read. */
const PRIVATE = { secretHashes: undefined, secretHash: undefined, key: undefined };

/** One event a line. Each line names its format and run, so it can be shipped and read alone. */
export function jsonLines(output: Output, verbose: boolean): View {
  return (event, state) => {
    if (INTERNAL_EVENTS.has(event.type) && !verbose) return;
    output.write(
      toJsonText({
        format: FORMAT,
        run: state.started?.run,
        ...event,
        ...PRIVATE,
        ...(verbose ? {} : INTERNALS),
      }),
    );
  };
}
