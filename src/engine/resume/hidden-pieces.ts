import { hiddenIdsIn, Secrets } from "../../base/secrets.ts";
import { atOrAbove } from "../../base/text/paths.ts";
import { type Change, subjectOf } from "../../changes/change.ts";
import { marksOf, placesOf } from "../../journal/history/footprint.ts";
import { overviewOf } from "../../journal/history/overview.ts";
import type { ChangeRecord, RunState } from "../../journal/state.ts";
import { ifKnown } from "../host-error.ts";
import type { Run } from "../run.ts";
import { maskChange, unmaskChange } from "../secrecy/masking.ts";
import { placesToSearch } from "../undo/area-index.ts";
import { otherRuns } from "../undo/history.ts";
import { targetOf } from "../undo/order.ts";
import { loadFiles } from "./load-values.ts";
import { numberedIn, WithheldValues } from "./withheld-values.ts";

// Each run has its own numbers for the hidden pieces of its paths and settings. Two runs' changes to one
// thing can be matched only once they are spelt alike.

/** What the placeholders in these changes of another run stand for, as far as its hosts still have it. */
async function secretsOf(
  run: Run,
  id: string,
  { stored }: RunState,
  changes: ChangeRecord[],
): Promise<Secrets> {
  const secrets = new Secrets();
  const wanted = new Set(changes.flatMap(({ change }) => numberedIn(change)));
  const files = stored.filter(({ ids }) => ids.some((one) => wanted.has(one)));
  await loadFiles(run, files, new WithheldValues({ id, secrets, emit: () => {} }));
  return secrets;
}

/** Tells whether a change is to what one of the records changed, or to something above or below that. */
function nearnessTo(records: ChangeRecord[]): (change: Change) => boolean {
  const ours = new Set(records.map(({ change }) => subjectOf(change)));
  const aboveOurs = new Set([...ours].flatMap(atOrAbove));
  return (change) =>
    aboveOurs.has(subjectOf(change)) || atOrAbove(subjectOf(change)).some((above) => ours.has(above));
}

/** Respells, in this run's placeholders, the other runs' changes to what these records changed. */
export async function matchHiddenPieces(run: Run, records: ChangeRecord[]): Promise<void> {
  const others = otherRuns(run);
  const concernsUs = nearnessTo(records);
  const places = new Set(records.flatMap(placesToSearch));
  const isSecret = (name: string) => hiddenIdsIn(name).length > 0 || run.secrets.mask(name) !== name;
  if (run.secrets.any)
    others.onRead = (change) => (concernsUs(change) ? maskChange(change, run.secrets) : change);
  for (const id of others.withSecrets(records, isSecret)) {
    await others.respell(id, async (state) => {
      const marked = new Set(marksOf(state, overviewOf(id, state)).map(({ record }) => record));
      const changes = [...marked].filter((other) => placesOf(other).some((place) => places.has(place)));
      const secrets = await secretsOf(run, id, state, changes);
      const unread = new Set<string>();
      for (const other of changes) {
        const plain = ifKnown(() => unmaskChange(other.change, secrets));
        const respelt = plain && maskChange(plain, run.secrets);
        if (!respelt) unread.add(targetOf(other));
        // Any other may hold a secret that this run cannot mask.
        else if (concernsUs(respelt)) other.change = respelt;
      }
      const text = `What run ${id} hid of its paths and settings cannot be read, so this rollback cannot tell whether it changed the same things.`;
      if (unread.size > 0) run.notice(text, [...unread]);
    });
  }
}
