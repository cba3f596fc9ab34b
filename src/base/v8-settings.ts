import { setFlagsFromString } from "node:v8";

// V8 is tuned for servers that run for days. Most commands last seconds, and share a busy node.
// Under other flags V8 refuses the build's byte code, so call these only once the code is loaded.

const USUAL_BUDGET = 67_584;
const SHORT_COMMAND_MS = 6000;

/** In a short command, Node 20's optimising compiler costs more than it saves. Later versions lack this flag. */
export function optimiseLater(): void {
  if (!process.versions.v8.startsWith("11.")) return;
  const setBudget = (budget: number) => setFlagsFromString(`--interrupt-budget=${budget}`);
  setBudget(30 * USUAL_BUDGET);
  setTimeout(() => setBudget(USUAL_BUDGET), SHORT_COMMAND_MS).unref();
}

/** Gives up a little speed, for a much smaller process. */
export function saveMemory(): void {
  // Left alone, the heap grows to four times what is in use before it is collected.
  setFlagsFromString("--heap-growing-percent=12");
  // Each connection keeps a few small buffers, and each of those the whole block that it was cut from.
  Buffer.poolSize = 1024;
}
