import { subjectOf, traitsOf } from "../../changes/change.ts";
import { firstFew } from "../../changes/path/inspect/report.ts";
import { type ChangeRecord, logicalTime } from "../../journal/state.ts";
import { destinationOfChange } from "../keywords/route.ts";
import type { Run } from "../run.ts";

function isEdit({ change }: ChangeRecord): boolean {
  const { path, attributesOnly } = traitsOf(change);
  return path !== undefined && !attributesOnly;
}

const bootOf = (run: Run, record: ChangeRecord) =>
  run.connections
    .user(destinationOfChange(run.site, record))
    .boot()
    .catch(() => undefined);

/** For a host that the run rebooted on files that are now restored, until it has booted again. */
export async function staleBootWarning(
  run: Run,
  ofHost: ChangeRecord[],
  restored: ChangeRecord[],
): Promise<string | undefined> {
  const reboot = ofHost.findLast(
    ({ change, outcome }) => outcome === "done" && traitsOf(change).restartsHost,
  );
  if (!reboot) return undefined;
  const edits = restored.filter(
    (record) =>
      isEdit(record) && record.id < reboot.id && logicalTime(record.undone) > logicalTime(reboot.intent),
  );
  const now = edits[0] && (await bootOf(run, edits[0]));
  // A dry run's undo has no intent, and would be made in this boot.
  const stale = edits.filter(({ undoIntent }) => now === undefined || (undoIntent?.boot ?? now) === now);
  if (stale.length === 0) return undefined;
  const paths = firstFew([...new Set(stale.map(({ change }) => subjectOf(change)))]);
  return `"${reboot.intent.task}" rebooted the host while this run's change to ${paths} was in place. If it read that as it booted, it still has what was undone: reboot it again.`;
}
