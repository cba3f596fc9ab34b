import { describe, expect, test } from "vitest";
import { overviewOf } from "../../src/journal/history/overview.ts";
import { replay } from "../../src/journal/state.ts";
import { historyBlocks } from "../../src/views/commands/history.ts";
import { draw } from "../../src/views/layout/draw.ts";
import { timeAxis, valueTicks } from "../../src/views/report/axis.ts";
import { toMarkdown } from "../../src/views/report/markdown.ts";
import { buildReport } from "../../src/views/report/model.ts";
import { toPage } from "../../src/views/report/page.ts";
import { reportBlocks } from "../../src/views/report/sections.ts";
import { timeline } from "../../src/views/report/timeline.ts";
import { edit, kill, narrow, RUN, RunEvents, workers } from "./run-events.ts";

const two = workers(2);
const held = (value) => ({ measures: { held: value } });
const textOf = ({ events }) => draw(reportBlocks(buildReport(events), { verbose: false }), narrow).join("\n");

const fix = () =>
  new RunEvents({ inputs: { pool: 200 }, secrets: ["token"] })
    .play("Raise the pool", two, { temporary: 3600 })
    .task("Look", two, () => ({ findings: ["the pool is empty"], displays: [held(250)] }))
    .add({ type: "answered", question: "confirm", about: "Fix", hosts: two, answer: "all" })
    .task("Fix", two, (_, index) => ({ changes: [edit(), kill([[70 + index, "?", "sleep"]])] }))
    .task("Wait", two, () => ({
      waits: [{ reason: "held < 50", attempt: 1, display: held(90) }],
      displays: [held(4)],
    }));

describe("a report", () => {
  test("of a resumed run takes the last measure from the resume", () => {
    const run = fix()
      .end("failed")
      .command("resume")
      .task("Wait", two, () => ({ displays: [held(0)] }))
      .end("done");
    expect(textOf(run)).toMatch(/first +last\nncn-w\[001-002\] +held +250 +0\n\n/);
    expect(toPage(buildReport(run.events), { verbose: false }).match(/\d+ → \d+/g)).toEqual(["250 → 0"]);
  });

  test("begins with the causes, the commonest first, in every format", () => {
    const causes = (index) => (index === 0 ? ["cron", "goss"] : ["goss"]);
    const run = fix()
      .task("Report", two, (_, index) => ({ findings: ["a leak"], displays: [{ causes: causes(index) }] }))
      .end("done");
    const report = buildReport(run.events);
    expect(textOf(run)).toMatch(
      /^\nDone\nCause +goss, from each of ncn-w\[001-002\]\nCause +cron, on ncn-w001\nRun/,
    );
    const markdown = toMarkdown("Fix", reportBlocks(report, { verbose: false }));
    expect(markdown.split("\n")[4]).toBe("- **Cause:** goss, from each of ncn-w[001-002]");
    expect(toPage(report, { verbose: false })).toMatch(/Done<\/p>\n<dl><dt>Cause<\/dt><dd>goss/);
  });

  test("tells who, why, what, with which answers and checks, and how to undo it", () => {
    expect(textOf(fix().end("done", { changed: two }))).toMatchInlineSnapshot(`
      "
      Done: 2 hosts changed
      Run        20260301-100000-00abc
      Playbook   pool.yaml
      Inventory  hosts.yaml
      Inputs     pool=200, token (secret)
      Apply      2026-03-01 10:00 UTC, by root on ncn-m001, for 22s: done

      Evidence
      ! ncn-w[001-002]: the pool is empty  from each of 2 hosts

      Changed, and in force
      ~ ncn-w[001-002]: /etc/pool.conf  +1 -1

      Changed, and cannot be undone
      ~ ncn-w[001-002]: kill 1 processes  for each of 2 hosts

      Temporary
      ! Raise the pool  due 2026-03-01 11:00 UTC

      Verified after the fix
      ✔ Wait  ncn-w[001-002]

      Measured
      from each of    measure  first  last
      ncn-w[001-002]  held       250     4

      Next
        runbook rollback 20260301-100000-00abc  # undo what is in force

      Step by step: apply  2026-03-01 10:00 UTC

      Raise the pool  10:00:02, ncn-w[001-002]
      ▶ Asked before "Fix": yes to all  ncn-w[001-002]
      ! Look  found on ncn-w[001-002]
          the pool is empty  from each of 2 hosts
      ~ Fix  changed ncn-w[001-002]
          ~ /etc/pool.conf  +1 -1
            │ @@ -1 +1 @@
            │ -pool 10
            │ +pool 200
          ~ kill 1 processes  cannot be undone, for each of 2 hosts
          host      pid  tty  command
          ncn-w001   70  ?    sleep
          ncn-w002   71  ?    sleep
      ✔ Wait (waited 3s)  ok on ncn-w[001-002]

      Done: 2 hosts changed  10:00:23"
    `);
  });

  test("of a killed run says so, and how to go on or back", () => {
    const text = textOf(fix());
    expect(text).toContain("No ending is recorded");
    expect(text).toContain(`runbook resume ${RUN}`);
    expect(text).toContain(`runbook rollback ${RUN}`);
  });

  test("after a rollback has nothing in force, and offers no rollback", () => {
    const [back, stays] = [{ outcome: "restored" }, { outcome: "irreversible" }];
    const script = fix()
      .end("done")
      .command("rollback")
      .rollback(two, { 1: back, 2: stays, 3: back, 4: stays })
      .end("rolled-back");
    const report = buildReport(script.events);
    expect(report.changes.map(({ standing }) => standing)).toEqual([
      "undone",
      "irreversible",
      "undone",
      "irreversible",
    ]);
    expect(report.commands[0].measures[0].points.map(({ value }) => value)).toEqual([250, 90, 4]);
    expect(textOf(script)).not.toMatch(/runbook rollback|Temporary|in force/);
  });

  test("names a failure up front, unless a resume has made it good", () => {
    const script = fix()
      .task("Ask", two, () => ({ status: "failed", message: "no answer" }))
      .end("failed");
    expect(textOf(script)).toContain("\nFailed\n✖ Ask  failed on ncn-w[001-002]\n    no answer\n");
    script.command("resume").task("Ask", two).end("done");
    expect(textOf(script)).not.toContain("\nFailed\n✖");
  });

  test("leaves the time at a prompt out of the timeline", () => {
    const at = (minute) => `2026-03-01T10:${minute}:00.000Z`;
    const axis = timeAxis(at(10), at(34), [{ askedAt: at(11), at: at(31) }]);
    expect([11, 20, 31, 33].map((minute) => axis.place(at(minute)))).toEqual([0.25, 0.25, 0.25, 0.75]);
  });

  test("gives hosts that fared alike one lane when there are many", () => {
    const script = new RunEvents().task("Ask", workers(250), (_, index) =>
      index === 6 ? { status: "failed" } : {},
    );
    const labels = timeline(buildReport(script.events).commands[0]).source.match(/(?<="label">)[^<]+/g);
    expect(labels).toEqual(["ncn-w[001-006,008-250]", "ncn-w007"]);
  });

  test.each([
    [0, 250, [0, 50, 100, 150, 200, 250]],
    [0, 0, [0, 0.2]],
    [-3, 0.7, [-3, -2, -1, 0, 1]],
  ])("has round ticks from %d to %d", (low, high, ticks) => {
    expect(valueTicks(low, high)).toEqual(ticks);
  });
});

test("10,000 scheduled runs bury neither a person's run nor an overdue fix", () => {
  const own = overviewOf(RUN, replay(fix().end("done").events));
  const idle = {
    ...own,
    playbook: "cleanup",
    schedule: "nightly",
    ending: "nothing-to-fix",
    undoable: 0,
    temporary: [],
  };
  const runs = Array.from({ length: 10_000 }, (_, index) => ({
    ...idle,
    run: `20260302-100000-${19_999 - index}`,
  }));
  const blocks = historyBlocks([...runs, own], false, "2026-03-01T13:00:07.000Z");
  expect(draw(blocks, narrow).join("\n")).toMatchInlineSnapshot(`
    "run (UTC)              playbook  by        result          in force
    20260302-100000-19999  cleanup   schedule  nothing to fix
    20260302-100000-19998  cleanup   schedule  nothing to fix
    20260302-100000-19997  cleanup   schedule  nothing to fix
    20260302-100000-19996  cleanup   schedule  nothing to fix
    20260302-100000-19995  cleanup   schedule  nothing to fix
    20260301-100000-00abc  pool      root      done            2 changes
    … 9995 more runs  --all shows all

    Temporary fixes in force
    ✖ 20260301-100000-00abc: Raise the pool  due 2026-03-01 11:00 UTC (2h overdue)

    Next
      runbook expire                      # undo the fixes that are due
      runbook show 20260302-100000-19999  # read a run's report"
  `);
});

test("a time axis stands still during each of many prompts", () => {
  const at = (second) => new Date(second * 1000).toISOString();
  const pauses = Array.from({ length: 5000 }, (_, n) => ({ askedAt: at(10 * n + 2), at: at(10 * n + 10) }));
  const { paused, place } = timeAxis(at(0), at(50_000), pauses);
  expect(paused).toBe(40_000);
  expect([1, 5, 10, 11, 25_000, 50_000].map((second) => Math.round(place(at(second)) * 10_000))).toEqual([
    1, 2, 2, 3, 5000, 10_000,
  ]);
});
