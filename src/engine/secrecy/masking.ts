import { HIDDEN, rewriteStrings, type Secrets, SHORTEST_DERIVED } from "../../base/secrets.ts";
import { hideCredentials } from "../../base/text/credentials.ts";
import { CUT } from "../../base/text/cut.ts";
import { unpackValue } from "../../base/values/packed.ts";
import type { Dict, Json } from "../../base/values/value.ts";
import { type Change, kindOf } from "../../changes/change.ts";
import { passwordNames } from "../../inventory/snapshot.ts";
import type { NewEvent } from "../../journal/events.ts";
import { isTemplate } from "../../template/index.ts";
import { hideCredentialsIn } from "./credentials.ts";

type FieldsOf<Type> = (keyof Extract<NewEvent, { type: Type }>)[];

/**
 * The fields that are not masked, since they are fixed words, or names that a resume looks up.
 * Every other field is, so a new one is safe until it is listed here.
 */
const UNMASKED: { [Type in NewEvent["type"]]: FieldsOf<Type> } = {
  "run-started": [
    "run",
    "playbook",
    "file",
    "inventory",
    "secrets",
    "secretHashes",
    "schedule",
    "operator",
    "machine",
  ],
  "command-started": ["command", "user", "operator", "machine"],
  "play-started": ["play", "phase", "hosts", "matched"],
  "task-started": ["play", "step", "module", "hosts"],
  waiting: ["step", "host"],
  answered: ["question", "hosts", "answer"],
  intent: ["play", "step", "turn", "host", "route", "boot", "changes", "storedAs", "sources"],
  applied: ["outcome", "change"],
  "task-finished": ["play", "step", "host", "status", "planned", "storedAs", "sources", "without"],
  "loop-started": ["step", "host", "storedAs"],
  decided: ["play", "step", "host"],
  drawn: ["step", "host", "draw", "value", "storedAs"],
  "environment-read": ["secretHash"],
  "values-stored": ["route", "file", "key", "ids"],
  gathered: ["host"],
  "host-left": ["play", "host", "reason"],
  retried: ["host", "steps", "cleanUp"],
  "play-finished": ["play"],
  "rollback-started": ["cause", "plays", "hosts", "kept"],
  "undo-intent": ["boot"],
  "reload-due": [],
  undone: ["outcome"],
  kept: ["user", "operator", "machine"],
  notice: ["hosts"],
  // The commands in `next` hold the run's id, and are masked as they are made.
  summary: ["run", "ending", "hosts", "next"],
};

export function maskChange(change: Change, secrets: Secrets): Change {
  return kindOf(change).mask(change, {
    shown: (text) => secrets.mask(text),
    needed: (text) => secrets.maskNeeded(text),
  });
}

/** From now on, the passwords among the variables that a task has set are masked. */
export function hidePasswords(variables: Dict, secrets: Secrets): void {
  for (const name of passwordNames([variables])) {
    const value = variables.get(name);
    if (typeof value === "string" && !isTemplate(value)) secrets.hide(value);
  }
  // A registered result is the host's own data.
  for (const [name, value] of variables)
    if (!(value instanceof Map && value.has("changed"))) hideCredentialsIn(name, value, secrets);
}

/** From now on, these credentials that a module came across are masked. A short one would be found in any text. */
export function hideUnasked(credentials: readonly string[], secrets: Secrets): void {
  for (const text of credentials) if (text.length >= SHORTEST_DERIVED) secrets.hide(text);
}

export interface ShownOutput {
  stdout?: Buffer | string;
  stderr?: Buffer | string;
  cut?: readonly string[];
}

/** The whole stream, masked so that it can be cut. Its host may have cut it already, at the limit. */
export function maskStream(output: ShownOutput, stream: "stdout" | "stderr", secrets: Secrets): string {
  return secrets.mask(`${output[stream] ?? ""}${output.cut?.includes(stream) ? CUT : ""}`);
}

/** The texts of a change that its undo needs. */
export function neededTexts(change: Change): string[] {
  const texts: string[] = [];
  const needed = (text: string) => {
    texts.push(text);
    return text;
  };
  kindOf(change).mask(change, { shown: String, needed });
  return texts;
}

export function unmaskChange(change: Change, secrets: Secrets): Change {
  return kindOf(change).mask(change, { shown: String, needed: (text) => secrets.unmask(text) });
}

/** Whether masking would lose a part of the data that cannot be asked for again, or miss a key or number. */
export function mustWithhold(data: unknown, secrets: Secrets): boolean {
  let lacks = false;
  const keysAndNumbers = JSON.stringify(
    rewriteStrings(data, (text) => {
      lacks ||= secrets.mask(text).includes(HIDDEN);
      return "";
    }),
  );
  return lacks || (secrets.any && secrets.mask(keysAndNumbers) !== keysAndNumbers);
}

/** Values from the journal, with their secrets back in place. */
export function unpackDict(packed: Json | undefined, secrets: Secrets): Dict {
  const value = unpackValue(rewriteStrings(packed ?? {}, (text) => secrets.unmaskNamed(text)));
  return value instanceof Map ? value : new Map();
}

/** Every event passes through here on its way to the journal and the screen. Gives a copy. */
export function maskEvent(event: NewEvent, secrets: Secrets): NewEvent {
  const unmasked: string[] = UNMASKED[event.type];
  const mask = (text: string) => secrets.mask(text);
  // The state keeps the event, so its unset fields are left out. They would treble its size.
  const masked = { type: event.type } as NewEvent;
  for (const [field, value] of Object.entries(event)) {
    if (value !== undefined && field !== "type")
      Reflect.set(masked, field, unmasked.includes(field) ? value : rewriteStrings(value, mask));
  }
  if (masked.type === "intent")
    masked.changes = masked.changes.map(({ id, change }) => ({ id, change: maskChange(change, secrets) }));
  if (masked.type === "applied") masked.change &&= maskChange(masked.change, secrets);
  if (masked.type === "task-finished")
    masked.planned &&= masked.planned.map((one) => maskChange(one, secrets));
  if (masked.type === "undone") masked.diff &&= hideCredentials(masked.diff);
  return masked;
}
