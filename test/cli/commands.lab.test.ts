import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Lab, startLab } from "../lab/lab.ts";
import { until } from "../lab/machine/process.ts";

const PLAYBOOK = `
title: The pool is too small
inputs:
  pool_size: { type: int, default: 200 }
  token: { type: string, secret: true, default: "" }
plays:
  - name: Raise the pool
    hosts: web
    temporary: { for: 1h }
    tasks:
      - name: Set the size
        lineinfile: { path: /etc/pool.conf, regexp: ^pool, line: "pool {{ pool_size }}" }
      - name: Ask the service
        probe: printf '\\033[2J<b>hello</b> %s\\n' {{ token | quote }}
`;

let lab: Lab;
let run: string;
beforeAll(async () => {
  const files = {
    "/root/playbooks/pool-size.yaml": PLAYBOOK,
    "/root/site.ini": "[web]\nweb1\nweb2\n",
    "/root/my notes.yaml": "",
  };
  lab = await startLab({
    hosts: ["web1", "web2"],
    files: { "/etc/pool.conf": "pool 10\n" },
    operator: { files, packages: { debian: ["zsh"] } },
  });
  const terminal = lab.runbookInTerminal(["apply", "pool-size", "-i", "site.ini", "-e", "token=hunter2"], {
    cwd: "/root",
  });
  await terminal.waitFor("Go ahead?");
  terminal.type("y\r");
  await terminal.waitFor("Add that schedule");
  terminal.type("n\r");
  expect(await terminal.exited).toBe(0);
  run = /runbook show (\S+)/.exec(terminal.text())[1];
});
afterAll(() => lab?.stop());

describe("after a real run", () => {
  test.each(["text", "markdown", "html"])(
    "show as %s has the answer, the diff and the undo, and no secret or escape code",
    async (format) => {
      const { code, stdout } = await lab.runbook(["show", "-v", "--format", format]);
      expect(code).toBe(0);
      const text = stdout.replace(/<\/?mark>/g, "");
      for (const part of [
        ": yes",
        "+pool 200",
        `runbook rollback ${run}`,
        "by root on operator",
        "\\x1b[2J",
      ]) {
        expect(text).toContain(part);
      }
      expect(stdout).not.toContain("hunter2");
      expect(stdout).not.toContain("\x1b");
    },
  );

  test("show as JSON says what is in force", async () => {
    const report = JSON.parse((await lab.runbook(["show", run.slice(0, 12), "--json"])).stdout);
    expect(report).toMatchObject({
      run,
      inputs: { pool_size: 200 },
      secrets: ["token"],
      temporary: [{ name: "Raise the pool" }],
    });
    expect(report.changes.map(({ host, standing }) => `${host} ${standing}`).sort()).toEqual([
      "web1 in-force",
      "web2 in-force",
    ]);
  });

  test("runs lists it, and when its fix is due", async () => {
    const { stdout } = await lab.runbook(["runs"]);
    expect(stdout).toContain(`${run}  pool-size  root  done    2 changes`);
    expect(stdout).toMatch(/Raise the pool {2}due .* UTC \(in (1h|5\dm)\)/);
    expect(JSON.parse((await lab.runbook(["runs", "--json"])).stdout)).toMatchObject({ run, undoable: 2 });
  });
});

test.each([
  ["bash", ["bash", "--norc"], ""],
  ["zsh", ["zsh", "-f"], "autoload compinit; compinit -u -D; "],
])("Tab completes in %s", async (shell, argv, setUp) => {
  const terminal = lab.operator.terminal(argv, { cwd: "/root", columns: 200, env: { TERM: "xterm" } });
  terminal.type(`PS1='> '; ${setUp}source <(runbook completion ${shell}); echo "re"ady\r`);
  await terminal.waitFor(/^ready\n>/m);
  const cases = {
    rollb: "rollback ",
    "rollback 2": `rollback ${run} `,
    "apply --dry": "apply --dry-run ",
    "apply haproxy-e": "apply haproxy-exhaustion ",
    "apply pool-size -e poo": "apply pool-size -e pool_size=",
    "apply pool-size -i sit": "apply pool-size -i site.ini ",
    "apply pool-size -i ~/site.ini -l web:web2": "apply pool-size -i ~/site.ini -l web:web2 ",
    "apply x --inventory=site.ini --limit=web1,ung": "apply x --inventory=site.ini --limit=web1,ungrouped ",
    "apply my": "apply my\\ notes.yaml ",
    "show --format=ma": "show --format=markdown ",
  };
  for (const [typed, completed] of Object.entries(cases)) {
    terminal.type(`\x15runbook ${typed}\t%`);
    const line = await until(
      () =>
        terminal
          .text()
          .split("\n")
          .at(-1)
          .match(`^> runbook (${typed.replace(/[~.]/g, ".")}.*)%$`),
      () => terminal.text(),
    );
    expect(line[1]).toBe(completed);
  }
  terminal.type("\x15exit 0\r");
  expect(await terminal.exited).toBe(0);
});
