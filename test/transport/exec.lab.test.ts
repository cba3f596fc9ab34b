import { afterAll, beforeAll, expect, test } from "vitest";
import { keys, type Lab, startLab, until } from "../lab/lab.ts";
import { each, execOn, jsonLines } from "./site.ts";

const fifty = Array.from({ length: 50 }, (_, index) => `w${String(index + 1).padStart(2, "0")}`);
const SITE = ["exec", "-i", "w[01-50],gone", "-T", "60"];

let lab: Lab;
const exec = (...args: string[]) => lab.runbook([...SITE, ...args]);
const runs = async (host: string, pattern: string) =>
  (await lab.host(host).run(`pgrep -xf '${pattern}'`)).code === 0;

/** Noticing a cut link takes a quarter of a minute, which passes while the other tests run. */
let afterCut: Promise<{ code: number; stdout: string }[]>;

beforeAll(async () => {
  const bastion = { name: "bastion", files: { "/etc/ssh/sshd_config.d/log.conf": "LogLevel VERBOSE\n" } };
  lab = await startLab({ hosts: [...fifty, bastion, "cut"] });
  const started = ["ssh2", "ssh"].map((kind) =>
    lab.startRunbook([
      "exec",
      "-i",
      "cut,",
      "-T",
      "60",
      "--transport",
      kind,
      "--stream",
      "all",
      "echo up; sleep 200",
    ]),
  );
  await Promise.all(started.map((running) => running.waitFor("cut: up")));
  await lab.host("cut").cutLink();
  afterCut = Promise.all(started.map((running) => running.done));
});
afterAll(() => lab?.stop());

test("equal answers fold, failures stand apart, and escape codes stay text", async () => {
  const command = `case $(hostname) in w03) printf 'odd\\033[2J caf\\351';; w0[56]) echo bad >&2; exit 255;; *) echo same;; esac`;
  const { code, stdout } = await exec("w[01-06],gone", "--", command);
  expect(stdout).toMatchInlineSnapshot(`
    "✔ w[01-02,04]  from each of 3 hosts
      │ same
    ✔ w03
      │ odd\\x1b[2J caf�
    ✖ w[05-06]: exit 255
        standard error:
        │ bad
    ! gone: unreachable: the name does not resolve
        check the spelling, DNS and /etc/hosts, or give the address as ansible_host

    4 ok, 2 failed, 1 unreachable
    "
  `);
  expect(code).toBe(1);
});

test("--json gives each host's answer, then a summary", async () => {
  const { stdout } = await exec("--json", "w01", "--", "cat;", "echo", "out;", "echo", "err", ">&2");
  expect(jsonLines(stdout)).toMatchObject([
    { type: "answer", host: "w01", status: "ok", code: 0, stdout: "out\n", stderr: "err\n" },
    { type: "summary", exitCode: 0, counts: { ok: 1, failed: 0 } },
  ]);
});

test("--stream prints each line while the command still runs", async () => {
  const command =
    "echo one; until [ -e /tmp/go ]; do sleep 0.1; done; echo; echo warn >&2; printf 'two\\033'";
  const running = lab.startRunbook([...SITE, "--stream", "w01", command]);
  await running.waitFor("w01: one\n");
  await lab.host("w01").sh("touch /tmp/go");
  expect(await running.done).toEqual({
    code: 0,
    stdout: "w01: one\nw01: \nw01: two\\x1b\n",
    stderr: "w01: warn\n",
  });
});

test("a command ends on the hosts when the reader leaves, or at its time limit", async () => {
  const piped = await lab.operator.sh(
    `runbook exec -i w01, --stream all -- 'while echo more; do sleep 0.01; done' | head -n1`,
  );
  expect(piped).toBe("w01: more");
  const { code, stdout } = await exec("--time-limit", "1", "w01", "sleep 301");
  expect([code, stdout]).toEqual([1, expect.stringContaining("ran past its time limit of 1s")]);
  expect(await runs("w01", "sleep 301")).toBe(false);
});

test("a command whose connection drops is not sent again", async () => {
  const { code, stdout } = await exec("w02", "echo once >>/tmp/sent; pkill -f '^sshd: root'; sleep 5");
  expect([code, stdout]).toEqual([3, expect.stringContaining("in doubt: the connection was lost")]);
  expect(await lab.host("w02").read("/tmp/sent")).toBe("once\n");
});

test("Ctrl-C starts no more hosts and leaves ssh alone; a second one ends the command", async () => {
  const terminal = lab.runbookInTerminal([...SITE, "--transport", "ssh", "-f", "1", "w03,w04", "sleep 302"]);
  await until(() => runs("w03", "sleep 302"), "the command");
  terminal.type(keys.ctrlC);
  await terminal.waitFor("Ctrl-C again");
  terminal.type(keys.ctrlC);
  expect(await terminal.exited).toBe(130);
  expect(terminal.text()).toMatch(/w03: exit 143.*w04: not started/s);
  expect(await runs("w03", "sleep 302")).toBe(false);
});

test("Ctrl-C at a question ends the whole command", async () => {
  const terminal = lab.runbookInTerminal([...SITE, "-u", "nobody", "w01,w02", "true"]);
  await terminal.waitFor("SSH password for nobody");
  terminal.type(keys.ctrlC);
  expect(await terminal.exited).toBe(130);
  expect(terminal.text()).toContain("2 not started");
});

test("a pattern that matches nothing contacts no host", async () => {
  expect((await exec("w1", "true")).code).toBe(2);
  expect((await exec("w01", "-l", "w02", "true")).code).toBe(2);
});

test("50 hosts share one login at a jump host with default limits", async () => {
  await lab.host("bastion").sh("/usr/sbin/sshd -p 2222 -o PidFile=none -E /tmp/log");
  const answers = await execOn(lab, fifty, {
    config: "Host w*\nProxyJump bastion:2222",
    command: 'echo "${SSH_CLIENT%% *}"',
  });
  expect(answers).toEqual(each(fifty, lab.host("bastion").address));
  expect((await lab.host("bastion").read("/tmp/log")).match(/Connection from/g)).toHaveLength(1);
});

test("a ProxyCommand's logins stay under MaxStartups", async () => {
  await lab.host("bastion").sh("/usr/sbin/sshd -p 2223 -o PidFile=none -E /tmp/proxy-log");
  const hosts = fifty.slice(0, 20);
  const config = "Host w*\nProxyCommand ssh -o KexAlgorithms=curve25519-sha256 -p 2223 -W %h:%p bastion";
  expect(await execOn(lab, hosts, { config })).toEqual(each(hosts, "root"));
  expect(await lab.host("bastion").read("/tmp/proxy-log")).not.toMatch("MaxStartups");
});

test("both clients notice a cut link", async () => {
  const inDoubt = { code: 3, stderr: expect.stringContaining("the connection was lost") };
  expect(await afterCut).toMatchObject([inDoubt, inDoubt]);
});

test("no ssh outlives a runner that is killed", async () => {
  await lab.operator.write("/root/.ssh/config", "Host w*\nProxyJump bastion");
  const command = "while echo tick; do sleep 0.1; done";
  const running = lab.startRunbook([...SITE, "--transport", "ssh", "--stream", "w05", command]);
  await running.waitFor("tick");
  expect(await runs("operator", "ssh .*")).toBe(true);
  running.kill("SIGKILL");
  await until(async () => !(await runs("operator", "ssh .*")), "every ssh to end");
});
