import { expect, test } from "vitest";
import { fakeWorkspace } from "../fake/workspace.ts";

const PATH = "/srv/tenant-4711";
const copyTo = (dest) => ({ copy: { dest, content: "{{ to }}" } });
const hidden = [{ probe: "cat /srv/name", register: "name", no_log: true }, copyTo("/srv/{{ name.stdout }}")];
const plain = [copyTo(PATH)];

/** One run sets 100 to 500, and the next sets it back. */
async function twoRuns(first, second) {
  const at = fakeWorkspace();
  at.host.write("/srv/name", "tenant-4711");
  at.host.write(PATH, "100");
  const apply = async (tasks, to) => (await at.write(tasks).apply({ extraVars: [`to=${to}`] })).summary.run;
  return { at, runs: [await apply(first, 500), await apply(second, 100)] };
}

test.each([
  ["both", hidden, hidden],
  ["the first", hidden, plain],
  ["the second", plain, hidden],
])("two runs' rollbacks revive no change to a path that is hidden in %s", async (_, first, second) => {
  const { at, runs } = await twoRuns(first, second);
  for (const run of runs) expect((await at.rollback({ run })).code).toBe(0);
  expect(at.host.read(PATH)).toBe("100");
  expect(at.stored().includes("4711")).toBe(first !== second);
});

test("a rollback says so if it cannot read what another run hid", async () => {
  const { at, runs } = await twoRuns(plain, hidden);
  at.host.files.remove(`/var/lib/runbook/${runs[1]}`);
  const { notices } = await at.rollback({ run: runs[0] });
  expect(notices).toMatchObject([{ text: expect.stringContaining(`What run ${runs[1]} hid`) }]);
});
