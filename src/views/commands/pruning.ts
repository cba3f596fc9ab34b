import { groupBy } from "../../base/group.ts";
import { quote } from "../../base/shell.ts";
import { formatDuration } from "../../base/text/duration.ts";
import type { Pruning } from "../../journal/history/retention.ts";
import { type Block, item } from "../layout/blocks.ts";
import { hostRange } from "../layout/host-range.ts";
import { counted } from "../layout/text.ts";
import { nextBlocks } from "../run/outcome.ts";

const NAMED_RUNS = 5;

function someOf(runs: string[]): string {
  return runs.slice(0, NAMED_RUNS).join(", ") + (runs.length > NAMED_RUNS ? ", …" : "");
}

export function missedBlocks(missed: Pruning["missed"]): Block[] {
  return [...groupBy(missed, ({ message }) => message)].map(([message, alike]) =>
    item(`old backups stay until the next prune: ${message}`, {
      mark: "failed",
      hosts: hostRange(alike.map(({ host }) => host)),
    }),
  );
}

export function pruningBlocks(pruning: Pruning, hasGaps = pruning.onlyHere): Block[] {
  const { dryRun, olderThan, removed, kept, cleared, missed } = pruning;
  const verb = dryRun ? "Would remove" : "Removed";
  const age = `older than ${formatDuration(olderThan)}`;
  const forget = (host: string) => ({
    command: `runbook prune --forget ${quote(host)}`,
    purpose: "if it is gone for good",
  });
  return [
    removed.length > 0
      ? item(`${verb} ${counted(removed.length, "run")} ${age}`, { mark: "changed", note: someOf(removed) })
      : item(`There is no run ${age} to remove${hasGaps ? " among those that are known here" : ""}.`, {
          mark: hasGaps ? "warning" : "ok",
        }),
    ...(cleared.length > 0
      ? [item(`${verb} old backups and receipts on ${hostRange(cleared)}`, { mark: "changed" })]
      : []),
    ...[...groupBy(kept, ({ reason }) => reason)].map(([reason, alike]) =>
      item(`Keeping ${counted(alike.length, "run")}: ${reason}`, {
        mark: "warning",
        note: someOf(alike.map(({ run }) => run)),
      }),
    ),
    ...missedBlocks(missed),
    ...nextBlocks(missed.slice(0, 1).map(({ host }) => forget(host))),
  ];
}
