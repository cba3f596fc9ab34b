import { describe, expect, test } from "vitest";
import { fails, note, setLimit } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const LIVE = "/proc/sys/net/core/somaxconn";
const setLive = (value) => ({ sysctl: { name: "net.core.somaxconn", value } });
const script = { copy: { dest: "/srv/script", content: "unone\n" } };
const removeScript = { file: { path: "/srv/script", state: "absent" } };
const queue = (state) => ({ service: { name: "queue", state } });

/** Its service `queue` runs, and logs each stop, and each start with the file that it reads. */
function site(playbook) {
  const at = fakeWorkspace().write(playbook);
  const { host } = at;
  host.write("/srv/conf", "limit 1\n");
  host.write(LIVE, "1\n");
  host.write("/etc/sysctl.conf", "net.core.somaxconn=1\n");
  let runs = true;
  const set = (next) => () => {
    if (next || runs) host.files.append("/srv/log", next ? `start ${host.read("/srv/conf")}` : "stop\n");
    runs = next;
  };
  const status = () => `Id=queue.service\nLoadState=loaded\nActiveState=${runs ? "active" : "inactive"}\n`;
  host.answers.unshift(
    [/^exec systemctl show/, (_, { out }) => out(status())],
    [/echo started/, (_, { out }) => out(runs ? "started\n" : "stopped\n")],
    [/systemctl +(re)?start -- queue.service/, set(true)],
    [/(stop_alone|systemctl +stop --) queue.service/, set(false)],
  );
  return at;
}

test("a pair that cancels out is not said to be as it was, as somebody may have changed it since", async () => {
  const at = site([setLive(2), setLive(1), setLimit(2)]);
  await at.apply();
  at.host.write(LIVE, "7\n");
  const { code, stdout } = await at.rollback();
  expect([code, at.host.read(LIVE)]).toEqual([0, "7\n"]);
  expect(stdout).toMatch(/somaxconn +nothing to undo/);
  expect(stdout).not.toContain("as it was");
});

const outcomes = ({ events }) => events.filter(({ type }) => type === "undone").map(({ outcome }) => outcome);
const touches = ({ events }) => events.some(({ type }) => type === "undo-intent");
const offersRollback = ({ summary }) => summary.next.some(({ command }) => command.includes("rollback"));

describe.each([
  ["a file that is edited and set back", [setLimit(2), setLimit(1)]],
  ["a sysctl that is set and set back", [setLive(2), setLive(1)]],
  ["a file that is made and removed", [script, removeScript]],
  ["a service that is stopped and started", [queue("stopped"), queue("started")]],
  ["one such pair inside another", [setLimit(2), setLimit(3), setLimit(2), setLimit(1)]],
  [
    "a pair inside a file's short life",
    [script, ...["a", "unone\n"].map((content) => ({ copy: { ...script.copy, content } })), removeScript],
  ],
])("%s", (_, tasks) => {
  test("is not in force, and a rollback leaves it alone", async () => {
    const at = site(tasks);
    const applied = await at.apply();
    expect([applied.code, offersRollback(applied)]).toEqual([0, false]);
    const left = at.host.snapshot("/srv");
    const undone = await at.rollback({ run: applied.summary.run });
    expect([undone.code, touches(undone), new Set(outcomes(undone))]).toEqual([
      0,
      false,
      new Set(["unchanged"]),
    ]);
    expect([at.host.snapshot("/srv"), at.host.read(LIVE)]).toEqual([left, "1\n"]);
  });

  test("is not made again when its play fails", async () => {
    const failed = await site([...tasks, fails]).apply();
    expect([failed.code, touches(failed)]).toEqual([1, false]);
  });
});

test.each([
  ["to another value", [setLimit(2), setLimit(3)], ["restored", "restored"]],
  ["back and on again", [setLimit(2), setLimit(1), setLimit(2)], ["restored", "unchanged", "unchanged"]],
  [
    "back by way of a third value",
    [setLimit(2), setLimit(3), setLimit(1)],
    ["restored", "restored", "restored"],
  ],
])("a file that is set %s ends as it began", async (_, tasks, wanted) => {
  const at = site(tasks);
  expect(offersRollback(await at.apply())).toBe(true);
  expect([outcomes(await at.rollback()), at.host.read("/srv/conf")]).toEqual([wanted, "limit 1\n"]);
});

test("a change on one host does not take back another's", async () => {
  const at = fakeWorkspace(2).write([setLimit("{{ 2 if inventory_hostname == 'node1' else 1 }}")]);
  const confs = () => at.hosts.map((host) => host.read("/srv/conf"));
  for (const [index, host] of at.hosts.entries()) host.write("/srv/conf", `limit ${index + 1}\n`);
  await at.apply();
  expect([(await at.rollback()).code, confs()]).toEqual([0, ["limit 1\n", "limit 2\n"]]);
});

test("a script that was made and removed comes back for an undo line between the two", async () => {
  const at = site([script, note("one", { undo: "cat /srv/script >> /srv/log" }), removeScript]);
  await at.apply();
  expect([(await at.rollback()).code, at.log(), at.host.read("/srv/script")]).toEqual([
    0,
    ["one", "unone"],
    undefined,
  ]);
});

test("a folder that was opened and closed is opened again for a file that was written in it", async () => {
  const setMode = (mode) => ({ file: { path: "/srv", state: "directory", mode } });
  const at = site([setMode("0777"), script, setMode("0755")]);
  await at.apply();
  expect(outcomes(await at.rollback())).toEqual(["restored", "restored", "restored"]);
});

test("a file that was made and removed comes back for a service that was stopped meanwhile", async () => {
  const at = site([script, queue("stopped"), removeScript]);
  await at.apply();
  expect(outcomes(await at.rollback())).toEqual(["restored", "restored", "restored"]);
});

test.each([
  ["before its stop", [setLimit(2), queue("stopped"), queue("started")]],
  ["while it is stopped", [queue("stopped"), setLimit(2), queue("started")]],
])("a service whose file is edited %s ends up on the restored file", async (_, tasks) => {
  const at = site(tasks);
  await at.apply();
  expect(at.log()).toEqual(["stop", "start limit 2"]);
  expect([(await at.rollback()).code, at.log().slice(2)]).toEqual([0, ["stop", "start limit 1"]]);
});

test("a service that was started on an edit which the run then set back ends up on the restored file", async () => {
  const at = site([setLimit(2), queue("stopped"), queue("started"), setLimit(1)]);
  const { summary } = await at.apply();
  expect([(await at.rollback({ run: summary.run })).code, at.log().at(-1)]).toEqual([0, "start limit 1"]);
});

describe("a temporary play whose change a later play takes back", () => {
  const plays = (...more) => [
    { hosts: "all", temporary: { for: "1h" }, tasks: [setLimit(2), ...more] },
    { hosts: "all", tasks: [setLimit(1)] },
  ];

  test("has nothing to expire", async () => {
    const at = site(plays());
    await at.apply();
    at.clock.advance(7200);
    const { code, events } = await at.expire();
    expect([code, events.filter(({ type }) => /^(rollback|undo)/.test(type))]).toEqual([0, []]);
  });

  test("expires only its other changes, and a later rollback does not bring that one back", async () => {
    const at = site(plays(note("one")));
    const { summary } = await at.apply();
    at.clock.advance(7200);
    expect([outcomes(await at.expire()), at.log()]).toEqual([["restored"], ["one", "unone"]]);
    expect([(await at.rollback({ run: summary.run })).code, at.host.read("/srv/conf")]).toEqual([
      0,
      "limit 1\n",
    ]);
  });
});

test("a later run that only stopped and started a service is named, as the service read this run's file", async () => {
  const at = site([setLimit(2)]);
  // It has run for a minute.
  at.host.answers.unshift([/InactiveE/, (_, { out }) => out("60000\n")]);
  const first = (await at.apply()).summary.run;
  const second = (await at.write([queue("stopped"), queue("started")]).apply()).summary.run;
  const { code, notices } = await at.rollback({ run: first });
  expect([code, notices]).toMatchObject([3, [{ text: expect.stringContaining(`Run ${second} started`) }]]);
});
