import { afterEach, expect, test, vi } from "vitest";
import { buildProgram } from "../../../src/cli/program.ts";
import { respondedLines } from "../../../src/views/commands/respond.ts";
import { fakeWorkspace } from "../../engine/fake/workspace.ts";
import { serve, webhook } from "./server.ts";

afterEach(() => {
  process.exitCode = undefined;
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

test("a respond that is stopped posts so, once until one has finished", async () => {
  const hook = await webhook();
  let signal: NodeJS.Signals | undefined;
  const alertmanager = await serve((_, response) =>
    signal ? process.emit(signal, signal) : response.end("[]"),
  );
  vi.stubEnv("RUNBOOK_STATE_DIR", fakeWorkspace().folder);
  vi.spyOn(process.stdout, "write").mockImplementation(() => true);
  async function respond(stoppedBy?: NodeJS.Signals) {
    signal = stoppedBy;
    const args = ["respond", "--alertmanager", alertmanager, "--notify", hook.url, "--local"];
    await (await buildProgram((name) => name === "respond")).parseAsync(args, { from: "user" });
    return [process.exitCode, hook.posts.length];
  }
  expect([
    await respond("SIGTERM"),
    await respond("SIGTERM"),
    await respond(),
    await respond("SIGINT"),
  ]).toEqual([
    [130, 1],
    [130, 1],
    [0, 1],
    [130, 2],
  ]);
  expect(hook.posts[0].runbook).toMatchObject({ command: "respond", result: "interrupted", exitCode: 130 });
  expect(hook.posts[0].text).toMatch(/^runbook respond: Stopped .*Alertmanager had not answered yet/s);
});

test("after a stop, a fix that was not checked again is not called fixed, nor --allow blamed", () => {
  const playbooks = [
    { playbook: "a", result: "done", after: "ruled-out", exitCode: 0 },
    { playbook: "b", result: "done", exitCode: 0 },
    { playbook: "c", result: "confirmed", exitCode: 3 },
  ];
  expect(respondedLines(playbooks, { stopped: true }).map(({ text }) => text)).toEqual([
    "Fixed: a.",
    "Applied, and not checked again: b.",
    "Confirmed, and not fixed: c.",
  ]);
});
