import { expect } from "vitest";
import type { Lab } from "../lab/lab.ts";

/** Runs the CLI in a lab, expects its exit code, and gives what it printed on one line. */
export async function runbook(lab: Lab, args: string[], exitCode = 0): Promise<string> {
  const { code, stdout, stderr } = await lab.runbook(args);
  expect(code, stdout + stderr).toBe(exitCode);
  return (stdout + stderr).replace(/\s+/g, " ");
}

/** While an incident keeps the API away, neither the pods nor a server's certificate can be looked at. */
const NEEDS_THE_API = /cannot (list|read) .*Unable to connect|does not end a handshake/;

/** The whole-site check. Every playbook must reach a verdict. */
export async function confirmedIn(lab: Lab, flags: string[] = []): Promise<string[]> {
  const { code, stdout, stderr } = await lab.runbook(["diagnose", "--json", ...flags]);
  const events = stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  const open = events
    .filter(({ verdict }) => verdict === "unchecked")
    .filter(({ gaps }) => !gaps.every(({ message }) => NEEDS_THE_API.test(message)))
    .map(({ playbook, gaps }) => ({ playbook, gaps }));
  expect(open, stderr).toEqual([]);
  const { confirmed } = events.at(-1).verdicts;
  expect(code).toBe(confirmed.length > 0 ? 1 : 0);
  return confirmed;
}
