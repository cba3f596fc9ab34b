import { afterEach, beforeEach, expect, test } from "vitest";
import exhaustion from "../lab/incidents/haproxy-exhaustion.ts";
import { until } from "../lab/machine/process.ts";
import { keys } from "../lab/terminal.ts";
import { commandsOf } from "./pages.ts";

let reproduction;
let operator;
beforeEach(async () => {
  reproduction = await exhaustion({ full: false, standIn: true, shell: true });
  operator = reproduction.operator ?? reproduction.lab.operator;
  await reproduction.cause();
});
afterEach(() => reproduction?.lab.stop());

/** Types each command at the demo's prompt, says yes to all changes and no to a schedule. Gives what the terminal showed of each. */
async function follow(commands) {
  const shown = [];
  for (const { line, code } of commands) {
    const terminal = operator.terminal(["bash", "-lc", line]);
    let ended = false;
    const exited = terminal.exited.finally(() => (ended = true));
    await until(() => ended || terminal.screen().includes("Go ahead?"), `${line} to end or ask`, {
      timeout: 60_000,
    });
    if (!ended) terminal.type(`a${keys.enter}`);
    await until(() => ended || terminal.screen().includes("Add that schedule"), `${line} to end`, {
      timeout: 200_000,
    });
    if (!ended) terminal.type(`n${keys.enter}`);
    expect(await exited, `${line}\n${terminal.text()}`).toBe(code);
    expect(terminal.text(), line).not.toMatch(/^\s+at .*:\d+/m);
    shown.push(terminal.text());
  }
  return shown;
}

test("the tutorial works as it is written, and an alert then starts its playbook", async () => {
  const shown = await follow(commandsOf("docs/tutorial.md"));
  expect(shown.filter((text) => text.includes("Nothing to fix"))).toHaveLength(1);
  expect(shown.at(-4)).toMatch(/ncn-w001.*300.*ncn-w002.*7200/s);

  // The page's first command is for a real site.
  const alerted = await follow(commandsOf("docs/alerts.md").slice(1));
  expect(alerted.join()).toMatch(/not in --allow.*Fixed: keepalive.*alert IdleConn.*Scheduled respond/s);
});

test("so do the README's first steps", async () => {
  const shown = await follow(commandsOf("README.md").filter(({ line }) => !line.startsWith("npm")));
  expect(shown.join()).toMatch(/confirmed.*Plan.*Done.*Ready.*INC-4711.*Rolled back/s);
});
