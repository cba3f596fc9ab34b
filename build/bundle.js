import { rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { bundling, commonJsNames, root } from "./options.js";

const outdir = join(root, "dist/cli");
rmSync(outdir, { recursive: true, force: true });

// Split, so that a command loads only the code that it needs.
await build({ ...bundling, outdir, format: "esm", splitting: true, banner: { js: commonJsNames } });
