import type { Overview } from "../../journal/history/overview.ts";
import { type Block, item, section } from "../layout/blocks.ts";
import { formatTime } from "../layout/text.ts";
import { formatDue } from "../run/change-summary.ts";

export type Fix = Overview["temporary"][number] & { run: string };

/** The end of `expire`'s output: the temporary fixes that are not due yet. `hasReported`: a fix was named above, so no verdict follows. */
export function pendingBlocks(inForce: Fix[], hasReported: boolean, now: string, onlyHere = false): Block[] {
  const pending = inForce
    .filter(({ due }) => due > now)
    .map(({ run, name, due }) =>
      item(`${run}: ${name}`, { mark: "waiting", note: `due ${formatTime(due)} (${formatDue(due, now)})` }),
    );
  const verdict = item(
    `No temporary fix is ${inForce.length > 0 ? "due" : "in force"}${onlyHere ? " among those that are known here" : ""}.`,
    { mark: onlyHere ? "warning" : "ok" },
  );
  return [...(hasReported ? [] : [verdict]), ...section("Not due yet", pending)];
}
