import type { Dict, Key } from "./value.ts";

/**
 * What a task sets beyond its own host's variables. A note stands among the task's facts, under a key that no
 * variable can have, so it is journalled, withheld and recalled as they are.
 */
export type RunNote =
  /** Its value is the variables that the host gains. `settings` tells two items of a loop for one host apart. */
  | { kind: "host"; host: string; groups: string[]; settings: string[] }
  | { kind: "group"; host: string; group: string; parents: string[] }
  /** Under `delegate_facts`. With no host, a dry run cannot tell which it is for. */
  | { kind: "facts" | "vars"; host?: string; name: string }
  /** `async_status` has seen the job's end. */
  | { kind: "job"; id: string };

/** In a task's `ansible_facts`: the key of those whose names are their variables', with `ansible_` or without. */
export const AS_WRITTEN = "@as-written";

export const noteKey = (note: RunNote): string => `@${JSON.stringify(note)}`;

const isText = (value: unknown) => typeof value === "string";
const isTexts = (value: unknown) => Array.isArray(value) && value.every(isText);

function isNote(note: Record<string, unknown>): note is RunNote {
  const { kind, host } = note;
  if (kind === "host") return isText(host) && isTexts(note.groups);
  if (kind === "group") return isText(host) && isText(note.group) && isTexts(note.parents);
  if (kind === "job") return isText(note.id);
  return (kind === "facts" || kind === "vars") && isText(note.name) && isText(host ?? "");
}

export function noteOf(key: Key): RunNote | undefined {
  if (typeof key !== "string" || !key.startsWith('@{"kind":')) return undefined;
  try {
    const note: Record<string, unknown> = JSON.parse(key.slice(1));
    return isNote(note) ? note : undefined;
  } catch {
    return undefined;
  }
}

export const withoutNotes = (facts: Dict = new Map()): Dict =>
  new Map([...facts].filter(([key]) => !noteOf(key)));

/** What still counts of a failed item's facts: that the playbook has seen a job's end, and so answers for it. */
export const jobNotes = (facts: Dict = new Map()): Dict =>
  new Map([...facts].filter(([key]) => noteOf(key)?.kind === "job"));
