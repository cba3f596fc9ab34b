import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { parseDocument } from "yaml";

export const root = fileURLToPath(new URL("..", import.meta.url));

function filesUnder(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
  return Object.fromEntries(files.map((file) => [relative(folder, file), readFileSync(file, "utf8")]));
}

/** Undefined for upkeep, which has no symptoms. A play's name, hosts and vars tell whether it is for an inventory. */
function checkOf(name, text) {
  const document = parseDocument(text, { version: "1.1" });
  if (!document.has("symptoms")) return undefined;
  const { key } = document.contents.items.at(-1);
  if (key.value !== "plays") throw new Error(`playbooks/${name} must end with its plays`);
  const plays = document.toJS().plays.map(({ name, hosts, vars }) => ({ name, hosts, vars }));
  return { length: key.range[0], plays: `plays: ${JSON.stringify(plays)}\n` };
}

const playbooks = filesUnder(join(root, "playbooks"));
const checks = Object.entries(playbooks)
  .filter(([path]) => !path.includes("/"))
  .map(([name, text]) => [name, checkOf(name, text)]);

/** The constants of `src/build.d.ts`. */
export const define = {
  BUILT_IN_PLAYBOOKS: JSON.stringify(JSON.stringify(playbooks)),
  BUILT_IN_CHECKS: JSON.stringify(JSON.stringify(Object.fromEntries(checks))),
  VERSION: JSON.stringify(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).version),
};

/** What every esbuild run over the source shares. */
export const bundling = {
  absWorkingDir: root,
  entryPoints: { runbook: "src/cli/main.ts" },
  bundle: true,
  platform: "node",
  target: "node20",
  // In Node 20, `{ ...a, b }` gives every object a hidden class of its own, which trebles its size.
  supported: { "object-rest-spread": false },
  define,
  loader: { ".sh": "text", ".py": "text", ".yaml": "text", ".css": "text" },
  // ssh2 falls back to Node's own crypto without its optional native parts.
  external: ["*.node", "cpu-features"],
  logLevel: "warning",
};

/** CommonJS dependencies expect these names, which an ES module lacks. */
export const commonJsNames = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url), __dirname = import.meta.dirname, __filename = import.meta.filename;`;
