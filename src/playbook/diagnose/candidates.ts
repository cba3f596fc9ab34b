import { Refusal } from "../../base/errors/problem.ts";
import { didYouMean } from "../../base/errors/suggest.ts";
import { LIMITS } from "../../base/limits.ts";
import { readTextFile } from "../../base/text/file.ts";
import type { Dict } from "../../base/values/value.ts";
import { listPlaybooks } from "../catalogue.ts";
import { resolveInputs } from "../inputs.ts";
import { wordsInTags } from "../lint/templates.ts";
import { type LoadedPlaybook, loadPlaybook } from "../load/load.ts";
import { BUILT_IN, isBuiltIn, playbookName } from "../paths.ts";
import { Sources } from "../sources.ts";
import requestPlaybook from "./api-request.yaml?raw";

/** A playbook that may be the answer. */
export interface Candidate {
  playbook: LoadedPlaybook;
  sources: Sources;
  /** The `-e` values that are meant for it. */
  given: Dict;
}

export interface Unloadable {
  name: string;
  file: string;
  reason: string;
}

/** An input belongs to the playbooks that declare it, even if another has a variable of that name. */
function shareOf(playbook: LoadedPlaybook, all: LoadedPlaybook[], given: Dict): Dict {
  const reads = (name: string) =>
    all.some(({ inputs }) => inputs?.has(name))
      ? playbook.inputs?.has(name)
      : name.startsWith("ansible_") || playbook.usage.mentioned.has(name);
  const own = [...given].filter(([name]) => reads(String(name)));
  const inValues = wordsInTags(own.map(([, value]) => value));
  return new Map([...given].filter(([name]) => reads(String(name)) || inValues.has(String(name))));
}

function refuseUnused(candidates: Candidate[], given: Dict): void {
  const inputs = candidates.flatMap(({ playbook }) => [...(playbook.inputs?.keys() ?? [])]);
  const problems = [...given.keys()]
    .filter((name) => !candidates.some((candidate) => candidate.given.has(name)))
    .map((name) => ({
      message: `no playbook has an input "${name}"`,
      hint: didYouMean(String(name), inputs) ?? "runbook explain PLAYBOOK lists a playbook's inputs",
    }));
  if (problems.length > 0) throw new Refusal(problems);
}

/** Whether a file that does not load was meant to describe an incident. */
function mayBeIncident(file: string): boolean {
  try {
    return /^["']?(symptoms|detect)["']?\s*:/m.test(readTextFile(file, LIMITS.playbookBytes));
  } catch {
    return true;
  }
}

/** Whether a file that does not load may be for this alert. */
export function mayNameAlert({ file }: Unloadable, alert: string): boolean {
  try {
    return readTextFile(file, LIMITS.playbookBytes)
      .split(/[\s,"'[\]]+/)
      .includes(alert);
  } catch {
    return true;
  }
}

interface Catalogue {
  candidates: Candidate[];
  unloadable: Unloadable[];
  /** The read from the Kubernetes API, which is a check but no incident. */
  request: Candidate;
}

function loadRequest(given: Dict): Omit<Candidate, "given"> {
  const file = `${BUILT_IN}/api-request.yaml`;
  const sources = new Sources({ [file]: requestPlaybook });
  return { playbook: loadPlaybook(file, sources, given), sources };
}

/** Every playbook that has a name, and these `files` in the place of any of their names. One that does not load must not hide the others. */
export function loadCandidates(given: Dict, files: string[] = []): Catalogue {
  const byName = new Map(
    [...listPlaybooks().map(({ file }) => file), ...files].map((file) => [playbookName(file), file]),
  );
  const unloadable: Unloadable[] = [];
  const loaded = [...byName].flatMap(([name, file]) => {
    const sources = new Sources();
    sources.runsCommands = true;
    try {
      return { playbook: loadPlaybook(file, sources, given), sources };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (mayBeIncident(file)) unloadable.push({ name, file, reason: error.problems[0]?.message ?? "" });
      return [];
    }
  });
  const own = loadRequest(given);
  const all = [...loaded, own].map(({ playbook }) => playbook);
  const withShare = (one: typeof own) => ({ ...one, given: shareOf(one.playbook, all, given) });
  const [candidates, request] = [loaded.map(withShare), withShare(own)];
  refuseUnused([...candidates, request], given);
  return { candidates, unloadable, request };
}

/** A built-in playbook with no symptoms is upkeep, and would only repeat part of an incident's check. */
export function isHealthCheck({ playbook: { detect, symptoms, file } }: Candidate): boolean {
  return detect.length > 0 && (symptoms.length > 0 || !isBuiltIn(file));
}

/** Nobody is asked for an input that only the fix may need. If `detect` reads it, that task fails. */
export function inputsForDetect({ playbook, given }: Candidate): Promise<Dict> {
  const known = [...(playbook.inputs ?? [])].filter(
    ([name, input]) => input.default !== undefined || given.has(name),
  );
  return resolveInputs({ ...playbook, inputs: playbook.inputs && new Map(known) }, given);
}
