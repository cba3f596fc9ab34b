import { describe, expect, test } from "vitest";
import { Secrets } from "../../../src/base/secrets.ts";
import { endOf, startOf } from "../../../src/base/text/cut.ts";
import { maskStream } from "../../../src/engine/secrecy/masking.ts";
import { note, setLimit } from "../../runs/tasks.ts";
import { scriptedOperator } from "../fake/operator.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const SECRET = "Qx7zW/k9 Jv3&Yh5Tq";
const given = { extraVars: [JSON.stringify({ pw: SECRET })] };
const withSecret = (tasks) =>
  fakeWorkspace().write({ inputs: { pw: { secret: true } }, plays: [{ hosts: "all", tasks }] });

describe("no piece of a secret shows", () => {
  const secrets = new Secrets();
  secrets.add("pw", SECRET);

  test.each([SECRET, SECRET.toUpperCase(), encodeURIComponent(SECRET), btoa(SECRET)])(
    "wherever %s is cut",
    (spelt) => {
      for (let kept = 3; kept < spelt.length; kept++)
        expect(secrets.mask(startOf(`==> ${spelt}`, kept + 4))).toMatch(/^==> ‹hidden›=?…$/);
      expect(secrets.mask(endOf(`${spelt} <==`, 9))).toBe("…‹hidden› <==");
      expect(secrets.mask("waiting… done")).toBe("waiting… done");
    },
  );

  test("at the end of a stream that its host cut", () => {
    expect(maskStream({ stdout: "is Qx7zW", cut: ["stdout"] }, "stdout", secrets)).toBe("is ‹hidden›…");
  });

  test("in a diff that is cut", async () => {
    const content = `${"x".repeat(64 * 1024 - 28)}\n{{ pw }}\nend\n`;
    const at = withSecret([{ copy: { dest: "/srv/big", content } }]);
    expect((await at.apply(given)).code).toBe(0);
    expect(at.store.read(at.store.ids()[0]).state.changes.get(1).change.diff).toMatch(
      /x\n@@ the rest is not/,
    );
  });

  test("in the output of an undo that is cut", async () => {
    const at = withSecret([note("one", { undo: `echo {{ pw | quote }}${"x".repeat(992)}; false` })]);
    await at.apply(given);
    const { code, stdout } = await at.rollback(given);
    expect([code, stdout]).toEqual([3, expect.stringContaining("xxxx")]);
    expect(stdout + at.stored()).not.toContain("Yh5Tq");
  });
});

describe("a credential in a diff", () => {
  const CONF = "auth_pass near1\nlimit 1\nstats auth admin:near2\n";
  const addToken = { lineinfile: { path: "/srv/conf", line: "token = {{ 'added' ~ 3 }}" } };
  const site = (tasks) => {
    const at = fakeWorkspace().write(tasks);
    at.host.write("/srv/conf", CONF);
    return at;
  };

  test("is in no plan, prompt or journal, and the file is still restored", async () => {
    const at = site([setLimit(2), addToken]);
    const operator = scriptedOperator("yes", "yes");
    const asked = [];
    const { confirm } = operator;
    operator.confirm = (question) => asked.push(question) && confirm.call(operator, question);
    const commands = [await at.apply({ dryRun: true, diff: true }), await at.apply({ operator, diff: true })];
    expect(at.host.read("/srv/conf")).toContain("token = added3");
    commands.push(await at.rollback({ diff: true }));
    expect(commands[0].stdout).toContain("stats auth admin:‹credential›");
    expect(JSON.stringify([commands, asked]) + at.stored()).not.toMatch(/near\d|added3/);
    expect([asked.length, at.host.read("/srv/conf")]).toEqual([2, CONF]);
  });

  test("leaves a conflict showing what somebody else did, and only that", async () => {
    const at = site([addToken]);
    await at.apply();
    at.host.write("/srv/conf", `${at.host.read("/srv/conf")}password theirs4\n`);
    const { code, events } = await at.rollback();
    expect([
      code,
      events
        .find(({ type }) => type === "undone")
        .diff.split("\n")
        .slice(1),
    ]).toEqual([3, [" stats auth admin:‹credential›", " token = ‹credential›", "+password ‹credential›"]]);
  });
});
