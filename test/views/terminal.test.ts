import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { bundling, commonJsNames } from "../../build/options.js";
import { Running, until } from "../lab/machine/process.ts";
import { keys, Terminal } from "../lab/terminal.ts";

const folder = mkdtempSync(join(tmpdir(), "runbook-prompts-"));
const fakeEngine = `${process.execPath} ${folder}/fake-engine.mjs`;

beforeAll(() =>
  build({
    ...bundling,
    entryPoints: ["test/views/fake-engine.ts"],
    outdir: folder,
    outExtension: { ".js": ".mjs" },
    format: "esm",
    splitting: true,
    banner: { js: commonJsNames },
  }),
);
afterAll(() => rmSync(folder, { recursive: true }));

function start(line, more = {}) {
  const env = { PATH: process.env.PATH, TERM: "xterm-256color", ...more };
  return new Terminal(
    ([program, ...args]) => new Running(spawn(program, args, { env })),
    ["sh", "-c", `exec ${fakeEngine} ${line}`],
  );
}

async function answer(terminal, question, text) {
  await terminal.waitFor(question);
  terminal.type(text);
}

async function answersOf(terminal) {
  await terminal.exited;
  return /answers: (.*)$/.exec(terminal.text())?.[1] ?? terminal.text();
}

async function pidOf(terminal) {
  await terminal.waitFor(/pid \d+\s/);
  return Number(/pid (\d+)/.exec(terminal.text())[1]);
}

describe("a prompt", () => {
  test("shows the hosts, the diff and the undo; Enter alone is no answer", async () => {
    const terminal = start("edit");
    await answer(terminal, "Go ahead?", keys.enter);
    await answer(terminal, "Type y, s, a or q, then Enter.", "y\r");
    await terminal.exited;
    expect(terminal.text()).toMatchInlineSnapshot(`
      "apply pool.yaml, inventory hosts.yaml  run 20260301-100000-00abc

      Fix  ncn-w[001-002]
      ▶ Set the size  on ncn-w[001-002]
          ~ /etc/pool.conf  +1 -1
            │ @@ -1 +1 @@
            │ -pool 10
            │ +pool 200
          ✔ This can be undone.
      ? Go ahead? [y]es, [s]kip, yes to [a]ll, [q] stop: y
      answers: yes"
    `);
  });

  test.each(["y\r", "y", "yes\ra\r"])("takes no notice of %j typed before it", async (early) => {
    const terminal = start("wait edit");
    const pid = await pidOf(terminal);
    const seen = terminal.raw.length;
    terminal.type(early);
    await until(() => /(?<!tr)y/.test(terminal.raw.slice(seen)), "the echo");
    process.kill(pid, "SIGUSR2");
    await answer(terminal, "Go ahead?", keys.enter);
    await answer(terminal, "then Enter.", "skip\r");
    expect(await answersOf(terminal)).toBe("woken,skip");
  });

  test("waits its turn, and a doubled yes does not answer the next one", async () => {
    const terminal = start("both");
    await terminal.waitFor("Go ahead?");
    expect(terminal.text()).not.toContain("Kill them");
    terminal.type("y\ry\r");
    await answer(terminal, /CANNOT be undone\.\n\? Go ahead/, "q\r");
    expect(await answersOf(terminal)).toBe("yes,stop");
  });

  test("gives the whole list on request, and asks again", async () => {
    const terminal = start("kill");
    await terminal.waitFor("Go ahead?");
    expect(terminal.text()).toContain("20 more rows  d shows all");
    terminal.type("d\r");
    await answer(terminal, /129 .*\n.*CANNOT.*\n\? Go ahead\? \[y\]es, \[s\]kip, yes/, "a\r");
    expect(await answersOf(terminal)).toBe("all");
  });

  test.each(["ctrlC", "ctrlD"])("takes %s for stop, as do those after it", async (key) => {
    const terminal = start("edit failure");
    await answer(terminal, "Go ahead?", keys[key]);
    expect(await answersOf(terminal)).toBe("stop,stop");
  });

  test("takes q for stop, and says how to stop where a q is text", async () => {
    const terminal = start("failure doubt pause text secret");
    await answer(terminal, "[k]eep and stop, [q] stop:", "q\r");
    await answer(terminal, "Was it done?", "q\r");
    await answer(terminal, "Press Enter (q stops)", "q\r");
    await answer(terminal, "Queue (Ctrl-C stops)", "q\r");
    await answer(terminal, "Password: (Ctrl-C stops)", "q\r");
    expect(await answersOf(terminal)).toBe("stop,stop,stopped,q,1");
  });

  test("about host keys ends the command at a q", async () => {
    const terminal = start("trust");
    await answer(terminal, "[n]o, [q] stop:", "q\r");
    expect(await answersOf(terminal)).toContain("stopped at a prompt");
  });

  test("takes SIGTERM for stop", async () => {
    const terminal = start("wait edit");
    const pid = await pidOf(terminal);
    process.kill(pid, "SIGUSR2");
    await terminal.waitFor("Go ahead?");
    process.kill(pid, "SIGTERM");
    expect(await answersOf(terminal)).toBe("woken,stop");
  });

  test("takes a terminal that hangs up for stop, and does not throw", async () => {
    const terminal = start(`edit 2>${folder}/hung-up`);
    await terminal.waitFor("Go ahead?");
    terminal.hangUp();
    const said = await until(() => readFileSync(`${folder}/hung-up`, "utf8"), "its last words");
    expect(said).toBe("answers: stop\n");
  });

  test("cannot be redrawn by a host", async () => {
    const terminal = start("escapes");
    await answer(terminal, "Go ahead?", "s\r");
    await terminal.exited;
    expect(terminal.screen()).toMatch(/^apply pool.yaml/);
    expect(terminal.screen()).toContain(
      "\\x1b[2J\\x1b[HThis can be undone.\\x0d\n    ! This CANNOT be undone.",
    );
  });

  test("of each other kind gives its answer, hides a secret, and has no colour under NO_COLOR", async () => {
    const terminal = start("failure doubt secret trust", { NO_COLOR: "1" });
    await answer(terminal, "What now?", "b\r");
    await answer(terminal, "Was it done?", "not done\r");
    await answer(terminal, "Password:", "hunter2\r");
    await answer(terminal, "Trust these host keys?", "n\r");
    expect(await answersOf(terminal)).toBe("rollback,not-done,7,false");
    expect(terminal.raw).not.toContain("hunter2");
    expect(terminal.raw).not.toMatch(/\[[\d;]*m/);
  });

  test("goes to standard error under --json, and there is none without a keyboard", async () => {
    const terminal = start(`--json edit >${folder}/events`);
    await answer(terminal, "Go ahead?", "y\r");
    expect(await answersOf(terminal)).toBe("json,yes");
    const lines = readFileSync(`${folder}/events`, "utf8").trimEnd().split("\n");
    expect(lines.map((line) => JSON.parse(line).type)).toEqual([
      "run-started",
      "command-started",
      "play-started",
    ]);
    expect(await answersOf(start("edit </dev/null"))).toBe("nobody");
  });
});

test("a wait shows its progress and table, and leaves only its result behind", async () => {
  const terminal = start("wait finish", { NO_COLOR: "1" });
  const pid = await pidOf(terminal);
  await terminal.waitFor(
    /Wait for it +0\/2 hosts, on ncn-w\[001-002\], try 2 of 9.*\n.*\n +from each of 2 hosts:\n +server +held\n +api +250/,
  );
  process.kill(pid, "SIGUSR2");
  await terminal.exited;
  expect(terminal.text().split("\n").slice(2)).toEqual([
    "Fix  ncn-w[001-002]",
    "✔ Wait for it  ok on ncn-w[001-002]",
    "answers: woken,finished",
  ]);
  expect(terminal.raw).not.toMatch(/\[[\d;]*m/);
});
