import { describe, expect, test } from "vitest";
import { fails, needsOpen, note, setLimit } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

test("a play's hosts may come of another host's facts", async () => {
  const at = fakeWorkspace().write([
    { hosts: "all", tasks: [needsOpen] },
    { hosts: "{{ hostvars[groups.all[0]].ansible_hostname }}", tasks: [note("reached")] },
  ]);
  at.open();
  expect([(await at.apply()).code, at.log()]).toEqual([0, ["reached"]]);
});

test("a later play's hosts are checked before any is contacted, whatever words its variables hold", async () => {
  const at = fakeWorkspace().write([
    { hosts: "all", tasks: [note("one")] },
    { hosts: "{{ target }}", vars: { remark: "the word hostvars" }, tasks: [note("two")] },
  ]);
  const { code, stderr } = await at.apply({ extraVars: ["target=typo"] });
  expect([code, stderr, at.host.logins]).toEqual([2, expect.stringContaining('"typo" matches no host'), []]);
});

test("hosts that are chosen later, and match nothing, stop the run at their play", async () => {
  const at = fakeWorkspace().write([
    { hosts: "all", tasks: [note("one"), { set_fact: { next: "typo" } }] },
    { hosts: "{{ hostvars.node1.next }}", tasks: [note("two")] },
  ]);
  const { code, summary } = await at.apply();
  expect([code, summary.reason, at.log()]).toEqual([
    1,
    expect.stringContaining('"typo" matches no host'),
    ["one"],
  ]);
});

describe("a limit on failure", () => {
  test.each([[{ max_fail_percentage: 0 }], [{ on_failure: "rollback_all" }]])(
    "%j stops the other hosts when a rescue fails",
    async (limit) => {
      const block = { block: [needsOpen], rescue: [fails], always: [note("always", { undo: "true" })] };
      const at = fakeWorkspace(2).write([block, note("later")], limit);
      at.open(at.hosts[1]);
      expect((await at.apply()).code).toBe(1);
      expect(at.logs()).toEqual([["always"], ["always"]]);
    },
  );

  test("or on width that cannot be worked out fails its task, which runs nowhere", async () => {
    const tasks = ["run_once", "throttle"].map((key) =>
      note(key, { [key]: "{{ typo }}", ignore_errors: true }),
    );
    const at = fakeWorkspace().write(tasks);
    expect([(await at.apply()).statuses, at.log()]).toEqual([["failed", "failed"], []]);
  });

  test("stops the run when unreachable hosts pass max_fail_percentage", async () => {
    const at = fakeWorkspace(2).write([note("one"), note("two")], { max_fail_percentage: 20 });
    at.hosts[1].stop();
    const { code, summary } = await at.apply();
    expect([code, summary.hosts.unreachable, at.log()]).toEqual([1, ["node2"], ["one"]]);
    at.hosts[1].start();
    const resumed = await at.resume();
    expect(resumed.code, resumed.stdout).toBe(0);
    for (const host of at.hosts) expect(at.log(host)).toEqual(["one", "two"]);
  });
});

const plays = (keywords = {}) => [
  {
    name: "First",
    hosts: "all",
    independent: true,
    ...keywords,
    tasks: [note("one"), needsOpen, note("two")],
  },
  { hosts: "all", tasks: [note("later")] },
];
const UNDONE = ["one", "unone", "later"];

describe("an independent play", () => {
  test("is rolled back where it fails, and that host takes part in the next, but the run exits 1", async () => {
    const at = fakeWorkspace(2).write(plays());
    at.open(at.hosts[1]);
    const { code, summary } = await at.apply();
    expect([code, summary.hosts.failed, at.logs()]).toEqual([
      1,
      ["node1"],
      [UNDONE, ["one", "two", "later"]],
    ]);
  });

  test.each([
    [{}, [UNDONE, UNDONE]],
    [{ serial: 1 }, [UNDONE, ["later"]]],
    [{ on_failure: "keep" }, Array(2).fill(["one", "later"])],
    [{ independent: false }, Array(2).fill(["one", "unone"])],
  ])("with %j fails on all hosts", async (keywords, logs) => {
    const at = fakeWorkspace(2).write(plays(keywords));
    expect([(await at.apply()).code, at.logs()]).toEqual([1, logs]);
  });

  test.each([
    [{ any_errors_fatal: true }, ["one", "later"]],
    [{ max_fail_percentage: 0 }, ["one", "later"]],
    [{ on_failure: "rollback_all" }, UNDONE],
  ])("is all that %j stops", async (limit, other) => {
    const at = fakeWorkspace(2).write(plays(limit));
    at.open(at.hosts[1]);
    const { code, notices } = await at.apply();
    expect([code, at.logs()]).toEqual([1, [UNDONE, other]]);
    expect(notices).toMatchObject([{ text: expect.stringMatching(/"First" was stopped.*The run goes on/) }]);
  });

  test("is tried again by a resume, which does not repeat the later play", async () => {
    const at = fakeWorkspace().write(plays());
    await at.apply();
    expect([(await at.resume()).code, at.log()]).toEqual([1, [...UNDONE, "one", "unone"]]);
    at.open();
    expect([(await at.resume()).code, at.log().slice(5)]).toEqual([0, ["one", "two"]]);
  });

  const readConf = (register) => ({ probe: "cat /srv/conf", register });
  const compare = { assert: { that: "before.stdout == 'limit 1' and after.stdout == 'limit 2'" } };
  const seesTwo = [
    { probe: "cat /srv/log", register: "log" },
    { debug: { msg: "{{ 'two' in log.stdout }}" } },
  ];
  test.each([
    ["in its play", [[readConf("before"), setLimit(2), readConf("after"), compare, ...seesTwo]]],
    ["in a later play", [[readConf("before"), ...seesTwo], [setLimit(2)], [readConf("after"), compare]]],
  ])("leaves a resume with what was read before a change %s, and renews the rest", async (_, later) => {
    const at = fakeWorkspace().write([plays()[0], ...later.map((tasks) => ({ hosts: "all", tasks }))]);
    at.host.write("/srv/conf", "limit 1\n");
    expect((await at.apply()).stdout).toContain("false");
    at.open();
    const { code, stdout } = await at.resume();
    expect([code, stdout]).toEqual([0, expect.stringMatching(/keeps what .* read before a change.*true/s)]);
  });

  const ifWrong = { when: "conf.stdout != 'limit 1'" };
  test.each([
    ["was ok", [[setLimit(1)]]],
    ["was not needed", [[readConf("conf"), setLimit(1, ifWrong)]]],
    ["an earlier play found no need for", [[readConf("conf")], [setLimit(1, ifWrong)]]],
  ])("has no resume take back a later play's change with a task that %s", async (_, middle) => {
    const later = [...middle, [setLimit(2)]].map((tasks) => ({ hosts: "all", tasks }));
    const at = fakeWorkspace().write([plays()[0], ...later]);
    at.host.write("/srv/conf", "limit 1\n");
    expect((await at.apply()).code).toBe(1);
    at.open();
    expect([(await at.resume()).code, at.host.read("/srv/conf")]).toEqual([0, "limit 2\n"]);
  });

  test("has no resume take back a later play's change through a delegate", async () => {
    const at = fakeWorkspace(2).write([
      plays()[0],
      { hosts: "node2", tasks: [setLimit(1, { delegate_to: "node1" })] },
      { hosts: "node1", tasks: [setLimit(2)] },
    ]);
    at.host.write("/srv/conf", "limit 1\n");
    await at.apply();
    for (const host of at.hosts) at.open(host);
    expect([(await at.resume()).code, at.host.read("/srv/conf")]).toEqual([0, "limit 2\n"]);
  });

  test("says so when a resume has it change what a later play had changed", async () => {
    const at = fakeWorkspace().write([
      { ...plays()[0], tasks: [needsOpen, setLimit(1)] },
      { name: "Second", hosts: "all", tasks: [setLimit(2)] },
    ]);
    at.host.write("/srv/conf", "limit 0\n");
    await at.apply();
    at.open();
    expect((await at.resume()).stdout).toMatch(/"First" changed \/srv\/conf after "Second"/);
  });

  test("does not keep a host that it cannot reach, or that is in doubt", async () => {
    const [first, second] = plays();
    const at = fakeWorkspace(3).write([
      { ...first, tasks: [{ shell: "test -e /srv/open || reboot" }] },
      second,
    ]);
    at.hosts[1].stop();
    at.open(at.hosts[2]);
    const { code, events } = await at.apply();
    expect([code, at.logs()]).toEqual([3, [[], [], ["later"]]]);
    expect(events.findLast(({ type }) => type === "play-started").hosts).toEqual(["node3"]);
  });

  test("does not bring back a host that an earlier play has lost", async () => {
    const at = fakeWorkspace(2).write([{ hosts: "all", tasks: [needsOpen] }, ...plays()]);
    at.open(at.hosts[1]);
    expect([(await at.apply()).code, at.logs()]).toEqual([1, [[], ["one", "two", "later"]]]);
  });
});

test("a change whose notify reaches no handler fails its host, and is rolled back", async () => {
  const tasks = [note("one", { notify: "{{ 'relaod' if inventory_hostname == 'node1' else 'reload' }}" })];
  const at = fakeWorkspace(2).write(tasks, { handlers: [note("reload")] });
  const { code, stdout } = await at.apply();
  expect([code, at.logs()]).toEqual([
    1,
    [
      ["one", "unone"],
      ["one", "reload"],
    ],
  ]);
  expect(stdout).toMatch(/no handler answers to "relaod"\s+did you mean "reload"/);
});

test("a detect that fails is not said to have found nothing", async () => {
  const detect = [{ hosts: "all", tasks: [{ name: "Ask the API", fail: { msg: "its port is closed" } }] }];
  const at = fakeWorkspace().write({ detect, plays: [{ hosts: "all", tasks: [note("one")] }] });
  expect((await at.apply()).summary.reason).toBe('No fix was tried, since "Ask the API" failed.');
});
