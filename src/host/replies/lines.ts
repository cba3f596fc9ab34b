import { StringDecoder } from "node:string_decoder";
import type { ShellStream } from "../../transport/transport.ts";

export type OnLines = (stream: "stdout" | "stderr", lines: string[]) => void;

const LONGEST_LINE = 65_536;

/**
 * Passes on the lines of a reply as they come, up to the line that starts with its nonce. `earlier` is the
 * nonce of a reply that comes first.
 */
export function streamLines(shell: ShellStream, nonce: string, onLines: OnLines, earlier?: string): void {
  for (const name of ["stdout", "stderr"] as const) {
    const decoder = new StringDecoder();
    let pending = "";
    let skipping = earlier !== undefined;
    const onData = (chunk: Buffer) => {
      const lines = (pending + decoder.write(chunk)).split("\n");
      pending = lines.pop() ?? "";
      if (skipping) {
        const last = lines.findIndex((line) => line.startsWith(`${earlier} `));
        skipping = last < 0;
        if (skipping) return;
        lines.splice(0, last + 1);
      }
      const end = lines.findIndex((line) => line.startsWith(`${nonce} `));
      if (end >= 0) {
        shell[name].off("data", onData);
        lines.length = end;
      } else if (pending.length > LONGEST_LINE) {
        lines.push(pending);
        pending = "";
      }
      // The protocol puts a line break before the nonce, so an empty line may not be the command's.
      if (lines.at(-1) === "") pending = `${lines.pop()}\n${pending}`;
      if (lines.length > 0) onLines(name, lines);
    };
    shell[name].on("data", onData);
  }
}
