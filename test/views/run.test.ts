import { describe, expect, test } from "vitest";
import { jsonLines } from "../../src/views/json-lines.ts";
import { edit, kill, RUN, RunEvents, runThatSays, workers } from "./run-events.ts";

const six = workers(6);
const widest = (text) => Math.max(...text.split("\n").map((line) => line.length));

describe("a run, told", () => {
  test("folds equal results, and ends with what changed, for how long, and what to run next", () => {
    const script = new RunEvents()
      .play("Raise the pool", six, { temporary: 86_400 })
      .task("Look", six, (_, index) => (index < 2 ? { findings: ["the pool is empty"] } : {}))
      .task("Not for these", six, () => ({ status: "skipped" }))
      .task("Set the size", six, () => ({ changes: [edit()] }))
      .task("Kill", six.slice(0, 1), () => ({ changes: [kill([[7, "?", "sleep"]])] }))
      .end("done", { changed: six }, { next: [{ command: "runbook rollback", purpose: "undo it" }] });
    expect(script.printed()).toMatchInlineSnapshot(`
      "apply pool.yaml, inventory hosts.yaml  run 20260301-100000-00abc

      Raise the pool  ncn-w[001-006]
      ! Look
          ✔ ok on ncn-w[003-006]
          ! found on ncn-w[001-002]
              the pool is empty  from each of 2 hosts
      ~ Set the size  changed ncn-w[001-006]
          ~ /etc/pool.conf  +1 -1
      ~ Kill  changed ncn-w001
          ~ kill 1 processes

      Changed, and in force
      ~ ncn-w[001-006]: /etc/pool.conf  +1 -1

      Changed, and cannot be undone
      ~ ncn-w001: kill 1 processes

      Temporary
      ! Raise the pool  due 2026-03-02 10:00 UTC (in 1d)

      Done: 6 hosts changed.  39s

      Next
        runbook rollback  # undo it"
    `);
  });

  test("a dry run shows diffs and what it cannot know, and no run id", () => {
    const script = new RunEvents({ dryRun: true })
      .play("Raise the pool", six)
      .task("Set the size", six, () => ({ status: "changed", planned: [edit(), kill([[7, "?", "sleep"]])] }))
      .task("Check", six, () => ({ status: "unknown", message: "depends on Set the size" }))
      .end("done", { changed: six });
    expect(script.printed()).toMatchInlineSnapshot(`
      "apply pool.yaml, inventory hosts.yaml  dry run

      Raise the pool  ncn-w[001-006]
      ~ Set the size  would change ncn-w[001-006]
          ~ /etc/pool.conf  +1 -1
            │ @@ -1 +1 @@
            │ -pool 10
            │ +pool 200
          ~ kill 1 processes  cannot be undone, for each of 6 hosts
          from each of 6 hosts:
          pid  tty  command
            7  ?    sleep
      ? Check  unknown on ncn-w[001-006]
          depends on Set the size

      Plan: 6 hosts to change.  16s
      This was a dry run: nothing was changed."
    `);
  });

  test("failures fold by cause, with advice and output, and a host that never finished is named", () => {
    const dead = { status: "unreachable", message: "no answer on port 22", advice: "check its power" };
    const failed = { status: "failed", message: "exit status 1", output: { stderr: "no such pool\n" } };
    const script = new RunEvents()
      .task("Ask", six, (_, index) => [{}, dead, dead, failed, failed][index])
      .end("interrupted");
    expect(script.printed()).toMatchInlineSnapshot(`
      "apply pool.yaml, inventory hosts.yaml  run 20260301-100000-00abc
      ✖ Ask
          ✔ ok on ncn-w001
          - not finished on ncn-w006
          ✖ could not reach ncn-w[002-003]
              no answer on port 22
                check its power
          ✖ failed on ncn-w[004-005]
              exit status 1
              stderr
                │ no such pool

      Stopped.  7s"
    `);
  });

  test("a rollback says what stays changed", () => {
    const script = new RunEvents()
      .task("Fix", six.slice(0, 2), () => ({ changes: [edit(), kill([[7, "?", "sleep"]])] }))
      .end("done")
      .command("rollback")
      .rollback(six.slice(0, 2), {
        1: { outcome: "restored" },
        2: { outcome: "irreversible" },
        3: { outcome: "conflict", message: "it was edited since", diff: "-pool 200\n+pool 7\n" },
        4: { outcome: "irreversible" },
      })
      .end("needs-person");
    expect(script.printed().replace(/^[\s\S]*\nrollback /, "")).toMatchInlineSnapshot(`
      "pool.yaml, inventory hosts.yaml  run 20260301-100000-00abc

      Rolling back  ncn-w[001-002]
      ← ncn-w001: /etc/pool.conf  undone
      ✖ ncn-w002: /etc/pool.conf  conflict, left as it is
          it was edited since
          │ -pool 200
          │ +pool 7
      ! ncn-w[001-002]: kill 1 processes  cannot be undone, for each of 2 hosts

      Still changed
      ~ ncn-w002: /etc/pool.conf  +1 -1, conflict, left as it is

      Changed, and cannot be undone
      ~ ncn-w[001-002]: kill 1 processes  for each of 2 hosts

      Needs a person.  6s"
    `);
  });

  test("a change that was never made is not listed, and one with no known end is", () => {
    const printed = new RunEvents()
      .task("Fix", six.slice(0, 2), (host, index) => ({
        changes: [edit(`/${host}`)],
        outcome: ["not-done", "in-doubt"][index],
        status: "failed",
      }))
      .end("needs-person")
      .printed();
    expect(printed).not.toContain("/ncn-w001");
    expect(printed).toContain("In doubt: started, with no known end\n~ ncn-w002: /ncn-w002");
  });

  test("-v adds skipped tasks and output, and --diff adds diffs", () => {
    const script = new RunEvents()
      .task("Quiet", six, () => ({ status: "skipped" }))
      .task("Fix", six, () => ({ changes: [edit()], output: { stdout: "all is well" } }));
    expect(script.printed()).not.toMatch(/Quiet|all is well|pool 200/);
    expect(script.printed({ verbosity: 1 })).toMatch(/Quiet[\s\S]*all is well/);
    expect(script.printed({ diff: true })).toContain("+pool 200");
  });

  test("no text can reach the terminal as a control code", () => {
    const printed = runThatSays("a\x1b[2J\rb\x9b1m\u202e").printed({ diff: true });
    expect(printed).toContain("a\\x1b[2J\\x0db\\x9b1m\\u202e");
    expect(printed).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
  });
});

describe("with 5,000 hosts", () => {
  const hosts = workers(5000);

  test("findings that differ only in their numbers become one line", () => {
    const printed = new RunEvents()
      .task("Count", hosts, (_, index) => ({ findings: [`${90 + (index % 41)} stuck, limit 250`] }))
      .printed();
    expect(printed).toContain("(5000 hosts)\n    90–130 stuck, limit 250");
  });

  test("a sample of a long process list keeps the odd one out", () => {
    const rows = (index) =>
      [1, 2, 3].map((pid) => [index * 10 + pid, index === 4321 && pid === 3 ? "pts/0" : "?", "kubectl"]);
    const printed = new RunEvents()
      .task("Kill", hosts, (_, index) => ({ changes: [kill(rows(index))] }))
      .printed({ diff: true });
    expect(printed).toMatch(/ncn-w4322 +43213 +pts\/0/);
    expect(printed).toContain("14990 more rows  -v shows all");
    expect(printed.split("\n").length).toBeLessThan(20);
  });

  test("messages that are all different are cut short, as are scattered hosts, but for the failed ones at the end", () => {
    const word = (index) => String(index).replace(/\d/g, (digit) => "abcdefghij"[digit]);
    const script = new RunEvents().task("Ask", hosts.slice(0, 250), (_, index) =>
      index % 2 ? { status: "failed", message: word(index) } : {},
    );
    expect(script.printed()).toContain("101 more in all, on ncn-w[050,052,…] (101 hosts)");
    expect(
      script.end("failed", { failed: hosts.slice(0, 250).filter((_, index) => index % 2) }).printed(),
    ).toMatch(/248,\s*250\]/);
    expect(widest(script.printed())).toBeLessThanOrEqual(80);
    expect(script.printed({ verbosity: 1 })).toContain("ncn-w250: cej");
  });
});

test("JSON Lines name the format and run in each line, and leave packed values out unless verbose", () => {
  const script = new RunEvents()
    .task("Look", ["a"], () => ({ facts: { big: 1 }, message: "\x9b2J" }))
    .end("done");
  const linesOf = (verbose) => {
    const lines = [];
    script.into(jsonLines({ write: (line) => lines.push(line) }, verbose));
    return lines;
  };
  const events = linesOf(false).map((line) => JSON.parse(line));
  expect(events.map(({ format, run, type }) => [format, run, type])).toEqual(
    script.events.map(({ type }) => [1, RUN, type]),
  );
  expect(events[3]).not.toHaveProperty("facts");
  expect(events[3].message).toBe("\x9b2J");
  expect(linesOf(false).join("")).not.toContain("\x9b");
  expect(JSON.parse(linesOf(true)[3]).facts).toEqual({ big: 1 });
});
