import { setFlagsFromString } from "node:v8";

/** V8 is tuned for servers that run for days. Most commands last seconds, and share a busy node's memory. */
export function tuneV8(): void {
  // Left alone, the heap grows to four times what is in use before it is collected.
  setFlagsFromString("--heap-growing-percent=20");
  // Each connection keeps a few small buffers, and each of those the whole block that it was cut from.
  Buffer.poolSize = 2048;
  // Node 20 optimises code so early that the compiling costs more than it saves. Later ones lack this flag.
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=2000000");
}
