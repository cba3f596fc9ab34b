import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { stringify } from "yaml";
import { type Lab, type LabHost, startLab } from "../../lab/lab.ts";

let lab: Lab;
let host: LabHost;
beforeAll(async () => {
  lab = await startLab({ hosts: ["web1"], packages: { debian: ["e2fsprogs", "file"] } });
  host = lab.host("web1");
  await host.sh("mkdir -p /srv/disk");
  await host.mountSmallDisk("/srv/disk", "1m");
});
beforeEach(() => host.sh("cd /srv/disk; chattr -R -i . 2>/dev/null || :; rm -rf ./*; echo old > f"));
afterAll(() => lab?.stop());

async function apply(tasks: object[], ...flags: string[]) {
  await lab.operator.write("/root/play.yml", stringify([{ hosts: "all", tasks }]));
  const { code, stdout, stderr } = await lab.runbook(["apply", "/root/play.yml", "-i", "web1,", ...flags]);
  return { code, said: stdout + stderr };
}

async function rollBack(...flags: string[]) {
  const { code, stdout, stderr } = await lab.runbook(["rollback", "--yes", ...flags]);
  return { code, said: stdout + stderr };
}

const hardLink = { file: { path: "/srv/disk/g", src: "/srv/disk/f", state: "hard" } };
const edit = { lineinfile: { path: "/srv/disk/g", line: "new" } };
const listing = () =>
  host.sh(
    "cd /srv/disk; for name in *; do echo $name $(stat -c %h $name) $(lsattr $name | cut -d ' ' -f 1 | tr -cd i) $(cat $name); done",
  );

test("a hard link that is edited, and whose first name is removed, is rolled back", async () => {
  const tasks = [hardLink, edit, { file: { path: "/srv/disk/f", state: "absent" } }];
  const preview = await apply(tasks, "--check");
  expect([preview.said, await listing()]).toEqual([
    expect.stringMatching(/new hard link of \/srv\/disk\/f.*\+new/s),
    "f 1 old",
  ]);
  expect([await apply(tasks, "--yes"), await listing()]).toMatchObject([{ code: 0 }, "g 1 old new"]);
  expect([await rollBack(), await listing()]).toMatchObject([{ code: 0 }, "f 1 old"]);
});

test("a rollback keeps a hard link that has become the last name of its content", async () => {
  expect(await apply([hardLink], "--yes")).toMatchObject({ code: 0 });
  await host.sh("rm /srv/disk/f");
  const { code, said } = await rollBack();
  expect([code === 0, said, await listing()]).toEqual([
    false,
    expect.stringContaining("no longer a hard link"),
    "g 1 old",
  ]);
});

test("a file is unlocked, written and locked again, and a new one is locked, with an undo", async () => {
  await host.sh("chattr +i /srv/disk/f");
  const write = (name: string) => ({
    copy: { dest: `/srv/disk/${name}`, content: "new\n", attributes: "+i" },
  });
  expect(await apply([write("f")], "--yes")).toMatchObject({
    code: 1,
    said: expect.stringContaining("clear it first"),
  });
  const tasks = [
    { file: { path: "/srv/disk/f", attributes: "-i", mode: "0600" } },
    write("f"),
    write("g"),
    { ...write("g"), register: "again", failed_when: "again is changed" },
    { stat: { path: "/srv/disk/g" }, register: "seen" },
    { assert: { that: ["'immutable' in seen.stat.attributes", "seen.stat.mimetype == 'text/plain'"] } },
  ];
  const { code, said } = await apply(tasks, "--yes");
  expect([code, await listing()], said).toEqual([0, "f 1 i new\ng 1 i new"]);
  expect([await rollBack(), await listing()]).toMatchObject([{ code: 0 }, "f 1 i old"]);
});
