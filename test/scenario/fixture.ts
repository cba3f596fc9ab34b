import { stringify } from "yaml";
import { findSuites, runSuite } from "../../src/scenario/suite.ts";
import { suiteBlocks } from "../../src/views/commands/scenarios.ts";
import { print } from "../../src/views/layout/output.ts";
import { type FakeWorkspace, fakeWorkspace } from "../engine/fake/workspace.ts";

export async function runScenarios(playbook: string) {
  const result = await runSuite(findSuites([playbook])[0]);
  let shown = "";
  print(suiteBlocks(result, false), { columns: 200, write: (text) => (shown += text) });
  return { ...result, shown, passed: result.scenarios.every((one) => one.passed) };
}

/** Writes a playbook and its scenarios, each as data or as text, and runs them. The hosts default to a and b. */
export function testOf(playbook, scenarios: Record<string, unknown>, at: FakeWorkspace = fakeWorkspace()) {
  at.write(playbook);
  for (const [name, one] of Object.entries(scenarios)) {
    const data = { ...(!one.extends && { hosts: ["a", "b"] }), ...one };
    at.writeBeside(
      `fix.scenarios/${name}.yaml`,
      typeof one === "string" ? one : stringify(data, { version: "1.1" }),
    );
  }
  return runScenarios(at.file);
}
