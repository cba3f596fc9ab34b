import { basename } from "node:path";
import { Refusal } from "../../base/errors/problem.ts";
import { didYouMean } from "../../base/errors/suggest.ts";
import { LIMITS } from "../../base/limits.ts";
import { readTextFile } from "../../base/text/file.ts";
import type { Dict } from "../../base/values/value.ts";
import { listPlaybooks, unreadPlaybookFolders } from "../catalogue.ts";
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

export interface Catalogue {
  candidates: Candidate[];
  unloadable: Unloadable[];
  /** The read from the Kubernetes API, which is a check but no incident. */
  request: Candidate;
}

type Loaded = Omit<Candidate, "given">;

function load(file: string, given: Dict, sources = new Sources()): Loaded {
  sources.runsCommands = true;
  return { playbook: loadPlaybook(file, sources, given), sources };
}

function loadRequest(given: Dict): Loaded {
  const file = `${BUILT_IN}/api-request.yaml`;
  return load(file, given, new Sources({ [file]: requestPlaybook }));
}

/** The build has found where the fix begins, so that the fix need not even be parsed. */
function loadBuiltInCheck(file: string): Loaded[] {
  const checks: Record<string, { length: number; plays: string }> = JSON.parse(BUILT_IN_CHECKS);
  const check = checks[basename(file)];
  if (!check) return [];
  const text = new Sources().text(file).slice(0, check.length) + check.plays;
  return [load(file, new Map(), new Sources({ [file]: text }))];
}

/** Every playbook that has a name, and these `files` in the place of any of their names. */
export function loadCandidates(given: Dict, files: string[] = []): Catalogue {
  return catalogueOf(given, files, (file) => [load(file, given)]);
}

/**
 * As `loadCandidates`, but without the tasks of the built-in playbooks' fixes, which take most of the time to load.
 * Only the whole of a playbook tells whether a `-e` value is meant for it, so with any, all is loaded.
 */
export function loadChecks(given: Dict): Catalogue {
  if (given.size > 0) return loadCandidates(given);
  return catalogueOf(given, [], (file) => (isBuiltIn(file) ? loadBuiltInCheck(file) : [load(file, given)]));
}

/** A playbook that does not load must not hide the others. */
function catalogueOf(given: Dict, files: string[], loadFile: (file: string) => Loaded[]): Catalogue {
  const byName = new Map(
    [...listPlaybooks().map(({ file }) => file), ...files].map((file) => [playbookName(file), file]),
  );
  const unloadable: Unloadable[] = unreadPlaybookFolders().map(({ folder, message }) => ({
    name: folder,
    file: folder,
    reason: message,
  }));
  const loaded = [...byName].flatMap(([name, file]) => {
    try {
      return loadFile(file);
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
