import { basename, dirname } from "node:path";
import { Refusal } from "../base/errors/problem.ts";
import { findPlaybook, listPlaybooks, unreadPlaybookFolders } from "../playbook/catalogue.ts";
import { pathFrom, playbookName } from "../playbook/paths.ts";
import { Sources } from "../playbook/sources.ts";
import type { CoverageReport } from "./coverage.ts";
import { FOLDER_ENDING, scenarioFolders, scenariosIn } from "./load.ts";
import { type ScenarioResult, Tester } from "./tester.ts";

/** A playbook, and the scenarios to run it through. */
export interface Suite {
  playbook: string;
  scenarios: string[];
  /** Only some of its scenarios were asked for. */
  isPartial?: boolean;
}

export interface SuiteResult {
  playbook: string;
  file: string;
  scenarios: ScenarioResult[];
  /** Absent unless all its scenarios were run. */
  coverage?: CoverageReport;
}

const suiteOf = (playbook: string): Suite => ({
  playbook,
  scenarios: scenarioFolders(playbook).flatMap(scenariosIn),
});

/** For a path in a folder of scenarios, or that folder itself. */
function suiteAt(name: string): Suite | undefined {
  const path = pathFrom(process.cwd(), name);
  const [, folder] = new RegExp(`^(.*\\${FOLDER_ENDING})(/|$)`).exec(path) ?? [];
  if (folder === undefined) return undefined;
  const sources = new Sources();
  const stem = basename(folder, FOLDER_ENDING);
  const beside = sources.list(dirname(folder)).find((file) => file !== stem && playbookName(file) === stem);
  const scenarios = sources.exists(path) ? [path] : scenariosIn(path);
  if (scenarios.length === 0) throw new Refusal({ message: `there is no scenario at ${name}` });
  return {
    playbook: findPlaybook(beside ? `${dirname(folder)}/${beside}` : stem),
    scenarios,
    isPartial: true,
  };
}

/** Each name is a playbook or a scenario. With none, it is every playbook that has a name. */
export function findSuites(names: string[]): Suite[] {
  const unread = names.length === 0 ? unreadPlaybookFolders() : [];
  if (unread.length > 0) throw new Refusal(unread);
  if (names.length === 0) return listPlaybooks().map(({ file }) => suiteOf(file));
  return [...new Set(names)].map((name) => {
    const suite = suiteAt(name) ?? suiteOf(findPlaybook(name));
    if (suite.scenarios.length > 0) return suite;
    throw new Refusal({
      message: `${name} has no scenarios`,
      hint: `write one in ${scenarioFolders(suite.playbook).at(-1)}/, or record one: runbook test ${name} --record RUN`,
    });
  });
}

export async function runSuite({ playbook, scenarios: files, isPartial }: Suite): Promise<SuiteResult> {
  const tester = new Tester(playbook);
  const scenarios: ScenarioResult[] = [];
  for (const file of files) scenarios.push(await tester.test(file));
  const coverage = isPartial || files.length === 0 ? undefined : tester.coverage.report();
  return { playbook: playbookName(playbook), file: playbook, scenarios, coverage };
}
