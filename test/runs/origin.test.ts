import { hostname, userInfo } from "node:os";
import { afterEach, expect, test, vi } from "vitest";
import { listRuns } from "../../src/journal/history/store.ts";
import { historyBlocks } from "../../src/views/commands/history.ts";
import { draw } from "../../src/views/layout/draw.ts";
import { styleFor } from "../../src/views/layout/style.ts";
import { toMarkdown } from "../../src/views/report/markdown.ts";
import { buildReport } from "../../src/views/report/model.ts";
import { toPage } from "../../src/views/report/page.ts";
import { reportBlocks } from "../../src/views/report/sections.ts";
import { scriptedOperator } from "../engine/fake/operator.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { gated, needsOpen, note } from "./tasks.ts";

afterEach(() => vi.unstubAllEnvs());

const [login, machine] = [userInfo().username, hostname()];
const drawn = (blocks, columns = 500) =>
  draw(blocks, styleFor({ isTTY: true, columns }, { NO_COLOR: "1" })).join("\n");
const listing = (at, columns?) => drawn(historyBlocks([...listRuns(at.store)], false, ""), columns);
const holderOf = (at) => [...at.host.locks.values()][0]?.holder;

function reportsOf(at) {
  const report = buildReport(at.store.read(at.store.ids()[0]).events);
  const blocks = reportBlocks(report, {});
  return { text: drawn(blocks), markdown: toMarkdown("", blocks), html: toPage(report, {}) };
}

test.each([
  ["ann", "bob", "ann"],
  [" ", "bob", "bob"],
  ["", "", login],
])("with RUNBOOK_OPERATOR=%j and SUDO_USER=%j, the person is %s", async (named, sudo, operator) => {
  vi.stubEnv("RUNBOOK_OPERATOR", named).stubEnv("SUDO_USER", sudo);
  const at = fakeWorkspace().write([note("one")]);
  await at.apply({ reason: "INC-7" });
  expect([...listRuns(at.store)]).toMatchObject([{ operator, machine, reason: "INC-7" }]);
});

test("a resume and a rollback have their own person and reason, and the run keeps its own", async () => {
  const at = fakeWorkspace().write([note("one"), needsOpen], { on_failure: "keep" });
  vi.stubEnv("SUDO_USER", "").stubEnv("RUNBOOK_OPERATOR", "ann");
  const { run } = (await at.apply({ reason: "INC-7" })).summary;
  vi.stubEnv("RUNBOOK_OPERATOR", "bob");
  at.open();
  await at.resume({ reason: "night shift" });
  vi.stubEnv("RUNBOOK_OPERATOR", "cy");
  await at.rollback({ reason: "wrong site" });

  expect(listing(at)).toMatch(new RegExp(`${run} +fix +ann +rolled back +${machine}\n`));
  expect(listing(at)).toContain(`${run}: INC-7\n${run}: rollback by cy on ${machine}: wrong site`);
  expect(listing(at, 50), "an id stays whole").toContain(`\n${run}  fix`);
  for (const report of Object.values(reportsOf(at)))
    expect(report).toMatch(/INC-7.*by ann \(.*by bob \(.*Reason: night shift.*by cy \(.*Reason: wrong site/s);
});

test("a name and a reason stay text", async () => {
  const hostile = "<script>\x1b[2J\n# [a](b)";
  vi.stubEnv("RUNBOOK_OPERATOR", hostile);
  const at = fakeWorkspace().write([note("one")]);
  await at.apply({ reason: hostile });
  await at.rollback({ reason: hostile });
  const { text, markdown, html } = reportsOf(at);
  for (const shown of [listing(at), text, markdown, html]) {
    expect(shown).toContain("x1b");
    expect(shown).not.toContain("\x1b");
  }
  expect(listing(at) + markdown).not.toContain("\n# [a]");
  expect(markdown + html).not.toContain("<script>");
  expect(markdown).not.toContain("[a](b)");
});

test("a secret in a reason reaches neither the journal nor the lock", async () => {
  const plays = [{ hosts: "all", tasks: [gated()] }];
  const at = fakeWorkspace().write({ inputs: { word: { secret: true } }, plays });
  const given = { extraVars: ["word=swordfish"], reason: `set swordfish ${"x".repeat(5000)}` };
  const running = at.apply(given);
  await at.logged("begun");
  expect(holderOf(at)).toMatch(/Reason: "set ‹secret word› x{282}…"$/);
  at.open();
  const { events } = await running;
  await at.rollback(given);
  expect(at.stored() + JSON.stringify(events)).not.toContain("swordfish");
});

test("the lock says that its holder is at a prompt, only while it is", async () => {
  const at = fakeWorkspace().write([gated()]);
  let atPrompt: string;
  const answer = async () => {
    await Promise.all([...at.host.shells].map(({ idle }) => idle));
    atPrompt = holderOf(at);
    return "yes";
  };
  const running = at.apply({ operator: scriptedOperator(answer), reason: "INC-7" });
  await at.logged("begun");
  expect(atPrompt).toMatch(
    /\)\. It has only been waiting at a prompt since [\d-]+ [\d:]+ UTC\. Reason: "INC-7"$/,
  );
  expect(holderOf(at)).toMatch(new RegExp(`\\(process ${process.pid}, [^)]+\\)\\. Reason: "INC-7"$`));
  at.open();
  await running;

  await at.rollback({ operator: scriptedOperator(answer) });
  expect(atPrompt).toMatch(/runbook rollback of .* at a prompt .* The run's reason: "INC-7"$/);
});

test("a run with no prompt sends nothing about one", async () => {
  const at = fakeWorkspace().write([note("one")]);
  const sent = [];
  at.host.onRequest = (text) => sent.push(text);
  await at.apply();
  expect(sent.filter((text) => text.startsWith("rb_describe_holder "))).toEqual([]);
});
