import xterm from "@xterm/headless";
import { holds, LabError, quote, type Running, until } from "./machine/process.ts";

export interface TerminalSize {
  columns?: number;
  rows?: number;
}

export const keys = { enter: "\r", ctrlC: "\x03", ctrlD: "\x04", up: "\x1b[A", down: "\x1b[B" };

/** The command that runs `argv` on a new pseudo-terminal, joined to its own input and output. */
export function onPty(argv: string[], { columns = 80, rows = 24 }: TerminalSize): string[] {
  const command = `stty cols ${columns} rows ${rows}; exec ${argv.map(quote).join(" ")}`;
  return ["script", "--quiet", "--return", "--echo=always", "-c", command, "/dev/null"];
}

/** A program on a real pseudo-terminal, with the screen that a person would see. */
export class Terminal {
  /** The exit code, once the screen is final. */
  readonly exited: Promise<number>;
  /** The emulator, for the colours and attributes of cells. */
  readonly emulator: xterm.Terminal;
  readonly #running: Running;
  #ended = false;

  constructor(
    start: (argv: string[]) => Running,
    argv: string[],
    { columns = 80, rows = 24 }: TerminalSize = {},
  ) {
    this.#running = start(onPty(argv, { columns, rows }));
    this.emulator = new xterm.Terminal({ cols: columns, rows, scrollback: 20_000, allowProposedApi: true });
    this.#running.child.stdout.on("data", (text) => this.emulator.write(text));
    this.emulator.onData((answer) => this.type(answer));
    this.exited = this.#running.done.then(async ({ code, stderr }) => {
      await new Promise<void>((drawn) => this.emulator.write(stderr, drawn));
      this.#ended = true;
      return code;
    });
  }

  /** Everything that the program has sent, escape sequences included. */
  get raw(): string {
    return this.#running.stdout;
  }

  /** The rows now in view. */
  screen(): string {
    return this.#rows(this.emulator.buffer.active.baseY);
  }

  /** The rows that scrolled away, then those in view. */
  text(): string {
    return this.#rows(0);
  }

  type(text: string): void {
    this.#running.child.stdin.write(text);
  }

  /** Waits for something in `text()`. Fails if the program ends without showing it. */
  async waitFor(wanted: string | RegExp, timeout?: number): Promise<void> {
    await until(
      () => {
        if (holds(this.text(), wanted)) return true;
        if (this.#ended) throw new LabError(`The program ended without showing ${wanted}:\n${this.text()}`);
        return false;
      },
      () => `${wanted} on:\n${this.text()}`,
      { timeout, every: 25 },
    );
  }

  /** Closes the terminal under the program, as a dropped login does. */
  hangUp(): void {
    this.#running.kill("SIGKILL");
  }

  #rows(first: number): string {
    const buffer = this.emulator.buffer.active;
    const row = (_: unknown, index: number) => buffer.getLine(first + index)?.translateToString(true);
    return Array.from({ length: buffer.length - first }, row)
      .join("\n")
      .trimEnd();
  }
}
