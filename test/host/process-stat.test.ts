import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const protocol = readFileSync(new URL("../../src/host/scripts/protocol.sh", import.meta.url), "utf8");

test.each(["sh", "a b", "a) Z 7 7", "(a)", ") ) )", "a)"])(
  "a process named %j has its parent and start time read",
  (name) => {
    const script = `${protocol}
      trap - EXIT
      rb_process $$ && before=$rb_identity
      printf %s "$1" >/proc/$$/comm
      rb_process $$ && [ "$rb_identity" = "$before" ] && echo "$rb_parent"`;
    expect(execFileSync("sh", ["-c", script, "sh", name], { encoding: "utf8" })).toBe(`${process.pid}\n`);
  },
);
