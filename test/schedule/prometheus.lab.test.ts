import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { metricsText } from "../../src/views/metrics.ts";
import { checkout } from "../lab/lab.ts";
import { type Tools, tools } from "../lab/tools.ts";
import { gauges } from "../runs/history.ts";

let reference: Tools;
beforeAll(async () => {
  reference = await tools({ debian: ["prometheus"] });
});

const measured = {
  labels: { command: "apply", playbook: 'a "b" \\ c\nd', schedule: "nightly" },
  exitCode: 0,
  summaries: [{ hosts: { ok: ["a"], changed: ["b"], failed: ["c"], unreachable: ["d"] }, findings: 3 }],
  seconds: 1.5,
  endedAt: new Date("2026-01-02T00:00:00Z"),
  dueTimes: ["2026-01-01T00:00:00Z", "2026-01-03T00:00:00Z"],
};
const text = metricsText(measured, "");
const namesIn = (path: string) => new Set(readFileSync(`${checkout}/${path}`, "utf8").match(/runbook_\w+/g));

test("promtool accepts the metrics, whatever the playbook is called", async () => {
  expect(await reference.run(["promtool", "check", "metrics"], { input: text })).toEqual({
    code: 0,
    stdout: "",
    stderr: "",
  });
  const later = metricsText({ ...measured, exitCode: 4, endedAt: new Date("2026-01-02T00:01:00Z") }, text);
  expect(gauges(later)).toEqual({
    last_run_timestamp_seconds: 1767312060,
    last_success_timestamp_seconds: 1767312000,
    last_run_exit_code: 4,
    last_run_duration_seconds: 1.5,
    findings: 3,
    hosts_changed: 1,
    hosts_failed: 2,
    temporary_fixes: 2,
    temporary_fixes_overdue: 1,
  });
});

test("the manual lists the metrics, and the rules use no others", () => {
  const written = new Set(text.match(/^runbook_\w+/gm));
  expect(namesIn("docs/metrics.md")).toEqual(written);
  expect([...written]).toEqual(expect.arrayContaining([...namesIn("docs/alerts.yaml")]));
});

test.each([
  ["check", "docs/alerts.yaml"],
  ["test", "test/schedule/fixtures/alerts-test.yaml"],
])("promtool %s rules %s", async (verb, file) => {
  const { code, stdout, stderr } = await reference.run(["promtool", verb, "rules", `${checkout}/${file}`]);
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toContain("SUCCESS");
});
