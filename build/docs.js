import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { bundling, commonJsNames, root } from "./options.js";

const scratch = mkdtempSync(join(tmpdir(), "runbook-docs-"));
try {
  const outfile = join(scratch, "manual.mjs");
  await build({
    ...bundling,
    entryPoints: ["build/manual.ts"],
    outfile,
    format: "esm",
    banner: { js: commonJsNames },
  });
  const pages = (await import(pathToFileURL(outfile).href)).generatedPages();
  rmSync(join(root, "docs/playbooks"), { recursive: true, force: true });
  for (const [name, text] of Object.entries(pages)) {
    const file = join(root, "docs", name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
} finally {
  rmSync(scratch, { recursive: true });
}
