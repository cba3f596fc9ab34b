import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");

// They run outside vitest, so no other test sees an import that Node cannot load.
test.each(["test/bench/main.ts", "test/lab/demo.ts"])("%s loads as npm starts it", (file) => {
  const [, flags] = /^exec node (.*) "\$@"$/m.exec(
    readFileSync(join(ROOT, "test/lab/with-packages.sh"), "utf8"),
  );
  const help = execFileSync(process.execPath, [...flags.split(" "), file, "--help"], {
    cwd: ROOT,
    encoding: "utf8",
  });
  expect(help).toMatch(/^Usage: npm run/);
});
