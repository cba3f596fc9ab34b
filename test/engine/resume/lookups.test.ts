import { afterEach, describe, expect, test, vi } from "vitest";
import { needsOpen, note } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const KEEP = { on_failure: "keep" };

async function stopped(at) {
  expect((await at.apply()).code).toBe(1);
  for (const host of at.hosts) at.open(host);
  return at;
}

describe("an env lookup", () => {
  afterEach(() => void vi.unstubAllEnvs());
  const put = (dest, more = {}) => ({
    copy: { dest, content: "{{ lookup('env', 'RELEASE')[-1:] }}" },
    ...more,
  });
  const both = [put("/srv/a"), needsOpen, put("/srv/b")];
  async function readAs(value, tasks = both, keywords: object = KEEP) {
    vi.stubEnv("RELEASE", value);
    return stopped(fakeWorkspace().write(tasks, keywords));
  }

  test.each([
    ["sesame-1", undefined, "$RELEASE was set"],
    ["sesame-1", "sesame-2", "$RELEASE had another value"],
    [undefined, "sesame-2", "$RELEASE was not set"],
  ])("that gave %s refuses a resume in a shell with %s", async (then, now, why) => {
    const at = await readAs(then);
    vi.stubEnv("RELEASE", now);
    expect(await at.resume()).toMatchObject({ code: 2, stderr: expect.stringContaining(why), events: [] });
    vi.stubEnv("RELEASE", then);
    expect([(await at.resume()).code, at.host.read("/srv/b")]).toEqual([0, at.host.read("/srv/a")]);
    expect(at.stored()).not.toContain("sesame");
    expect(Object.keys(at.host.snapshot("/var")).join()).not.toContain(".values");
  });

  test("in a template file refuses such a resume too", async () => {
    vi.stubEnv("RELEASE", "one");
    const render = (dest) => ({ template: { src: "release.j2", dest } });
    const at = fakeWorkspace().write([render("/srv/a"), needsOpen, render("/srv/b")], KEEP);
    await stopped(at.writeBeside("release.j2", "{{ lookup('env', 'RELEASE') }}"));
    vi.stubEnv("RELEASE", "two");
    expect(await at.resume()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("had another value"),
    });
  });

  test("takes a new value at the operator's word, and holds to that one", async () => {
    const at = await readAs("one", [...both, { probe: "test -e /srv/second" }]);
    vi.stubEnv("RELEASE", "two");
    expect((await at.resume({ newEnvironment: true })).code).toBe(1);
    at.host.write("/srv/second", "");
    vi.stubEnv("RELEASE", "one");
    expect((await at.resume()).code).toBe(2);
    vi.stubEnv("RELEASE", "two");
    expect((await at.resume()).code).toBe(0);
  });

  const isTwo = { assert: { that: "lookup('env', 'RELEASE') == 'two'" } };
  const login = { ...KEEP, vars: { ansible_ssh_private_key_file: "{{ lookup('env', 'RELEASE') }}" } };
  test.each([
    ["its play was rolled back", both, {}],
    ["nothing was changed after it", [note("one"), isTwo], KEEP],
    ["it only says how to log in", [note("one"), needsOpen], login],
  ])("may differ if %s", async (_, tasks, keywords) => {
    const at = await readAs("one", tasks, keywords);
    vi.stubEnv("RELEASE", "two");
    expect((await at.resume()).code).toBe(0);
  });
});

describe("what a pipe lookup decided holds for a resume", () => {
  const answer = "lookup('pipe', 'cat answer')";
  const work = [note("begun"), needsOpen, note("ended")];

  test.each([
    ["whether to include", [{ include_tasks: "first.yaml", when: `${answer} == 'first'` }]],
    ["what to include", [{ include_tasks: `{{ ${answer} }}.yaml` }]],
    ["whether to end the host", [{ meta: "end_host", when: `${answer} != 'first'` }, ...work]],
    ["whether to end the play", [{ meta: "end_play", when: `${answer} != 'first'` }, ...work]],
  ])("%s", async (_, tasks) => {
    const at = fakeWorkspace().write(tasks, KEEP).writeBeside("answer", "first");
    await stopped(at.writeBeside("first.yaml", work).writeBeside("second.yaml", [note("other")]));
    at.writeBeside("answer", "second");
    expect([(await at.resume()).code, at.log()]).toEqual([0, ["begun", "ended"]]);
  });

  test.each(["node2", ""])("a play's hosts, though it now gives '%s'", async (now) => {
    const at = fakeWorkspace(2).write([{ hosts: `{{ ${answer}.split() }}`, ...KEEP, tasks: work }]);
    (await stopped(at.writeBeside("answer", "node1"))).writeBeside("answer", now);
    expect([(await at.resume()).code, at.logs()]).toEqual([0, [["begun", "ended"], []]]);
  });

  test("unless its play was rolled back", async () => {
    const at = fakeWorkspace().write([{ include_tasks: `{{ ${answer} }}.yaml` }]);
    at.writeBeside("first.yaml", work).writeBeside("second.yaml", [note("other")]);
    (await stopped(at.writeBeside("answer", "first"))).writeBeside("answer", "second");
    expect([(await at.resume()).code, at.log()]).toEqual([0, ["begun", "unbegun", "other"]]);
  });

  test("and a hidden name of a file stays out of the decision", async () => {
    const name = { set_fact: { file: "sesame" }, no_log: true };
    const at = fakeWorkspace().write([name, { include_tasks: "{{ file }}.yaml", when: `${answer} > ''` }]);
    const { events } = await at
      .writeBeside("sesame.yaml", [note("one")])
      .writeBeside("answer", "a")
      .apply();
    expect(events.filter(({ type }) => type === "decided").map(({ rounds }) => rounds)).toEqual([
      [{ round: 0 }],
    ]);
  });
});
