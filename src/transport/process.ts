import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { quote } from "../base/shell.ts";
import { tooManyFiles } from "./failures.ts";
import type { ShellStream } from "./transport.ts";

/** How long output may still arrive from a shell that has exited while a child of it holds the pipes. */
export const LAST_OUTPUT_MS = 500;

export const ignore = (): void => {};

/** In a session of its own, so that Ctrl-C at the terminal does not reach it. */
export function spawnDetached(
  program: string,
  args: string[],
  env: Record<string, string> = {},
): ChildProcessWithoutNullStreams {
  return spawn(program, args, { detached: true, env: { ...process.env, ...env } });
}

/** Ends a detached child and what it started. */
export function endGroup(child: ChildProcess): void {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  try {
    process.kill(-child.pid);
  } catch {
    // It has just ended by itself.
  }
}

export function shellOverProcess(child: ChildProcess): ShellStream {
  const { stdin, stdout, stderr } = child;
  child.on("error", ignore);
  if (!stdin || !stdout || !stderr) throw tooManyFiles();
  for (const stream of [stdin, stdout, stderr]) stream.on("error", ignore);

  let settle = ignore;
  const closed = new Promise<void>((resolve) => {
    settle = resolve;
  });
  const close = () => {
    // Input that the child has not taken by now would keep this process alive.
    stdin.end();
    setTimeout(() => stdin.destroy(), LAST_OUTPUT_MS).unref();
    stdout.destroy();
    stderr.destroy();
    child.unref();
    settle();
  };
  child.once("close", close);
  child.once("exit", () => setTimeout(() => setImmediate(close), LAST_OUTPUT_MS).unref());
  return { stdin, stdout, stderr, closed, close };
}

interface LocalResult {
  /** 127 if there is no such program, as in a shell. */
  status: number;
  stdout: string;
  stderr: string;
}

/** Runs a program on this machine to its end. `env` is added to ours. */
export async function runLocal(
  argv: string[],
  { input = "", env = {} }: { input?: string; env?: Record<string, string> } = {},
): Promise<LocalResult> {
  const { $ } = await import("zx/core");
  // Spelt out, because zx takes its defaults from ZX_* variables and quotes for bash.
  const running = $({
    shell: "/bin/sh",
    prefix: "",
    postfix: "",
    quote,
    cwd: process.cwd(),
    env: { ...process.env, ...env },
    stdio: "pipe",
    preferLocal: false,
    timeout: 0,
    verbose: false,
    quiet: true,
    nothrow: true,
  })`exec ${argv}`;
  running.stdin.on("error", ignore).end(input);
  const { exitCode, stdout, stderr } = await running;
  return { status: exitCode ?? 128, stdout, stderr };
}
