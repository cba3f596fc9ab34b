import { formatBytes, LIMITS } from "../../base/limits.ts";
import { Unreadable } from "../../base/values/value.ts";
import type { Output } from "../../host/reader.ts";
import { splitLines, strip } from "../../template/index.ts";
import type { Result, Span } from "../module.ts";

function stream(output: Output, name: "stdout" | "stderr", stripped: boolean): Result {
  if (output.cut.includes(name)) {
    const limit = formatBytes(LIMITS.outputBytes);
    const cut = new Unreadable("cut", `${name} is incomplete: it passed the limit of ${limit}, or was lost`);
    return { [name]: cut, [`${name}_lines`]: cut };
  }
  const text = strip(output[name].toString(), stripped ? "\r\n" : "", "end");
  return { [name]: text, [`${name}_lines`]: splitLines(text) };
}

/** What a task registers for a command that ran. */
export function commandResult(output: Output, { strip: stripped = true } = {}): Result {
  const failed = output.code !== 0;
  return {
    rc: output.code,
    ...stream(output, "stdout", stripped),
    ...stream(output, "stderr", stripped),
    failed,
    msg: failed ? "non-zero return code" : "",
  };
}

/** As Python prints times, in UTC. */
export function timesOf(span?: Span): Result {
  if (!span) return {};
  const spell = (time: number) => `${new Date(time).toISOString().slice(0, -1).replace("T", " ")}000`;
  const [began, ended] = [span.began.getTime(), span.ended.getTime()];
  const took = Math.max(0, ended - began);
  return {
    start: spell(began),
    end: spell(ended),
    delta: Math.floor(took / 3_600_000) + spell(took).slice(13),
  };
}
