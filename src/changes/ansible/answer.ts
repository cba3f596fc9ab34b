import type { Dict } from "../../base/values/value.ts";
import { JsonError, readJson } from "../../yaml/json.ts";

/** A task's result, with the two flags that Ansible fills in. Undefined if the text is no result. */
export function readAnswer(text: string): Dict | undefined {
  try {
    const result = readJson(text.trim());
    if (!(result instanceof Map)) return undefined;
    result.delete("invocation");
    if (!result.has("changed")) result.set("changed", false);
    if (!result.has("failed")) result.set("failed", result.has("rc") && `${result.get("rc")}` !== "0");
    return result;
  } catch (error) {
    if (error instanceof JsonError) return undefined;
    throw error;
  }
}

/** A flag that is anything but false counts, so that an odd answer is no success. */
export const says = (result: Dict, flag: "changed" | "failed" | "skipped" | "unreachable") =>
  ![false, null, 0, ""].some((no) => no === (result.get(flag) ?? false));
