import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sh } from "../../src/base/shell.ts";
import { cron } from "../../src/schedule/cron.ts";
import { shellHere } from "../../src/schedule/gather.ts";
import { surveySchedules } from "../../src/schedule/survey.ts";

test("a schedule whose file cannot be read is listed as such, and another's file is not listed", async () => {
  const configFolder = mkdtempSync(join(tmpdir(), "runbook-survey-"));
  onTestFinished(() => rmSync(configFolder, { recursive: true }));
  mkdirSync(join(configFolder, "runbook/schedules"), { recursive: true });
  writeFileSync(join(configFolder, "runbook/schedules/tidy.sh"), "true\n");
  const survey = (shell) => surveySchedules({ root: false, configFolder, shell });
  expect(await survey(shellHere)).toEqual([]);
  // A stand-in for a failing disk, since root may read any file.
  expect(await survey((script) => shellHere(sh`cat() { return 1; }\n${script}`))).toMatchObject([
    { name: "tidy", status: { trouble: "its file tidy.sh cannot be read" } },
  ]);
});

test.each([
  ["no crontab for ada", "its cron entry is gone; remove it and add it again"],
  [
    "crontab: can't open 'ada': No such file or directory",
    "its cron entry is gone; remove it and add it again",
  ],
  ["crontabs/ada: Permission denied", "its cron entry cannot be read: crontabs/ada: Permission denied"],
  ["", "its cron entry cannot be read: it gave no reason"],
])("a stand-in crontab that fails with %j gives: %s", async (said, trouble) => {
  const shell = (script) => shellHere(sh`crontab() { printf %s ${said} >&2; return 1; }\n${script}`);
  const machine = { root: false, configFolder: "/nonexistent", shell };
  const { status } = await cron.inspect({ name: "tidy", stateFolder: "/nonexistent" }, machine);
  expect(status.trouble).toBe(trouble);
});

test("the crontab is listed once", async () => {
  const counter = sh`exec 4>&1; crontab() { echo "listed" >&4; return 1; }`;
  let said = "";
  const shell = async (script) => (said = await shellHere(sh`${counter}\n${script}`));
  await cron.inspect(
    { name: "tidy", stateFolder: "/nonexistent" },
    { root: false, configFolder: "/nonexistent", shell },
  );
  expect(said.match(/listed/g)).toHaveLength(1);
});
