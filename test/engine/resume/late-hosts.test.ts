import { describe, expect, test } from "vitest";
import { needsOpen, note, reload } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const onBalancer = (task, more = {}) => ({ ...task, delegate_to: "node3", ...more });
const once = (task) => onBalancer(task, { run_once: true });
const addLine = (line) => ({ name: "add", lineinfile: { path: "/srv/conf", line } });
const add = onBalancer(addLine("{{ inventory_hostname }}"));
const webs = (tasks, more = {}) => ({ hosts: "node1,node2", tasks, ...more });
const balancer = (tasks) => ({ hosts: "node3", tasks });
const name = { probe: "hostname", register: "me" };

describe.each([
  ["node1", "node2"],
  ["node2", "node1"],
])("a resume that brings %s through after %s", (late, early) => {
  async function resumed(plays) {
    const at = fakeWorkspace(3).write(plays);
    at.hosts[2].write("/srv/conf", "base\n");
    at.open(at.hosts.find((host) => host.name === early));
    expect((await at.apply()).code).toBe(1);
    for (const host of at.hosts) at.open(host);
    return { at, ...(await at.resume()) };
  }

  test.each([
    ["a run_once reload", [webs([needsOpen, add, once(reload)])]],
    ["a run_once handler", [webs([needsOpen, { ...add, notify: "reload" }], { handlers: [once(reload)] })]],
    ["a later play's reload", [webs([needsOpen, add]), balancer([reload])]],
    ["only its own reload", [webs([needsOpen, add, onBalancer(reload)])]],
  ])("runs %s again", async (_, plays) => {
    const { at, code } = await resumed(plays);
    const loads = [`loaded base ${early}`, `loaded base ${early} ${late}`];
    expect([code, at.log(at.hosts[2])]).toEqual([0, loads]);
    expect([(await at.resume()).code, at.log(at.hosts[2])]).toEqual([0, loads]);
    expect([(await at.rollback()).code, at.log(at.hosts[2])]).toEqual([0, [...loads, "loaded base"]]);
  });

  const names =
    "{{ ['node1', 'node2'] | map('extract', hostvars) | map(attribute='me.stdout', default='') | join }}";
  const eachHost = once({ ...addLine("{{ item }}"), loop: "{{ ansible_play_hosts }}" });
  test.each([
    ["a run_once command", [webs([needsOpen, add, once(note("commit"))])], `before the changes for ${late}`],
    ["a loop over the play's hosts", [webs([needsOpen, eachHost])], `"add" was done without ${late}`],
    ["that of a later play", [webs([needsOpen]), webs([eachHost])], `"add" was done without ${late}`],
    ["a use of hostvars", [webs([needsOpen, name]), balancer([addLine(names)])], `without ${late}`],
  ])("exits 3 once for %s that went without it", async (_, plays, text) => {
    const { at, code, notices } = await resumed(plays);
    expect([code, notices]).toMatchObject([3, [{ text: expect.stringContaining(text) }]]);
    expect((await at.resume()).code).toBe(0);
  });

  test.each([
    ["a run_once command came first", [webs([once(note("silence")), needsOpen, add])]],
    [
      "its values were there in time",
      [webs([name, needsOpen], { on_failure: "keep" }), balancer([addLine(names)])],
    ],
    ["only a message missed it", [webs([needsOpen, name]), balancer([{ debug: { msg: names } }])]],
    ["it only makes a change again", [webs([note("one"), once(note("commit")), needsOpen])]],
    ["a reload is of a host that it does not edit", [webs([needsOpen, note("one")]), balancer([reload])]],
  ])("has nothing to say if %s", async (_, plays) => {
    expect(await resumed(plays)).toMatchObject({ code: 0, notices: [] });
  });
});
