import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

/** A failure whose message is all that the user needs. */
export class LabError extends Error {}

export interface Result {
  /** As a shell gives it: 128 plus the signal's number after a signal. */
  code: number;
  stdout: string;
  stderr: string;
}

/** A started program, with all that it has printed so far. */
export class Running {
  stdout = "";
  stderr = "";
  readonly done: Promise<Result>;
  #ended = false;

  constructor(readonly child: ChildProcessWithoutNullStreams) {
    child.stdout.setEncoding("utf8").on("data", (text) => {
      this.stdout += text;
    });
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.stderr += text;
    });
    // A program may end without reading its input.
    child.stdin.on("error", () => {});
    this.done = new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (code, signal) => {
        this.#ended = true;
        const status = signal ? 128 + constants.signals[signal] : Number(code);
        resolve({ code: status, stdout: this.stdout, stderr: this.stderr });
      });
    });
  }

  get ended(): boolean {
    return this.#ended;
  }

  kill(signal: NodeJS.Signals = "SIGTERM"): void {
    this.child.kill(signal);
  }

  /** Waits for text on either stream. Fails if the program ends without printing it. */
  async waitFor(text: string | RegExp, timeout?: number): Promise<void> {
    const printed = () => this.stdout + this.stderr;
    await until(
      () => {
        if (holds(printed(), text)) return true;
        if (this.#ended) throw new LabError(`The program ended without printing ${text}:\n${printed()}`);
        return false;
      },
      () => `${text} in:\n${printed()}`,
      { timeout, every: 10 },
    );
  }
}

export const finished = (child: ChildProcessWithoutNullStreams): Promise<Result> => new Running(child).done;

/** The output of a program that must succeed. `what` names it in the error. */
export async function outputOf(what: string, result: Promise<Result>): Promise<string> {
  const { code, stdout, stderr } = await result;
  if (code !== 0) throw new LabError(`${what} exited ${code}:\n${stdout}${stderr}`);
  return stdout;
}

export const holds = (text: string, wanted: string | RegExp): boolean =>
  typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);

/** Polls until `probe` gives something truthy, and returns that. */
export async function until<T>(
  probe: () => T | Promise<T>,
  what: string | (() => string | Promise<string>),
  { timeout = 120_000, every = 100 }: { timeout?: number; every?: number } = {},
): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeout;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) {
      throw new LabError(`Waited ${timeout / 1000}s for ${typeof what === "string" ? what : await what()}`);
    }
    await sleep(every);
  }
}

/** `unshare` and `nsenter` fork to enter a PID namespace: the program is their only child. */
export function childOf(pid: number | undefined): number | undefined {
  try {
    return Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"), 10) || undefined;
  } catch {
    return undefined;
  }
}

export const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;
