import { groupBy } from "../../base/group.ts";
import { Secrets } from "../../base/secrets.ts";
import { type Change, subjectOf } from "../../changes/change.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import { ifKnown } from "../host-error.ts";
import type { Run } from "../run.ts";
import { maskChange, unmaskChange } from "../secrecy/masking.ts";
import { type OtherChange, onSameHost } from "../undo/history.ts";
import { targetOf } from "../undo/order.ts";
import { loadFiles } from "./load-values.ts";
import { numberedIn, WithheldValues } from "./withheld-values.ts";

// Each run has its own numbers for the hidden pieces of its paths and settings. Two runs' changes to one
// thing can be matched only once they are spelt alike.

/** What the placeholders in these changes of another run stand for, as far as its hosts still have it. */
async function secretsOf(run: Run, id: string, changes: OtherChange[]): Promise<Secrets> {
  const secrets = new Secrets();
  const wanted = new Set(changes.flatMap(({ change }) => numberedIn(change)));
  if (wanted.size === 0) return secrets;
  const files = run.setup.store.read(id).state.stored.filter(({ ids }) => ids.some((one) => wanted.has(one)));
  await loadFiles(run, files, new WithheldValues({ id, secrets, emit: () => {} }));
  return secrets;
}

const holds = (outer: string, inner: string) => `${inner}/`.startsWith(`${outer}/`);

/** Respells, in this run's placeholders, the other runs' changes to what these records changed. */
export async function matchHiddenPieces(run: Run, records: ChangeRecord[]): Promise<void> {
  const firstOfEachHost = [...groupBy(records, targetOf).values()].map(([first]) => first);
  const others = new Set(firstOfEachHost.flatMap((record) => onSameHost(run, record)));
  const subjects = [...new Set(records.map(({ change }) => subjectOf(change)))];
  const concernsUs = (change: Change) =>
    subjects.some((ours) => holds(ours, subjectOf(change)) || holds(subjectOf(change), ours));
  for (const [id, changes] of groupBy([...others], (other) => other.run)) {
    const secrets = await secretsOf(run, id, changes);
    if (!run.secrets.any && changes.every(({ change }) => numberedIn(change).length === 0)) continue;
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
  }
}
