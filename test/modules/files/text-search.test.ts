import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { FileTooLarge } from "../../../src/host/reader.ts";
import { waitFor } from "../../../src/modules/network/wait-for.ts";

const MiB = 1024 * 1024;
const folder = mkdtempSync(join(tmpdir(), "text-search-"));
const path = join(folder, "log");
afterAll(() => rmSync(folder, { recursive: true }));

const host = {
  path: () => Promise.reject(new FileTooLarge(path)),
  async run({ script }) {
    const { status, stdout, stderr } = spawnSync("sh", ["-c", script.text], { maxBuffer: 16 * MiB });
    return { code: status, stdout, stderr, cut: [] };
  },
};
const look = (search_regex, state = "present") =>
  waitFor.inspect({ path, search_regex, state, timeout: 0, delay: 0 }, { host });
const filler = (bytes) => `${"x".repeat(1023)}\n`.repeat(Math.ceil(bytes / 1024)).slice(-bytes);

test("wait_for searches a log past the limit for a file as one text", async () => {
  // The first read ends in the middle of the é.
  writeFileSync(path, `${filler(8 * MiB - 10)}start\ncafé 42\n${filler(9 * MiB)}ready`);
  expect(await look("^start\\ncafé (\\d+)$")).toMatchObject({ match_groups: ["42"] });
  expect(await look("^(ready)\\Z")).toMatchObject({ match_groups: ["ready"] });
  expect(await look("ready", "absent")).toMatchObject({ failed: true });
  expect(await look("^$|start\\n\\Z|\\Acafé|^caf$")).toMatchObject({ failed: true });
});

test("a line that is too long to hold fails the search", async () => {
  writeFileSync(path, "x".repeat(25 * MiB));
  await expect(look("ready", "absent")).rejects.toThrow("it has a line of more than 16 MiB");
});
