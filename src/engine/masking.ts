import type { Change } from "../base/change.ts";
import { unpackValue } from "../base/packed-value.ts";
import { rewriteStrings, type Secrets } from "../base/secrets.ts";
import type { Dict, Json } from "../base/value.ts";
import type { NewEvent } from "../journal/events.ts";

/** The fields of events that hold text from playbooks or hosts. */
const PROSE = ["name", "task", "about", "message", "advice", "reason", "text", "diff", "findings"];
const DATA = ["output", "display", "displays", "facts", "vars", "result", "inputs"];
const MASKED = [...PROSE, ...DATA];

/** Rewrites what is only `shown` of a change, and what its undo `needs`. */
function rewriteChange(
  change: Change,
  shown: (text: string) => string,
  needs: (text: string) => string,
): Change {
  switch (change.kind) {
    case "path":
      return {
        ...change,
        path: needs(change.path),
        before: { ...change.before, target: rewriteStrings(change.before.target, needs) },
        after: { ...change.after, target: rewriteStrings(change.after.target, needs) },
        diff: rewriteStrings(change.diff, shown),
      };
    case "setting":
      return { ...rewriteStrings(change, needs), kind: "setting" };
    case "command": {
      const { subject, evidence, undo } = change;
      const script =
        undo && undo.script !== "on-host" ? rewriteStrings(undo.script, needs) : ("on-host" as const);
      const rewritten = undo && { ...undo, shown: shown(undo.shown), script };
      return {
        ...change,
        subject: shown(subject),
        evidence: rewriteStrings(evidence, shown),
        undo: rewritten,
      };
    }
  }
}

export function maskChange(change: Change, secrets: Secrets): Change {
  return rewriteChange(
    change,
    (text) => secrets.mask(text),
    (text) => secrets.maskNamed(text),
  );
}

export function unmaskChange(change: Change, secrets: Secrets): Change {
  return rewriteChange(change, String, (text) => secrets.unmask(text));
}

/** Values from the journal, with their secrets back in place. */
export function unpackDict(packed: Json | undefined, secrets: Secrets): Dict {
  return unpackValue(rewriteStrings(packed ?? {}, (text) => secrets.unmask(text))) as Dict;
}

/** Every event passes through here on its way to the journal and the screen. */
export function maskEvent<Event extends NewEvent>(event: Event, secrets: Secrets): Event {
  const masked: Record<string, unknown> = { ...(event as object) };
  for (const field of MASKED) {
    // A host's reason for leaving is one of a few fixed words.
    if (masked[field] === undefined || (field === "reason" && event.type === "host-left")) continue;
    masked[field] = rewriteStrings(masked[field], (text) => secrets.mask(text));
  }
  if (event.type === "intent") {
    masked.changes = event.changes.map(({ id, change }) => ({ id, change: maskChange(change, secrets) }));
  } else if (event.type === "task-finished") {
    masked.planned = event.planned?.map((change) => maskChange(change, secrets));
  }
  return masked as Event;
}
