import { formatBytes, LIMITS } from "../../base/limits.ts";
import { TaskFailure } from "../../base/task-failure.ts";
import { Unreadable } from "../../base/value.ts";
import type { Output } from "../../host/reader.ts";
import type { Result } from "../module.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these end a line in Python
const LINE_END = /\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]/;

function withoutFinalLineEnds(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n" || text[end - 1] === "\r") end--;
  return text.slice(0, end);
}

function stream(output: Output, name: "stdout" | "stderr", strip: boolean): Result {
  if (output.cut.includes(name)) {
    const limit = formatBytes(LIMITS.outputBytes);
    const cut = new Unreadable("cut", `${name} is incomplete: it passed the limit of ${limit}, or was lost`);
    return { [name]: cut, [`${name}_lines`]: cut };
  }
  const text = strip ? withoutFinalLineEnds(output[name].toString()) : output[name].toString();
  const lines = text.split(LINE_END);
  if (lines.at(-1) === "") lines.pop();
  return { [name]: text, [`${name}_lines`]: lines };
}

/** What a task registers for a command that ran. */
export function commandResult(output: Output, { strip = true } = {}): Result {
  const failed = output.code !== 0;
  return {
    rc: output.code,
    ...stream(output, "stdout", strip),
    ...stream(output, "stderr", strip),
    failed,
    msg: failed ? "non-zero return code" : "",
  };
}

/** The whole standard output of one of our own commands. `doing` completes "cannot ...". */
export function outputOf(output: Output, doing: string): string {
  if (output.code !== 0) {
    throw new TaskFailure(
      `cannot ${doing}: ${output.stderr.toString().trim() || `exit code ${output.code}`}`,
    );
  }
  if (output.cut.includes("stdout")) {
    throw new TaskFailure(
      `cannot ${doing}: the answer passed the limit of ${formatBytes(LIMITS.outputBytes)}`,
    );
  }
  return output.stdout.toString();
}
