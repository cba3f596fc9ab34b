import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadInventory } from "../../src/inventory/load.ts";

test("a pattern of names to pass over is used, and refused if matching it does not end", async () => {
  const folder = mkdtempSync(join(tmpdir(), "runbook-ignored-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, `${"a".repeat(60)}.ini`), "one\n");
  writeFileSync(join(folder, "b.ini"), "two\n");
  expect([...(await loadInventory([folder], { ignored: ["^a"] })).hosts.keys()]).toEqual(["two"]);
  await expect(loadInventory([folder], { ignored: ["(a+)+$"] })).rejects.toThrow(
    "passed the limit of 2 seconds",
  );
});
