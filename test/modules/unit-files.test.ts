import { expect, test } from "vitest";
import { parseUnitFiles, readUnitFiles } from "../../src/modules/services/unit-files.ts";

test("a unit's files name units across lines, drop-ins and specifiers, in their own section", () => {
  const named = parseUnitFiles(
    "db-main@one.service",
    `[Unit]
Wants = a.service \\
# Wants=commented.service
  %p-log@%i.service %j.socket
[Service]
Wants=misplaced.service
ExecStart=/bin/echo \\
  Also=argument.service
[Install]
Also=%N.timer

[Unit]
Wants=b.service
`,
  );
  expect([named("Unit", "Wants"), named("Install", "Also"), named("Unit", "Conflicts")]).toEqual([
    ["a.service", "db-main-log@one.service", "main.socket", "b.service"],
    ["db-main@one.timer"],
    [],
  ]);
});

test("files that cannot be read are not taken for ones that name nothing", async () => {
  const host = { run: async () => ({ code: 1, stdout: "", stderr: "cat: Input/output error", cut: [] }) };
  await expect(readUnitFiles(host, "a.service", {})).rejects.toThrow(
    "cannot read the unit files of a.service: cat: Input/output error",
  );
});
