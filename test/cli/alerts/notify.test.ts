import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { Refusal } from "../../../src/base/errors/problem.ts";
import { Secrets } from "../../../src/base/secrets.ts";
import { commandLine } from "../../../src/cli/command-line.ts";
import { Notifier } from "../../../src/cli/notify/notifier.ts";
import { fakeWorkspace } from "../../engine/fake/workspace.ts";
import { serve, webhook } from "./server.ts";

afterEach(() => vi.unstubAllEnvs());

async function siteWith(tasks: unknown, flags = {}) {
  const at = fakeWorkspace(2).write(tasks);
  const hook = await webhook();
  at.writeBeside("hook", `\ufeff${hook.url}\r\n`);
  vi.stubEnv("RUNBOOK_STATE_DIR", at.folder);
  const notify = `@${join(at.folder, "hook")}`;
  const open = (more = {}) => Notifier.open(notify, { notify, ...flags, ...more }, { command: "apply" });
  /** One command, as the CLI wires it. */
  async function run(command = "apply", options = {}) {
    const notifier = open(options);
    const report = (one, summary) => {
      for (const event of at.store.runs.has(one.id) ? at.store.read(one.id).events : [])
        notifier.follow(event, { ...one.state, task: { name: "the task" } });
      return notifier.tellOfRun(one, summary);
    };
    const result = await at[command]({ report, ...options });
    await notifier.flush(() => {});
    return result;
  }
  return { at, hook, run, open };
}

const WRITE = { copy: { dest: "/srv/a", content: "x" } };

test("a change and its rollback are told, and a run that changes nothing and a dry run are not", async () => {
  const { hook, run } = await siteWith([WRITE]);
  await run("apply", { dryRun: true });
  const { summary } = await run("apply", { reason: "INC-1" });
  await run();
  await run("rollback");
  expect(hook.posts.map(({ runbook }) => runbook)).toMatchObject([
    { command: "apply", result: "done", run: summary.run, reason: "INC-1", changes: [{ text: "/srv/a" }] },
    { command: "rollback", result: "rolled-back", changes: [{ text: "/srv/a (undone)" }] },
  ]);
  expect(hook.posts[0].text).toMatch(
    /^runbook apply fix: Done: 2 hosts changed.\n```\n.*Next +runbook show/s,
  );
});

test("a schedule tells of a failure once, and again when it differs or comes back", async () => {
  const { at, hook, run } = await siteWith([{ probe: "cat /srv/open" }], { schedule: "nightly" });
  const told = async () => (await run()) && hook.posts.length;
  expect([await told(), await told()]).toEqual([1, 1]);
  at.open();
  expect([await told(), await told()]).toEqual([2, 2]);
  at.open(at.hosts[1]);
  expect(await told()).toBe(2);
  at.write([{ probe: "cat /srv/gone" }]);
  expect(await told()).toBe(3);
});

test("a host's text cannot mention, link or leave its block, and a secret is not in it", async () => {
  const msg = "<!channel> @here <https://evil.example|x> www.evil.example\n```\n{{ token }}";
  const { hook, run } = await siteWith(
    `inputs: { token: { secret: true } }\nplays: [{ hosts: all, tasks: [fail: { msg: ${JSON.stringify(msg)} }] }]`,
  );
  await run("apply", { extraVars: ["token=hunter2-of-the-site"] });
  const [{ text }] = hook.posts;
  expect(text).toContain("channel");
  expect(text).not.toMatch(/[<>@]|:\/\/|www\./);
  expect(text.match(/`+/g)).toEqual(["```", "```"]);
  expect(JSON.stringify(hook.posts)).not.toContain("hunter2");
});

test("a post that fails is in the journal, without the URL, and the next command sends it", async () => {
  const { at, hook, run } = await siteWith([WRITE]);
  hook.status = 500;
  const { code, events } = await run();
  expect([code, events.at(-1).type]).toEqual([0, "summary"]);
  expect(at.stored()).toMatch(/was not told of this: it answered with status 500/);
  expect(at.stored()).not.toContain("s3cret");
  hook.status = 200;
  await run();
  await run();
  expect(hook.posts.map(({ runbook }) => runbook.result)).toEqual(["done"]);
});

test("an unattended command that cannot start says so once", async () => {
  const { hook, open } = await siteWith([WRITE]);
  for (let time = 0; time < 2; time++)
    await open().tellOfEnd(new Refusal({ message: "the playbook is empty" }));
  expect(hook.posts).toMatchObject([{ runbook: { result: "refused", exitCode: 2 } }]);
});

test("a post that the webhook rejects holds up no other", async () => {
  const { hook, open } = await siteWith([WRITE]);
  const tell = (message: string) => open().tellOfEnd(new Refusal({ message }));
  const told = () => hook.posts.map(({ runbook }) => runbook.failures[0].text);
  hook.status = 500;
  await tell("first");
  hook.status = 413;
  await tell("second");
  hook.status = 200;
  await tell("third");
  expect(told()).toEqual(["third"]);
});

test("a post that gets no answer is not sent again by every command", async () => {
  await siteWith([WRITE]);
  let posts = 0;
  const notify = await serve((request) =>
    request.resume().on("end", () => ++posts && request.socket.destroy()),
  );
  const command = () => Notifier.open(notify, { notify }, { command: "apply" });
  await command().tellOfEnd(new Refusal({ message: "it broke" }));
  for (let time = 0; time < 3; time++) await command().flush(() => {});
  expect(posts).toBe(2);
});

test("another count is the same news, and another disk is not", async () => {
  const { hook, open } = await siteWith([WRITE]);
  for (const message of ["sda1 is 91% full", "sda1 is 92% full", "sda2 is 92% full"])
    await open().tellOfEnd(new Refusal({ message }));
  expect(hook.posts.length).toBe(2);
});

test("the command that a dry run suggests has no webhook's URL", () => {
  const argv = [
    "node",
    "runbook",
    "apply",
    "fix",
    "--notify",
    "http://chat/s3cret",
    "--notify=http://chat/s3cret",
  ];
  vi.spyOn(process, "argv", "get").mockReturnValueOnce([...argv, "--notify", "@hook"]);
  expect(commandLine(new Secrets())).toBe("runbook apply fix --notify URL --notify=URL --notify @hook");
});
