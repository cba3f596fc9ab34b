import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { sh, shellCode } from "../../../src/base/shell.ts";
import { atSocket } from "../../../src/modules/haproxy/socket.ts";

/** Runs a function of socket.sh, with `answer` as a stand-in for the socket. */
function call(words: string, answer: string) {
  const script = sh`${shellCode(`send() { ${answer}; }\nsleep() { :; }\n${words}`)}`;
  const { text } = atSocket({ socket: "", master: false }, script);
  return spawnSync("sh", ["-c", text], { encoding: "utf8" });
}

const OLD_WORKER = `[ "$1" != 'show proc' ] || { printf '# old workers\\n12 worker\\n\\n'; return; }`;

test.each([
  ["sessions_of", "return 1"],
  ["sessions_of", ":"],
  ["sessions_of", "echo 0xb: be=GLOBAL srv=none ts=0"],
  ["old_sessions", "echo '# workers'"],
  ["old_sessions", ":"],
  ["old_sessions", OLD_WORKER],
])("%s does not take a socket that does `%s` for one with no sessions", (list, answer) => {
  const { status, stderr } = call(`await_none ${list} api one`, answer);
  expect([status, stderr]).toEqual([1, expect.stringContaining("not known whether")]);
});

test("sessions are counted by their server", () => {
  const answer = `${OLD_WORKER}; printf '0xa: be=api srv=one ts=0\\n0xb: be=GLOBAL srv=<none> ts=0\\n\\n'`;
  expect(call("old_sessions api one", answer).stdout).toBe("12 0xa\n");
  expect(call("await_none old_sessions api one", answer).stderr).toContain("1 connections are still open");
  expect(call("await_none old_sessions api two", answer).status).toBe(0);
});

test("a silent socket is not taken for one with no drained server", () => {
  expect(call("runtime_states", ":").status).toBe(1);
  expect(call("runtime_states", "echo 3 api 1 one 10.0.0.1 2 8 1; echo").stdout).toBe(
    "set server api/one state drain\n",
  );
});

test.each([
  ["ask 'show stat'", "printf '# pxname,svname\\napi,one\\n'", "it stopped part of the way through"],
  ["ask 'show stat'", "printf '# pxname,svname\\napi,o'", "it stopped part of the way through"],
  ["runtime_states", "echo 3 api 1 one 10.0.0.1 2 8 1", "HAProxy was not reloaded"],
  ["server_state api one", "echo 3 api 1 one 10.0.0.1 2", "it stopped part of the way through"],
  ["order 'set server api/one state drain'", ":", "it sent nothing"],
])("%s fails if the socket does only `%s`", (words, answer, cause) => {
  const { status, stdout, stderr } = call(words, answer);
  expect([status, stdout, stderr]).toEqual([1, "", expect.stringContaining(cause)]);
});

test("an empty line alone is the answer to an order that was obeyed", () => {
  expect(call("order 'set server api/one state drain'", "echo").status).toBe(0);
});
