import { spawnSync } from "node:child_process";
import { homedir, userInfo } from "node:os";
import { localShortage } from "../../base/errors/local-shortage.ts";
import { codeOf } from "../../base/errors/problem.ts";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { ProcessTree } from "../../base/process-tree.ts";
import { endOf } from "../../base/text/cut.ts";
import { fail } from "../error.ts";
import type { Scope } from "../scope.ts";

const SECONDS = 60;

export const environmentVariable = (name: string) =>
  Object.hasOwn(process.env, name) ? process.env[name] : undefined;

export function readEnvironment(name: string, scope: Scope): string | undefined {
  scope.lookedUp?.();
  scope.readsEnvironment?.(name);
  return environmentVariable(name);
}

export function expandHome(path: string, scope: Scope): string {
  const [head, user] = /^~([^/]*)/.exec(path) ?? [];
  if (head === undefined) return path;
  if (user && user !== userInfo().username) fail("another user's ~ is not supported", "spell the folder out");
  const home = user ? userInfo().homedir : (readEnvironment("HOME", scope) ?? homedir());
  return home.replace(/\/+$/, "") + path.slice(head.length) || "/";
}

/** What a command on this machine prints. `lookup` names who runs it. */
export function outputOf(command: string, lookup: string, scope: Scope): string {
  if (command.includes("\0")) fail("a command cannot hold a NUL byte");
  scope.lookedUp?.();
  scope.beforeCommand?.();
  const processTree = new ProcessTree();
  // On standard input, the command (which may hold a secret) is in no process list.
  const { status, stdout, stderr, error } = spawnSync("/bin/sh", ["-c", 'eval "$(cat)"'], {
    input: command,
    cwd: scope.folders[0],
    env: processTree.env,
    encoding: "utf8",
    maxBuffer: LIMITS.outputBytes,
    timeout: SECONDS * 1000,
    killSignal: "SIGKILL",
  });
  const who = `the ${lookup} lookup`;
  const shortage = localShortage(error);
  if (shortage) fail(`${who} could not start: ${shortage.message}`, shortage.hint);
  if (error) processTree.kill();
  if (codeOf(error) === "ETIMEDOUT") fail(`${who} passed the limit of ${SECONDS} seconds`);
  if (codeOf(error) === "ENOBUFS")
    fail(`${who}'s output passed the limit of ${formatBytes(LIMITS.outputBytes)}`);
  if (error) fail(`${who} could not start: ${error.message}`);
  if (status !== 0)
    fail(`${who}'s command ended with status ${status}`, endOf(stderr.trim(), 500) || undefined);
  return stdout;
}
