import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { modules } from "../../../src/modules/index.ts";
import { defineModule } from "../../../src/modules/module.ts";
import { fakeWorkspace } from "../../engine/fake/workspace.ts";

const PAIR = ["/srv/key", "/srv/certificate"];

// As with a key and its certificate, the two files fit only if one plan made both.
modules.push(
  defineModule({
    name: "new_pair",
    summary: "",
    example: "",
    fields: {},
    effect: "changes",
    inspect: (_, { host }) => Promise.all(PAIR.map((path) => host.path(path, { content: true }))),
    plan(_, files) {
      const after = { type: "file", content: Buffer.from(randomUUID()) } as const;
      const changes = files.map((before) => ({ kind: "path", before, after, generated: true }) as const);
      return { result: {}, changes: `${files[1].content}` === "old" ? changes : [] };
    },
  }),
);

test("a resume writes all of a generated pair again, and a rollback restores it", async () => {
  let halfWritten = 0;
  for (let nth = 1; ; nth++) {
    const at = fakeWorkspace(1).write([{ new_pair: {} }]);
    const pair = () => PAIR.map((path) => at.host.read(path));
    for (const path of PAIR) at.host.write(path, "old");
    let requests = 0;
    const running = at.apply();
    at.host.onRequest = () => ++requests === nth && running.kill();
    if ((await running).code !== "killed") break;
    at.host.onRequest = undefined;
    await Promise.all([...at.host.shells].map(({ idle }) => idle));
    if (pair()[0] === pair()[1]) continue;

    halfWritten++;
    expect((await at.resume()).code).toBe(0);
    expect(pair()).toEqual([pair()[1], expect.not.stringMatching(/^old$/)]);
    expect((await at.rollback()).code).toBe(0);
    expect(pair()).toEqual(["old", "old"]);
  }
  expect(halfWritten).toBeGreaterThan(0);
});
