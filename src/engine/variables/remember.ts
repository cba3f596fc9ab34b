import { escapeTags } from "../../base/text/template-tags.ts";
import { AS_WRITTEN, noteKey, noteOf, type RunNote } from "../../base/values/run-notes.ts";
import type { Dict, Key, Value } from "../../base/values/value.ts";
import type { Addition } from "../../inventory/growing.ts";
import { factOfVariable } from "../../modules/system/facts/names.ts";
import type { HostMemory, Site } from "./site.ts";

type Layer = "facts" | "vars";

/** The part of a task's outcome that lasts. */
interface Learnt extends Record<Layer, Dict> {
  findings: readonly string[];
  hidden?: boolean;
  dependsOn?: string;
}

type Origin = Pick<Learnt, "hidden" | "dependsOn">;

/** An inventory's variables are rendered when they are read. These are data, so no brace in them may open a tag. */
function asData(value: Value): Value {
  if (typeof value === "string") return escapeTags(value);
  if (Array.isArray(value)) return value.map(asData);
  return value instanceof Map ? new Map([...value].map(([key, item]) => [key, asData(item)])) : value;
}

function additionOf(note: RunNote | undefined, value: Value): Addition | undefined {
  if (note?.kind === "group") return { host: note.host, groups: [note.group], parents: note.parents };
  if (note?.kind !== "host") return undefined;
  const entries = value instanceof Map ? [...value] : [];
  return {
    host: note.host,
    groups: note.groups,
    variables: new Map(entries.map(([name, one]) => [`${name}`, asData(one)])),
  };
}

/** Throws a `Refusal` if the hosts or groups among a module's facts cannot be added. */
export function checkAdditions(site: Site, facts: Dict = new Map()): void {
  for (const [key, value] of facts) {
    const addition = additionOf(noteOf(key), value);
    if (addition) site.checkAddition(addition);
  }
}

/** What a module has set, as notes that give it to the `host` that its task was delegated to. */
export function delegated(host: string, set: Partial<Record<Layer, Dict>>): Dict {
  const notesOf = (kind: Layer) =>
    [...(set[kind] ?? [])].map(
      ([name, value]) => [noteOf(name) ? name : noteKey({ kind, host, name: `${name}` }), value] as const,
    );
  return new Map([...notesOf("facts"), ...notesOf("vars")]);
}

function mark(memory: HostMemory, name: string, { hidden, dependsOn }: Origin): void {
  if (hidden) memory.hidden.add(name);
  else memory.hidden.delete(name);
  if (dependsOn) memory.dependsOn.set(name, dependsOn);
  else memory.dependsOn.delete(name);
}

/** Each fact is a variable too, and stays hidden whatever other facts a later task sets. */
function markFacts({ hiddenFacts }: HostMemory, facts: Dict, hidden?: boolean): void {
  const written = facts.get(AS_WRITTEN);
  const variables = written instanceof Map ? [...written.keys()].map(String) : undefined;
  for (const name of variables?.map((one) => factOfVariable(one) ?? one) ?? [...facts.keys()].map(String)) {
    if (hidden) hiddenFacts.add(name);
    else hiddenFacts.delete(name);
  }
}

/** The hosts and the variable that one of a task's facts or vars is for. */
function targetOf(site: Site, host: string, layer: Layer, key: Key) {
  const note = noteOf(key);
  if (!note) return { hosts: [host], layer, name: `${key}` };
  if (note.kind !== "facts" && note.kind !== "vars") return undefined;
  const hosts = note.host === undefined ? [...site.inventory.hosts.keys(), "localhost"] : [note.host];
  return { hosts, layer: note.kind, name: note.name };
}

function takeNote(site: Site, note: RunNote | undefined, value: Value, origin: Origin): void {
  if (note?.kind === "job") site.endedJobs.add(note.id);
  const addition = additionOf(note, value);
  if (!addition) return;
  site.add(addition);
  site.groupsDependOn ??= origin.dependsOn;
  // Every task reads the login's variables, and would be hidden with them.
  for (const name of addition.variables?.keys() ?? [])
    if (!name.startsWith("ansible_")) mark(site.memory(addition.host), name, origin);
}

/** Makes what a task on the host registered and set visible to later tasks. */
export function remember(site: Site, host: string, outcome: Learnt): void {
  for (const finding of outcome.findings) site.memory(host).findings.push(finding);
  for (const layer of ["vars", "facts"] as const) {
    for (const [key, value] of outcome[layer]) {
      const target = targetOf(site, host, layer, key);
      if (!target) {
        takeNote(site, noteOf(key), value, outcome);
        continue;
      }
      const set = new Map([[target.name, value]]);
      for (const memory of target.hosts.map((one) => site.memory(one))) {
        if (target.layer === "facts") memory.learn(set);
        else memory.learn(undefined, set);
        mark(memory, target.name, outcome);
        if (target.name === "ansible_facts" && value instanceof Map) markFacts(memory, value, outcome.hidden);
      }
    }
  }
}

/** Takes back the variables and findings of `remember`. */
export function forget(site: Site, host: string, outcome: Learnt): void {
  site.memory(host).findings.length = 0;
  for (const layer of ["vars", "facts"] as const) {
    for (const target of [...outcome[layer].keys()].flatMap((key) => targetOf(site, host, layer, key) ?? []))
      for (const one of target.hosts) site.memory(one)[target.layer].delete(target.name);
  }
}
