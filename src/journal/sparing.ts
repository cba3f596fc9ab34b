import type { RunEvent } from "./events.ts";
import type { Journal } from "./journal.ts";
import { advance, type RunState } from "./state.ts";

/** The rest is the check, which must run afresh each time and not be recalled. */
const OF_AN_UNDO = new Set<RunEvent["type"]>([
  "command-started",
  "answered",
  "rollback-started",
  "applied",
  "undo-intent",
  "undone",
  "summary",
]);

/**
 * For `expire`, which may meet the same obstacle every few minutes: nothing is written until a host is
 * about to be touched, or a change stands otherwise than the journal says. `state` follows what is written.
 */
export function sparingJournal({ journal, state }: { journal: Journal; state: RunState }): Journal {
  const waiting: RunEvent[] = [];
  let writing = false;
  const isNews = (event: RunEvent) =>
    event.type === "undone"
      ? state.changes.get(event.id)?.undone?.outcome !== event.outcome
      : event.type === "undo-intent" || event.type === "applied";
  return {
    append(event) {
      if (!OF_AN_UNDO.has(event.type)) return;
      waiting.push(event);
      writing ||= isNews(event);
      for (const one of writing ? waiting.splice(0) : []) {
        journal.append(one);
        advance(state, one);
      }
    },
    sync: () => journal.sync(),
    close: () => journal.close(),
  };
}
