import { chmodSync, copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build, transform } from "esbuild";
import { byteCodeFolder } from "./launcher.cjs";
import { bundling, root } from "./options.js";

/**
 * esbuild adds the properties that follow a spread through their descriptors, which takes four times as long as all
 * the rest of it. Only an accessor, or the key `__proto__`, needs that.
 */
const SLOW_SPREAD = "var __spreadProps = (a, b) => __defProps(a, __getOwnPropDescs(b));";
const FAST_SPREAD = `var __spreadProps = (a, b) => {
  for (var key in b)
    if (key === "__proto__" || b.__lookupGetter__(key) || b.__lookupSetter__(key)) return __defProps(a, __getOwnPropDescs(b));
  return Object.assign(a, b);
};`;

/** esbuild splits only ES modules, and Node 20 takes byte code only for scripts. */
async function asScript(chunk) {
  const { code } = await transform(chunk.replace(SLOW_SPREAD, FAST_SPREAD), {
    format: "cjs",
    target: bundling.target,
    supported: { "dynamic-import": false },
  });
  return `(function (module, require, __dirname, __filename) { "use strict";\n${code}})\n`;
}

/** For every function, where V8 would wait for its first call. The byte code is valid under the default flags. */
function byteCodeOf(filename, source) {
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

const outdir = join(root, "dist/cli");

// Split, so that a command loads only the code that it needs.
const { outputFiles } = await build({
  ...bundling,
  entryPoints: { main: bundling.entryPoints.runbook },
  outdir,
  format: "esm",
  splitting: true,
  write: false,
});
const chunks = await Promise.all(
  outputFiles.map(async ({ path, text }) => [basename(path), await asScript(text)]),
);

rmSync(outdir, { recursive: true, force: true });
mkdirSync(join(outdir, byteCodeFolder), { recursive: true });
for (const [name, source] of chunks) {
  writeFileSync(join(outdir, name), source);
  writeFileSync(join(outdir, byteCodeFolder, `${name}.bin`), byteCodeOf(name, source));
}
writeFileSync(join(outdir, "package.json"), '{ "type": "commonjs" }\n');
copyFileSync(join(root, "build/launcher.cjs"), join(outdir, "runbook.js"));
chmodSync(join(outdir, "runbook.js"), 0o755);
