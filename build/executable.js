import { execFileSync } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { inject } from "postject";
import { bundling, root } from "./options.js";

const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";

/** Node's own `require` would print a long warning before it failed on one of ssh2's optional native parts. */
const BUILT_INS_ONLY = `require = ((builtIn) => (name) => {
  if (builtIn("node:module").isBuiltin(name)) return builtIn(name);
  throw new Error(name + " is not in the executable");
})(require);`;

/** The newest version of a library's symbols that a binary asks for. */
function newestVersion(binary, library) {
  const versions = binary.toString("latin1").match(new RegExp(`(?<=\\0${library}_)\\d[\\d.]+(?=\\0)`, "g"));
  return versions?.sort((a, b) => a.localeCompare(b, "en", { numeric: true })).at(-1);
}

async function buildExecutable(node, output, scratch) {
  const binary = readFileSync(node);
  if (!binary.includes(FUSE)) {
    throw new Error(
      `${node} is not a self-contained Node 20 or later. Name one from nodejs.org with --node.`,
    );
  }
  const [config, blob, draft] = ["sea.json", "blob", "runbook"].map((name) => join(scratch, name));
  // With the code cache, which spares parsing the bundle at each start, Node cannot run `import()`.
  await build({
    ...bundling,
    outdir: scratch,
    format: "cjs",
    banner: { js: BUILT_INS_ONLY },
    supported: { ...bundling.supported, "dynamic-import": false },
  });
  const settings = {
    main: "runbook.js",
    output: blob,
    useCodeCache: true,
    disableExperimentalSEAWarning: true,
  };
  writeFileSync(config, JSON.stringify(settings));
  execFileSync(node, ["--experimental-sea-config", config], { cwd: scratch, stdio: "pipe" });

  copyFileSync(node, draft);
  chmodSync(draft, 0o755);
  await inject(draft, "NODE_SEA_BLOB", readFileSync(blob), { sentinelFuse: FUSE });
  const version = execFileSync(draft, ["--version"], { encoding: "utf8" }).trim();
  renameSync(draft, output);

  const glibc = newestVersion(binary, "GLIBC");
  const libstdcxx = newestVersion(binary, "GLIBCXX");
  console.log(`${output}: runbook ${version} for ${process.platform} ${process.arch}`);
  if (glibc)
    console.log(`It needs glibc ${glibc}${libstdcxx ? ` and libstdc++ with GLIBCXX_${libstdcxx}` : ""}.`);
}

let scratch;
try {
  const { values } = parseArgs({
    options: {
      node: { type: "string", default: process.execPath },
      output: { type: "string", default: join(root, "dist/runbook") },
    },
  });
  const output = resolve(values.output);
  mkdirSync(dirname(output), { recursive: true });
  scratch = mkdtempSync(`${output}.`);
  await buildExecutable(resolve(values.node), output, scratch);
} catch (error) {
  console.error(`error: ${error.message}\nusage: npm run build:exe -- [--node BINARY] [--output FILE]`);
  process.exitCode = 1;
} finally {
  if (scratch) rmSync(scratch, { recursive: true, force: true });
}
