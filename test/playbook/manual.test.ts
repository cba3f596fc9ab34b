import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generatedPages } from "../../build/manual.ts";
import { MAGIC_NAMES } from "../../src/engine/variables/variables.ts";
import { modules } from "../../src/modules/index.ts";
import { procedureOf, referenceOf } from "../../src/playbook/explain/procedure.ts";
import * as keywords from "../../src/playbook/grammar/keywords.ts";
import { lint } from "../../src/playbook/lint/lint.ts";
import { INPUT } from "../../src/playbook/load/declared-input.ts";
import { HEADER } from "../../src/playbook/load/header.ts";
import { loadPlaybook } from "../../src/playbook/load/load.ts";
import { Sources } from "../../src/playbook/sources.ts";
import { explainProcedure } from "../../src/views/commands/explain.ts";
import { draw } from "../../src/views/layout/draw.ts";
import { styleFor } from "../../src/views/layout/style.ts";
import { brief, load } from "./load.ts";

const docs = new URL("../../docs/", import.meta.url);
const page = (name) => readFileSync(new URL(name, docs), "utf8");

test("the generated pages are current: run `npm run docs` if not", () => {
  const pages = generatedPages();
  const present = readdirSync(new URL("playbooks", docs)).map((name) => `playbooks/${name}`);
  expect(present.sort()).toEqual(
    Object.keys(pages)
      .filter((name) => name.startsWith("playbooks/"))
      .sort(),
  );
  expect(Object.keys(pages).filter((name) => page(name) !== pages[name])).toEqual([]);
});

test.each(new Sources().list("built-in:").filter((name) => name.endsWith(".yaml")))(
  "%s has no warnings",
  (name) => {
    expect(lint(loadPlaybook(`built-in:/${name}`, new Sources()), MAGIC_NAMES).map(brief)).toEqual([]);
  },
);

test("every playbook's page has the same sections, in the order that an outage needs", () => {
  const shape =
    /^(Symptoms; )?Run it; What it does; What cannot be undone; (When it stops; )?(Limits; )?Inputs$/;
  const odd = readdirSync(new URL("playbooks", docs)).filter((name) => {
    const headings = page(`playbooks/${name}`).match(/(?<=^## ).*/gm);
    return !shape.test(headings.join("; "));
  });
  expect(odd).toEqual([]);
});

test("the headings of a playbook's notes are headings on a terminal", () => {
  const playbook = 'notes: "First.\\n\\n## Limits\\n\\nFew."\nplays: [{ hosts: all, tasks: [ping: ] }]';
  const lines = draw(explainProcedure(procedureOf(load({ playbook })), "site"), styleFor({}, {}));
  expect(lines.join("\n")).toContain("Notes\nFirst.\n\nLimits\nFew.\n");
});

test("a procedure promises no undo that only the plan can confirm", () => {
  const { plays } = procedureOf(
    load({ tasks: "- k8s: { state: absent, kind: Pod, namespace: a, name: b }" }),
  );
  expect(plays[0].steps[0].details).toEqual([
    { label: "Undo", value: "automatic, unless the dry run marks it as having none" },
  ]);
});

test.each(modules.map((module) => [module.name, module]))("the example of %s loads", (_, module) => {
  const [task] = load({ tasks: referenceOf(module).example }).plays[0].nodes;
  expect(task.module).toBe(module);
});

test("the language reference names every keyword, and its example is clean", () => {
  const text = ["playbooks", "inputs", "plays", "tasks", "roles"].map((name) => page(`${name}.md`)).join();
  const { PLAY, TASK, BLOCK, HANDLER, INDIRECT, INCLUDE_ROLE } = keywords;
  const all = [HEADER, INPUT, PLAY, TASK, BLOCK, HANDLER, INDIRECT, INCLUDE_ROLE].flatMap(Object.keys);
  // A with_ loop is named as its lookup.
  const isNamed = (key) =>
    key.startsWith("with_")
      ? page("templates.md").includes(`\`${key.slice(5)}\``)
      : text.includes(`\`${key}\``);
  expect(all.filter((key) => !isNamed(key))).toEqual([]);
  expect(lint(load({ playbook: /```yaml\n(.*?)```/s.exec(text)[1] }))).toEqual([]);
});

test("a procedure gives each step's command, conditions and undo, and no secret", () => {
  const playbook = `
title: The queue hangs
inputs: { token: { secret: true, default: hunter2 } }
plays:
  - name: Drain
    hosts: workers
    serial: 1
    vars: { db_password: hunter2 }
    tasks:
      - when: busy
        block:
          - { name: Pause, command: queuectl pause, undo: queuectl continue }
          - { name: Drop, shell: "queuectl drop {{ item }}", loop: [a], when: full or late }
      - { name: Log in, probe: login hunter2, no_log: true, until: done, delay: 1 }
      - { name: End them, kill: { program: worker } }`;
  const lines = draw(explainProcedure(procedureOf(load({ playbook })), "my fix.yaml"), styleFor({}, {}));
  expect(lines.join("\n")).not.toContain("hunter2");
  expect(lines.join("\n")).toMatchInlineSnapshot(`
    "
    The queue hangs  /no-such-site/site.yaml

    Inputs
    Name   Takes           Default   Meaning
    token  string, secret  (hidden)

    Stage 1: Drain
    Hosts            workers, 1 at a time
    If a host fails  undo this stage on that host
    With these variables
      │ db_password: (hidden)
    1.1 Only if busy
      1.1.1 Pause
        │ $ queuectl pause
        Undo  queuectl continue
      1.1.2 Drop
        │ $ queuectl drop {{ item }}
        Only if   full or late
        For each  item in ['a']
        Undo      cannot be undone
    1.2 Log in
      │ probe: (hidden by no_log)
      Until  done (every 1s, at most 3 more times)
    1.3 End them
      │ kill:
      │   program: worker
      Undo  cannot be undone

    What a rollback cannot undo
    Drop
    End them
    Any change that the dry run marks as having no undo, such as deleting a pod

    Run it
      runbook apply 'my fix.yaml' --dry-run  # see what it would do
      runbook apply 'my fix.yaml'            # do it, step by step"
  `);
});
