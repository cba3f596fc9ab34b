import { describe, expect, test } from "vitest";
import { jsonLines } from "../../src/views/json-lines.ts";
import { buildReport } from "../../src/views/report/model.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { asFirstRelease } from "./first-release.ts";
import { needsOpen, note } from "./tasks.ts";

const token = { copy: { dest: "/srv/{{ pw }}", content: "allow\n" } };
const given = (value, more = {}) => ({ extraVars: [`pw=${value}`], ...more });

/** A run that has a temporary fix due, and failed in its second play. */
async function stoppedRun(tasks, input = {}, first = given("sesame")) {
  const at = fakeWorkspace().write({
    inputs: { pw: { secret: true, ...input } },
    plays: [
      { hosts: "all", temporary: { for: "1h" }, tasks },
      { hosts: "all", tasks: [needsOpen] },
    ],
  });
  expect((await at.apply(first)).code).toBe(1);
  at.open();
  at.clock.advance(7200);
  return at;
}

describe("a wrong secret", () => {
  test.each([
    ["resume", 2, false],
    ["rollback", 2, false],
    ["rollback", 2, true],
    ["expire", 3, false],
    ["expire", 3, true],
  ])("is refused by %s with exit %i (dry run: %s), given or typed", async (command, code, dryRun) => {
    const at = await stoppedRun([token, note("{{ pw }}")]);
    const before = [at.stored(), at.host.logins.length];
    for (const options of [given("sesamE"), { ask: async () => "other" }]) {
      expect(await at[command]({ ...options, dryRun })).toMatchObject({
        code,
        stderr: expect.stringContaining('the secret "pw" is not the one'),
      });
    }
    expect([at.stored(), at.host.logins.length]).toEqual(before);
    expect(await at[command](given("sesame", { dryRun }))).toMatchObject({ code: 0, notices: [] });
    expect(at.host.files.has("/srv/sesame")).toBe(dryRun || command === "resume");
  });

  test("is not what another spelling of the same value is taken for", async () => {
    const at = await stoppedRun([note("{{ pw | join('+') }}")], { type: "list" }, given("first,second"));
    expect((await at.rollback({ extraVars: ["{pw: [first, second]}"] })).code).toBe(0);
    expect(at.log()).toEqual(["first+second", "unfirst+second"]);
  });

  test.each([
    ["its default, where the run had another value", { default: "usual" }, given("sesame"), {}],
    ["any value, where the run had none", { default: null }, {}, given("sesame")],
  ])("is %s", async (_, input, first, again) => {
    const at = await stoppedRun([note("one")], input, first);
    expect((await at.resume(again)).code).toBe(2);
    expect((await at.resume(first)).code).toBe(0);
  });
});

test("a secret's hash has a salt of its own, and is in neither --json nor a report", async () => {
  const runs = [await stoppedRun([token]), await stoppedRun([token])];
  const [first, second] = runs.map(({ store }) => store.read(store.ids()[0]));
  const { hash } = first.state.started.secretHashes.pw;
  expect(second.state.started.secretHashes.pw.hash).not.toBe(hash);
  let shown = JSON.stringify(buildReport(first.events));
  const view = jsonLines({ write: (text) => (shown += text) }, true);
  for (const event of first.events) view(event, first.state);
  expect(shown).toContain("run-started");
  expect(shown).not.toContain(hash);
});

describe("in a run of the first release", () => {
  test.each(["rollback", "expire"])("%s tells a wrong secret by a path named after it", async (command) => {
    const at = await stoppedRun([token, note("{{ pw }}")]);
    asFirstRelease(at);
    const refused = await at[command](given("other"));
    expect([refused.code, refused.summary.reason]).toEqual([3, expect.stringContaining("does not seem")]);
    expect(await at[command](given("sesame"))).toMatchObject({ code: 0, notices: [] });
    expect([at.log(), at.host.files.has("/srv/sesame")]).toEqual([["sesame", "unsesame"], false]);
  });

  test("--force goes on where that path was removed since", async () => {
    const at = await stoppedRun([token, note("{{ pw }}")]);
    asFirstRelease(at);
    at.host.files.remove("/srv/sesame");
    expect((await at.rollback(given("sesame", { force: true }))).code).toBe(3);
    expect(at.log()).toEqual(["sesame", "unsesame"]);
  });

  test.each(["rollback", "expire"])(
    "%s does not exit 0 after an undo with an unchecked secret",
    async (command) => {
      const at = await stoppedRun([note("plain"), note("{{ pw }}", { name: "grant" })]);
      asFirstRelease(at);
      const { code, summary } = await at[command](given("other"));
      expect([code, at.log()]).toEqual([3, ["plain", "sesame", "unother", "unplain"]]);
      expect(summary.reason).toContain(
        'The undo of "grant" used the secret "pw", which could not be checked',
      );
    },
  );

  test("a secret that no undo needs is no cause for doubt", async () => {
    const at = await stoppedRun([note("{{ pw }}", { undo: "true" })]);
    asFirstRelease(at);
    expect(await at.rollback(given("other"))).toMatchObject({ code: 0, notices: [] });
  });

  test.each(["resume", "rollback"])("%s says that a secret could not be checked", async (command) => {
    const at = await stoppedRun([note("{{ pw }}")]);
    asFirstRelease(at);
    expect((await at[command](given("other"))).stdout).toContain('"pw" could not be checked');
  });
});
