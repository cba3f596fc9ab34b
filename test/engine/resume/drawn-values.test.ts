import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadPlaybook } from "../../../src/playbook/load/load.ts";
import { Sources } from "../../../src/playbook/sources.ts";
import { needsOpen, note } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

test.each(["(10 ** 12) | random", "now().timestamp()", "lookup('password', '/dev/null chars=digits')"])(
  "a step that is cut short goes on with the same %s",
  async (expression) => {
    const shell =
      "echo {{ v }} >> /srv/log; echo begun >> /srv/log; until [ -e /srv/open ]; do sleep 0.05; done";
    // The result's cmd is the line as the resume renders it.
    const at = fakeWorkspace().write([
      { shell, vars: { v: `{{ ${expression} }}` }, register: "r" },
      { shell: "echo {{ r.cmd.split()[1] }} >> /srv/log" },
    ]);
    const running = at.apply();
    await at.logged("begun");
    running.kill();
    await running;
    at.open(at.host);
    expect((await at.resume()).code).toBe(0);
    const [first, , second] = at.log();
    expect([first.length > 6, second]).toEqual([true, first]);
  },
);

test("equal templates draw different values, and a change in place stays in its template", async () => {
  const random = "{{ (10 ** 12) | random }}";
  const at = fakeWorkspace().write([
    { set_fact: { a: random, b: random, list: [1] } },
    { set_fact: { longer: "{% set _ = list.append(2) %}{{ list }}" } },
    { assert: { that: ["a != b", "list == [1]", "longer == [1, 2]"] } },
  ]);
  expect((await at.apply()).code).toBe(0);
});

test("the password lookup writes its file only in a real run, and stays masked through a list and a macro", async () => {
  const msg =
    "{% macro m(x) %}{{ x }}{% endmacro %}{% set l = [] %}{{ l.append(p | reverse) }}{{ l[0] }} {{ m(p[2:]) }}";
  const at = fakeWorkspace().write([{ debug: { msg }, vars: { p: "{{ lookup('password', 'made/pw') }}" } }]);
  await at.apply({ dryRun: true });
  expect(existsSync(`${at.folder}/made`)).toBe(false);
  const { code, events } = await at.apply();
  const password = readFileSync(`${at.folder}/made/pw`, "utf8").trim();
  expect([code, password.length]).toEqual([0, 20]);
  for (const text of [password.slice(2), [...password].reverse().join("")])
    expect(JSON.stringify(events) + at.stored()).not.toContain(text);
});

test("another machine has the templates that one includes, and what first_found found", async () => {
  const render = {
    template: { src: "{{ item }}", dest: "/srv/a" },
    with_first_found: ["{{ typo }}", "no.j2", "a.j2"],
  };
  const at = fakeWorkspace()
    .withKeepers("keeper")
    .write([{ hosts: "nodes", on_failure: "keep", tasks: [note("one"), needsOpen, render] }]);
  at.writeBeside("templates/a.j2", "{% extends 'b.j2' %}{% block x %}{{ super() }}er{% endblock %}");
  at.writeBeside("templates/b.j2", "<{% block x %}inn{% endblock %}>");
  expect((await at.apply()).code).toBe(1);
  at.open(at.host);
  at.changeMachine();
  at.writeBeside("templates/b.j2", "other");
  expect([(await at.resume()).code, at.host.read("/srv/a")]).toEqual([0, "<inner>"]);
});

test("only a load for a run runs a lookup's command", async () => {
  const at = fakeWorkspace().write([
    { import_tasks: "{{ lookup('pipe', 'touch ran; echo it.yaml', errors='ignore') }}" },
  ]);
  at.writeBeside("it.yaml", [note("it")]);
  expect(loadPlaybook(at.file, new Sources()).warnings).toMatchObject([
    { message: expect.stringContaining("not checked") },
  ]);
  expect(existsSync(`${at.folder}/ran`)).toBe(false);
  expect([(await at.apply()).code, at.log()]).toEqual([0, ["it"]]);
});
