// Lets Node import `file?raw` as text, as the bundler and vitest do.
import { readFileSync } from "node:fs";
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

if (isMainThread) register(import.meta.url);

export function load(url, context, next) {
  if (!new URL(url).searchParams.has("raw")) return next(url, context);
  const source = `export default ${JSON.stringify(readFileSync(new URL(url), "utf8"))}`;
  return { format: "module", source, shortCircuit: true };
}
