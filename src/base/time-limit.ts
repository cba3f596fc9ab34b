import { createContext, Script } from "node:vm";
import { codeOf } from "./errors/problem.ts";

let watch: { script: Script; context: { work?: () => unknown } } | undefined;

/** For work that may never yield, such as a regular expression. Only `vm` can interrupt that, at the cost of a thread. */
export function withinSeconds<T>(seconds: number, work: () => T, whenLate: () => never): T {
  watch ??= { script: new Script("work()"), context: createContext({}) };
  watch.context.work = work;
  try {
    return watch.script.runInContext(watch.context, { timeout: seconds * 1000 });
  } catch (error) {
    // The error comes from the other context, where it is no instance of our Error.
    if (codeOf(Object.assign(new Error(), error)) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    return whenLate();
  }
}
