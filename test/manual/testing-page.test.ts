import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runScenarios } from "../scenario/fixture.ts";
import { blocksOf, commandsOf } from "./pages.ts";

test("the page on testing works as it is written, and so does the example of the scenarios' page", async () => {
  const folder = mkdtempSync(join(tmpdir(), "runbook-manual-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const write = (path, text) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  };
  const run = () => runScenarios(join(folder, "playbooks/fix-queue.yaml"));

  const shown = [];
  for (const { line, code } of commandsOf("docs/testing.md")) {
    const [, path, text] = /^cat > (\S+) <<'EOF'\n(.*)EOF$/s.exec(line) ?? [];
    if (path) write(path, text);
    if (!line.startsWith("runbook test fix-queue")) continue;
    const result = await run();
    expect(result.passed, result.shown).toBe(code === 0);
    shown.push(result.shown);
  }
  write("playbooks/fix-queue.scenarios/example.yaml", blocksOf("docs/scenarios.md", "yaml")[0]);
  shown.push((await run()).shown);
  expect(shown.join()).toMatch(/has no answer.*1 scenario passed.*2 scenarios passed.*3 scenarios passed/s);
});
