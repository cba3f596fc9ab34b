import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MANAGERS } from "../../src/changes/packages/managers/index.ts";
import { editIni } from "../../src/modules/files/ini-text.ts";

test("an INI section may have more lines than a call has arguments", () => {
  const lines = ["[pool]", ...Array(300_000).fill("# note")];
  const edit = { section: "pool", option: "size", values: ["1"], state: "present" };
  expect(editIni(lines, edit).lines[1]).toBe("size = 1");
});

test("the facts' functions take more paths than fit on a command line", () => {
  const functions = readFileSync(`${import.meta.dirname}/../../src/modules/system/facts/scripts/sections.sh`);
  const paths = "$(seq -f /no/such/folder/with/a/long/name/%g 9000)";
  // The limit on arguments is a quarter of the stack's.
  const script = `${functions}\nulimit -s 1000; files /etc/passwd ${paths} /etc/group; :`;
  expect(`${execFileSync("sh", ["-c", script])}`).toMatch(/passwd:root:.*group:root:/s);
});

test("zypper's marks are kept when the names do not fit in one argument", () => {
  const script = `${MANAGERS.zypper.functions.text}
    AUTOMATIC=$(mktemp); trap 'rm $AUTOMATIC' EXIT; printf 'other\\nlong-package-name-7\\n' >$AUTOMATIC
    set_automatic "$(seq -f long-package-name-%g 10000)" back && cat $AUTOMATIC`;
  expect(`${execFileSync("sh", ["-c", script])}`).toBe("other\nback\n");
});
