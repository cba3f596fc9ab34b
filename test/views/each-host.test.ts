import { expect, test, vi } from "vitest";
import { ExecScreen } from "../../src/views/commands/exec.ts";
import { checkBlocks } from "../../src/views/diagnosis/diagnosis.ts";
import { draw } from "../../src/views/layout/draw.ts";
import { newsOfCheck, webhookBody } from "../../src/views/news.ts";
import { toMarkdown } from "../../src/views/report/markdown.ts";
import { buildReport } from "../../src/views/report/model.ts";
import { toPage } from "../../src/views/report/page.ts";
import { reportBlocks } from "../../src/views/report/sections.ts";
import { narrow, RunEvents, workers } from "./run-events.ts";

const five = workers(5);
const STUCK = "Stuck kubectl processes: 6";
const run = new RunEvents().task("Count", five, () => ({
  findings: [STUCK],
  displays: [{ causes: ["goss left 6"] }],
}));
const check = {
  playbook: "cleanup",
  verdict: "confirmed",
  findings: [...five.map((host) => ({ host, text: STUCK })), { host: "m1", text: "Stuck: 2" }],
  gaps: [],
  looks: [],
};

test.each(["The cluster has 3 nodes down", "six are stuck", "osd.12 is down"])(
  "%j is said to come from each host, and not to be true on each",
  (text) => {
    const printed = (hosts) => new RunEvents().task("Look", hosts, () => ({ findings: [text] })).printed();
    expect(printed(five)).toContain(`${text}  from each of 5 hosts`);
    expect(printed(workers(1))).not.toContain("each of");
  },
);

test("a count that hosts share is said to come from each in a run and in its reports", () => {
  expect(run.printed()).toContain(`\n    ${STUCK}  from each of 5 hosts\n`);
  const report = buildReport(run.events);
  const markdown = toMarkdown("t", reportBlocks(report, { verbose: false }));
  expect(markdown).toContain(`${STUCK} (from each of 5 hosts)`);
  expect(markdown).toContain("goss left 6, from each of ncn-w[001-005]");
  expect(toPage(report, { verbose: false })).toContain(
    `${STUCK} <span class="note">from each of 5 hosts</span>`,
  );
});

test("so it is in a diagnosis, and in a post, whose fields stay as they are", () => {
  expect(draw(checkBlocks(check, false), narrow).slice(1)).toEqual([
    "    m1: Stuck: 2",
    `    ncn-w[001-005]: ${STUCK}  from each of 5 hosts`,
  ]);
  const post = JSON.parse(webhookBody(newsOfCheck(check, { exitCode: 3, next: [] }), run.events[0].at));
  expect(post.text).toContain(`ncn-w[001-005]: ${STUCK} (from each of 5 hosts)\n         m1: Stuck: 2\n`);
  expect(post.runbook.findings[0]).toEqual({ hosts: "ncn-w[001-005]", text: STUCK });
});

test("and in the answers of exec", async () => {
  vi.stubEnv("FORCE_COLOR", "0");
  const write = vi.spyOn(process.stdout, "write").mockImplementation(() => true);
  const screen = new ExecScreen(five, {});
  for (const [index, host] of five.entries())
    screen.onAnswer(host, { status: "ok", stdout: index < 3 ? "6\n" : "none\n" });
  await screen.close(0);
  const printed = write.mock.calls.join("");
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  expect(printed).toBe(
    "✔ ncn-w[001-003]  from each of 3 hosts\n  │ 6\n✔ ncn-w[004-005]  from each of 2 hosts\n  │ none\n",
  );
});

test("the note on a text of several lines is not put after the last, which may be a command", () => {
  const said = () => ({ displays: [{ text: "6 are stuck\nRun: jobctl clear" }] });
  expect(new RunEvents().task("Say", five, said).printed()).toMatch(
    /6 are stuck {2}from each of 5 hosts\n {4}Run: jobctl clear$/,
  );
});
