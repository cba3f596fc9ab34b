import { setFlagsFromString } from "node:v8";

// V8 is tuned for servers that run for days. Most commands last seconds, and share a busy node.
// Under other flags V8 refuses the build's byte code, so call these only once the code is loaded.

/** Node 20 optimises code so early that the compiling costs more than it saves. Later ones lack this flag. */
export function optimiseLater(): void {
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=2000000");
}

/** Gives up about a tenth of the speed, for a much smaller process. */
export function saveMemory(): void {
  // Left alone, the heap grows to four times what is in use before it is collected.
  setFlagsFromString("--heap-growing-percent=15");
  setFlagsFromString("--optimize-for-size");
  // Each connection keeps a few small buffers, and each of those the whole block that it was cut from.
  Buffer.poolSize = 1024;
}
