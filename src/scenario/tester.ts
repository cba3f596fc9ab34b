import { type Problem, Refusal } from "../base/errors/problem.ts";
import { packValue } from "../base/values/packed.ts";
import type { Dict } from "../base/values/value.ts";
import { keyring } from "../base/vault/keyring.ts";
import { Stopped } from "../engine/operation.ts";
import type { Site } from "../engine/variables/site.ts";
import { matchHosts } from "../inventory/pattern.ts";
import { configureFor } from "../playbook/config/configure.ts";
import { loadPlaybook } from "../playbook/load/load.ts";
import { Sources } from "../playbook/sources.ts";
import { type Prepared, siteFor, withDefaults } from "../runs/prepare.ts";
import { WrittenAnswers } from "./answers.ts";
import { Comparison } from "./compare.ts";
import { Coverage } from "./coverage.ts";
import type { Notes } from "./executor.ts";
import { type Known, loadScenario } from "./load.ts";
import type { Mismatch, Scenario } from "./model.ts";
import { unknownNames, unusedAnswers } from "./names.ts";
import { Outline } from "./outline.ts";
import { Simulation } from "./simulation.ts";
import { answerFacts, answerLookups, inventoryOf } from "./site.ts";
import type { Trace } from "./trace.ts";

export interface ScenarioResult {
  file: string;
  description?: string;
  passed: boolean;
  /** What is wrong with the scenario or the playbook as written. */
  problems: Problem[];
  mismatches: Mismatch[];
}

type Loaded = Pick<Prepared, "playbook" | "sources" | "configured">;
type Verdict = Pick<ScenarioResult, "problems" | "mismatches">;

const WITHOUT_PASSWORD = "or set skip_locked: true under flags, and make up its values under inputs";

/** A run's advice names flags, for which a scenario has keys. */
function hintForScenario({ hint, lacks }: Problem): string | undefined {
  if (lacks === "vault-password") return `${hint}; ${WITHOUT_PASSWORD}`;
  return lacks === "variable" ? "give it in the scenario, as in inputs: { NAME: VALUE }" : hint;
}

function matcherFor(current: () => Site | undefined): (pattern: string) => string[] {
  return (pattern) => {
    const site = current();
    return site ? matchHosts({ ...site.inventory, runGroups: site.runGroups }, pattern).hosts : [];
  };
}

/** Runs the scenarios of one playbook. */
export class Tester {
  readonly coverage = new Coverage();
  /** By the inputs and lookups, which may decide what it imports. */
  private readonly loaded = new Map<string, Loaded>();
  private readonly known: Known = new Map();

  constructor(private readonly file: string) {}

  async test(file: string): Promise<ScenarioResult> {
    let description: string | undefined;
    let verdict: Verdict;
    try {
      const scenario = loadScenario(file, new Sources(), this.known);
      description = scenario.description;
      verdict = await this.judge(scenario);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const problems = error.problems.map((problem) => ({
        ...problem,
        place: problem.place ?? { file },
        hint: hintForScenario(problem),
      }));
      verdict = { problems, mismatches: [] };
    }
    return {
      file,
      description,
      passed: verdict.problems.length + verdict.mismatches.length === 0,
      ...verdict,
    };
  }

  /** The playbook, and a new site for one command of the scenario. */
  async open(scenario: Omit<Scenario, "stages">, { notes }: Simulation) {
    const { inputs, lookups, flags } = scenario;
    const { skip_tags: skipTags, on_failure: onFailure, dry_run: dryRun, ...rest } = flags;
    const { prompts: _, skip_locked: skipsLocked = false, ...others } = rest;
    keyring().onlyChecks = skipsLocked;
    const key = JSON.stringify([inputs, new Map(lookups), skipsLocked].map(packValue));
    const { playbook, sources, configured } = this.loaded.get(key) ?? (await this.load(inputs, notes));
    this.loaded.set(key, { playbook, sources, configured });
    answerLookups(sources, notes);
    const typed = { ...others, skipTags, onFailure };
    const opened = { playbook, sources, inventory: inventoryOf(scenario, playbook) };
    const site = await siteFor(opened, inputs, withDefaults(typed, configured), {
      dryRun,
    });
    answerFacts(site, notes);
    return { playbook, site };
  }

  private async load(inputs: Dict, notes: Notes): Promise<Loaded> {
    const sources = new Sources();
    answerLookups(sources, notes);
    const configured = await configureFor(this.file, sources);
    return { playbook: loadPlaybook(this.file, sources, inputs), sources, configured };
  }

  private async judge(scenario: Scenario): Promise<Verdict> {
    let opened: Awaited<ReturnType<Tester["open"]>> | undefined;
    // Only a run that goes forward knows the hosts that it has added, and those with a finding.
    let site: Site | undefined;
    const matching = matcherFor(() => site);
    const answers = new WrittenAnswers(scenario, matching);
    const simulation = new Simulation(answers, scenario.flags.prompts);
    const { missing, reached, refused, included } = simulation.notes;
    const traces: Trace[] = [];
    try {
      for (const { command, answers: more } of scenario.stages) {
        answers.add(more);
        opened = await this.open(scenario, simulation);
        if (command === "apply" || command === "resume") site = opened.site;
        traces.push(await simulation.perform(command, opened.playbook, opened.site));
        if (missing.any) break;
      }
    } catch (error) {
      if (!(error instanceof Stopped && missing.any)) throw error;
    }
    if (!opened || !site) return { problems: [], mismatches: missing.list() };

    const { playbook } = opened;
    const outline = new Outline(playbook, included);
    const entries = traces.flatMap(({ tasks }) => tasks);
    const ran = new Set(entries.flatMap(({ task, play }) => [task, play]));
    const problems = unknownNames(scenario, outline, { ...site.inventory, runGroups: site.runGroups }, ran);
    this.coverage.addPlaybook(playbook, included);
    if (missing.any || problems.length > 0) return { problems, mismatches: missing.list() };

    const mismatches = scenario.stages.flatMap(({ command, expect }, at) => {
      const found = traces[at] ? new Comparison(expect, traces[at], outline, matching).mismatches() : [];
      return at === 0 ? found : found.map((one) => ({ ...one, message: `at ${command}, ${one.message}` }));
    });
    if (mismatches.length > 0) return { problems, mismatches };
    const unused = unusedAnswers(scenario, answers, outline);
    // What a failing scenario reaches, it has not shown to be right.
    if (unused.length === 0) this.coverage.addRun(entries, reached, refused);
    return { problems: unused, mismatches };
  }
}
