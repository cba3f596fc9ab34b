import { closeSync } from "node:fs";
import { isatty } from "node:tty";
import type { Operator } from "../../journal/operator.ts";
import type { View } from "../../journal/state.ts";
import type { Credentials } from "../../transport/transport.ts";
import { jsonLines } from "../json-lines.ts";
import { Keyboard } from "./keyboard.ts";
import { liveCanvas } from "./live-canvas.ts";
import { plainCanvas } from "./plain-canvas.ts";
import { terminalCredentials, terminalOperator } from "./prompts.ts";
import { RunPrinter } from "./run-printer.ts";

export interface Screen {
  view: View;
  /** Both are absent unless a person is at a terminal. */
  operator?: Operator;
  credentials?: Credentials;
  /** Draws what is still to be drawn, and ends an open prompt. */
  close(): Promise<void>;
}

const ignore = () => undefined;
const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));

/** Node aborts if it cannot restore a terminal as it exits, unless that terminal is closed. */
function closeHungUpTerminals(): void {
  for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
}

interface ScreenOptions {
  json: boolean;
  verbosity?: number;
  diff?: boolean;
}

/** Picks how a run is shown: live on a terminal, as plain lines elsewhere, or as JSON Lines. */
export async function openScreen({ json, verbosity = 0, diff = false }: ScreenOptions): Promise<Screen> {
  const { stdout, stderr } = process;
  // A run must reach a safe stop even after its reader has gone.
  for (const stream of [stdout, stderr]) stream.off("error", ignore).on("error", ignore);
  process.off("exit", closeHungUpTerminals).on("exit", closeHungUpTerminals);
  const redraws = stdout.isTTY && stdout.columns > 0 && process.env.TERM !== "dumb" && !json;
  const canvas = redraws ? liveCanvas() : plainCanvas(stdout);
  const printer = new RunPrinter(canvas, { verbosity, diff });
  const view: View = json ? jsonLines(stdout, verbosity > 0) : (event, state) => printer.handle(event, state);

  const terminal = stdout.isTTY && !json ? stdout : stderr;
  if (!terminal.isTTY || !process.stdin.isTTY) return { view, close: canvas.close };
  const keyboard = new Keyboard(canvas, terminal);
  return {
    view,
    operator: terminalOperator(keyboard),
    credentials: terminalCredentials(keyboard),
    close() {
      keyboard.interrupt();
      return canvas.close();
    },
  };
}
