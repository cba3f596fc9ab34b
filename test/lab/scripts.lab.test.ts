import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { tools } from "./tools.ts";

test("the lab's shell scripts pass shellcheck", async () => {
  const files = readdirSync(import.meta.dirname, { recursive: true, encoding: "utf8" });
  const scripts = [...files.filter((file) => file.endsWith(".sh")), "../run.sh", "../../.ci/run"];
  const checker = await tools({ debian: ["shellcheck"] });
  const result = await checker.run(["shellcheck", "--severity=warning", ...scripts], {
    cwd: import.meta.dirname,
  });
  expect(result).toEqual({ code: 0, stdout: "", stderr: "" });
});
