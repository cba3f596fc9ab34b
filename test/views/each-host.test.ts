import { expect, test, vi } from "vitest";
import { ExecScreen } from "../../src/views/commands/exec.ts";
import { checkBlocks } from "../../src/views/diagnosis/diagnosis.ts";
import { draw } from "../../src/views/layout/draw.ts";
import { eachHostNote } from "../../src/views/layout/each-host.ts";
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

test.each(["6", "6 stuck", "0 waiting", "count=6", "used:6", "(12.5GB)", "90–130 left", "on sda1: 95% full"])(
  "%j holds a count",
  (text) => expect([eachHostNote(text, 5), eachHostNote(text, 1)]).toEqual(["on each of 5 hosts", undefined]),
);

test.each([
  "osd.12 on ncn-s001",
  "/etc/rc2.d/10-a",
  "10.0.0.1:6443",
  "mode 0644",
  "+1 -1",
  "exit status 12",
  "run it --every 15m",
])("%j holds none", (text) => expect(eachHostNote(text, 5)).toBeUndefined());

test("a count that hosts share is said to be each host's in a run and in its reports", () => {
  expect(run.printed()).toContain(`\n    ${STUCK}  on each of 5 hosts\n`);
  const report = buildReport(run.events);
  const markdown = toMarkdown("t", reportBlocks(report, { verbose: false }));
  expect(markdown).toContain(`${STUCK} (on each of 5 hosts)`);
  expect(markdown).toContain("goss left 6, on each of ncn-w[001-005]");
  expect(toPage(report, { verbose: false })).toContain(
    `${STUCK} <span class="note">on each of 5 hosts</span>`,
  );
});

test("so it is in a diagnosis, and in a post, whose fields stay as they are", () => {
  expect(draw(checkBlocks(check, false), narrow).slice(1)).toEqual([
    "    m1: Stuck: 2",
    `    ncn-w[001-005]: ${STUCK}  on each of 5 hosts`,
  ]);
  const post = JSON.parse(webhookBody(newsOfCheck(check, { exitCode: 3, next: [] }), run.events[0].at));
  expect(post.text).toContain(`ncn-w[001-005]: ${STUCK} (on each of 5 hosts)\n         m1: Stuck: 2\n`);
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
  expect(printed).toBe("✔ ncn-w[001-003]  on each of 3 hosts\n  │ 6\n✔ ncn-w[004-005]\n  │ none\n");
});

test("the note on a text of several lines is not put after the last, which may be a command", () => {
  const said = () => ({ displays: [{ text: "6 are stuck\nRun: jobctl clear" }] });
  expect(new RunEvents().task("Say", five, said).printed()).toMatch(
    /6 are stuck {2}on each of 5 hosts\n {4}Run: jobctl clear$/,
  );
});
