import { randomBytes } from "node:crypto";
import type { Readable } from "node:stream";
import { startOf } from "../../base/text/cut.ts";
import type { ShellStream } from "../transport.ts";
import { Watchdog } from "../watchdog.ts";

export const KEPT_CHARACTERS = 16_384;
const SHOWN_CHARACTERS = 300;

/** A word that no greeting holds and no `pkill -f` pattern is likely to match. */
export const newMarker = (): string => randomBytes(12).toString("hex");

export interface StartupOutput {
  outcome: "ready" | "ended" | "silent";
  stdout: string;
  stderr: string;
}

interface MarkerOptions {
  /** The line that tells that the shell is there. */
  marker: string;
  seconds: number;
  /** True while the operator is being asked something, which pauses the time limit. */
  isPaused(): boolean;
  /** Sees standard error as it comes. A rejection ends the wait. */
  onStderr(chunk: string): Promise<void> | void;
}

/** Reads a new shell's output up to its marker, then removes its listeners from the streams. */
export async function awaitMarker(shell: ShellStream, options: MarkerOptions): Promise<StartupOutput> {
  const output = { stdout: "", stderr: "" };
  const cleanUps: (() => void)[] = [];
  const listen = (name: keyof typeof output, grown: (chunk: string) => void) => {
    const stream: Readable = shell[name];
    const read = () => {
      for (let chunk = stream.read(); chunk !== null; chunk = stream.read()) {
        output[name] = output[name].slice(-KEPT_CHARACTERS) + chunk;
        grown(String(chunk));
      }
    };
    // Unlike a `data` listener, this one does not leave the stream flowing into nothing.
    stream.on("readable", read);
    cleanUps.push(() => stream.off("readable", read));
  };
  try {
    const outcome = await new Promise<StartupOutput["outcome"]>((resolve, reject) => {
      const watchdog = new Watchdog(options.seconds, () => resolve("silent"), options.isPaused);
      cleanUps.push(() => watchdog.stop());
      listen("stdout", () => output.stdout.includes(`${options.marker}\n`) && resolve("ready"));
      listen("stderr", (chunk) => options.onStderr(chunk)?.catch(reject));
      void shell.closed.then(() => resolve("ended"));
    });
    return { outcome, ...output };
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
  }
}

/** The end of what a program said, as one line. A reason comes after any banner or greeting. */
export function lastLines(text: string, count = 3): string {
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  return lines
    .filter(Boolean)
    .slice(-count)
    .map((line) => startOf(line, SHOWN_CHARACTERS))
    .join(" ");
}

export const lastLine = (text: string): string => lastLines(text, 1);
