import { expect, test } from "vitest";
import { scriptedOperator } from "../fake/operator.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const PATH = "/srv/queue.conf";
const add = (line, more = {}) => ({ lineinfile: { path: PATH, line, ...more } });
/** A task that changes the file behind the run's back. */
const meddle = (text) => ({ shell: `echo ${text} > ${PATH}`, changed_when: false });

async function apply(tasks, options = {}) {
  const at = fakeWorkspace().write(tasks);
  at.host.write(PATH, "one\n");
  const check = (_match, _io, { host, variables }) =>
    Number(!host.read(variables.get("rb_staged")).includes("theirs"));
  at.host.answers.unshift([/check "/, check]);
  let looks = 0;
  at.host.onRequest = (text) => (looks += Number(text.includes(`rb_look ${PATH}`)));
  const run = await at.apply(options);
  return { ...run, at, looks, content: at.host.read(PATH) };
}

test("edits of one file in a row read it once, and are all undone", async () => {
  const { at, looks, content } = await apply([add("two"), add("three"), add("four")]);
  expect([looks, content]).toEqual([1, "one\ntwo\nthree\nfour\n"]);
  expect([(await at.rollback()).code, at.host.read(PATH)]).toEqual([0, "one\n"]);
});

test("an edit that was planned on memory keeps what somebody else wrote", async () => {
  const { code, content } = await apply([add("two"), meddle("theirs"), add("three")]);
  expect([code, content]).toEqual([0, "theirs\nthree\n"]);
});

test("a file is never called right from memory", async () => {
  const { statuses, content } = await apply([add("two"), meddle("one"), add("two")]);
  expect([statuses.at(-1), content]).toEqual(["changed", "one\ntwo\n"]);
});

test("nor changed, where somebody else has made the edit", async () => {
  const { statuses, content } = await apply([add("two"), meddle("three"), add("three")]);
  expect([statuses.at(-1), content]).toEqual(["ok", "three\n"]);
});

test("content that is validated is planned on a real read", async () => {
  const validated = add("three", { validate: "check %s" });
  const { code, content } = await apply([add("two"), meddle("theirs"), validated]);
  expect([code, content]).toEqual([0, "theirs\nthree\n"]);
});

test("what a prompt shows has been read", async () => {
  const { looks } = await apply([add("two"), add("three")], { operator: scriptedOperator("yes", "yes") });
  expect(looks).toBe(2);
});
