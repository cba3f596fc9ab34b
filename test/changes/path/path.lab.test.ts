import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Pool } from "../../ansible/pool.ts";
import { startLab } from "../../lab/lab.ts";
import { useShell } from "../../runs/recovery/site.ts";
import { PathFixture } from "./fixture.ts";
import xattrs from "./xattrs.py?raw";

let lab;
let pool;
beforeAll(async () => {
  lab = await startLab({
    hosts: [
      "dash",
      "bash",
      "busybox",
      { name: "recent", packages: { debian: ["coreutils"], suite: "trixie" } },
    ],
    files: { "/usr/local/sbin/xattrs": { content: xattrs, mode: 0o755 } },
  });
  const shells = lab.hosts.slice(0, 3);
  await Promise.all(shells.map((host) => useShell(host, host.name).then(() => host.sh("useradd -m ann"))));
  pool = new Pool(shells);
});
afterAll(() => lab?.stop());

/** A test on whichever host is free. */
function scenario(name: string, body) {
  test.concurrent(name, () =>
    pool.use((host) => body(new PathFixture(host)).finally(() => host.sh("/usr/bin/rm -f /usr/local/bin/*"))),
  );
}

const write = (name, content = "new\n", more = {}) => ({ copy: { dest: `@/${name}`, content, ...more } });
const remove = (name) => ({ file: { path: `@/${name}`, state: "absent" } });
const set = (name, attributes) => ({ file: { path: `@/${name}`, ...attributes } });

const DRESS = `dress() { for f; do echo old > "$f"; xattrs acl "$f"; chmod 6750 "$f"; done; xattrs cap "$@"; xattrs tag "$@"; }`;
const KILL = "kill -9 $PPID; exit 1";

async function expectRestored(fixture, before, options?) {
  const { code, said } = await fixture.rollback(options);
  expect([code, said]).toEqual([0, ""]);
  expect(await fixture.state()).toBe(before);
}

describe("capabilities, ACLs, attributes, set-id bits and hard links", () => {
  async function everyChange(fixture) {
    await fixture.sh(`${DRESS}; mkdir -p deep/in tree/in; dress owned moded renamed linked lone retyped deep/in/f tree/in/f
      ln linked twin; ln lone lone2; ln tree/in/f out; echo x > tree/a; ln tree/a tree/b; mkfifo tree/fifo; echo bare > bare
      ln -s owned link; chown -h nobody link; xattrs default deep/in tree/in; xattrs default .`);
    const before = await fixture.state();
    const { code, said, shown } = await fixture.apply([
      set("owned", { owner: "nobody" }),
      set("moded", { mode: "0600" }),
      set("deep", { owner: "nobody", mode: "0700", recurse: true }),
      write("renamed", "new\n", { owner: "nobody" }),
      write("linked"),
      write("bare"),
      remove("lone"),
      remove("tree"),
      set("link", { state: "link", src: "@/moded" }),
      set("retyped", { state: "link", src: "@/moded", force: true }),
    ]);
    expect([code, said, shown]).toEqual([0, "", expect.not.stringContaining("cannot")]);
    const after = await fixture.state();
    for (const name of ["owned", "renamed", "linked", "twin"])
      expect(after).toMatch(new RegExp(`^'./${name}' -rwsr-s---.*capability.*acl_access.*trusted.tag`, "m"));
    expect(after).toMatch(/^'.\/bare' .*'.\/bare'$/m);
    await expectRestored(fixture, before);
  }

  scenario("are kept by an edit, and come back, on the backups' disk", everyChange);
  scenario("are kept by an edit, and come back, on another disk", (fixture) =>
    fixture.onOtherDisk().then(() => everyChange(fixture)),
  );
  test.concurrent("are not inherited from the folder, which a recent cp would allow", async () => {
    const fixture = new PathFixture(lab.host("recent"));
    await fixture.onOtherDisk();
    await everyChange(fixture);
  });

  scenario("come back on a program that is running, with setcap or without", async (fixture) => {
    await fixture.sh("cp /usr/bin/sleep server; xattrs cap server");
    const before = await fixture.state();
    for (const setcap of ["there", "missing"]) {
      const pid = await fixture.sh("./server 600 >/dev/null 2>&1 & echo $!");
      if (setcap === "missing")
        await fixture.host.write("/usr/local/bin/setcap", "#!/bin/sh\nexit 127", 0o755);
      expect((await fixture.apply([set("server", { owner: "nobody" })])).code).toBe(0);
      expect(await fixture.state()).toMatch(/65534 0 .*capability/);
      await expectRestored(fixture, before);
      await fixture.sh(`kill ${pid}`);
    }
  });

  scenario("that somebody took away are a conflict, and come back with --force", async (fixture) => {
    await fixture.sh(`${DRESS}; dress back moded gone linked; ln linked twin; mkdir d; xattrs default d`);
    const before = await fixture.state();
    const modes = [set("moded", { mode: "0600" }), set("d", { mode: "0700" })];
    await fixture.apply([write("back"), write("gone"), write("linked"), ...modes]);
    await fixture.sh(`rm back gone linked; echo old > back; chmod 6750 back; echo theirs > linked
      xattrs -cap moded; chmod 755 d; xattrs -default d`);
    const { outcomes, said } = await fixture.rollback();
    expect(outcomes).toEqual(Array(5).fill("conflict"));
    expect(said).toMatch(/^it is back, but its default ACL is gone\nits file capability is gone\n/);
    expect(said).toMatch(/\nit is back, but .*its ACL is gone/);
    await expectRestored(fixture, before, { force: true });
  });

  scenario("are still kept, and missed, on a host without tar", async (fixture) => {
    await fixture.host.write("/usr/local/bin/tar", "#!/bin/sh\nexit 127", 0o755);
    await fixture.sh(`${DRESS}; dress f`);
    const before = await fixture.state();
    await fixture.apply([set("f", { owner: "nobody" })]);
    await fixture.sh("chown root f; chmod 6750 f; xattrs -tag f");
    expect((await fixture.rollback()).said).toMatch(
      "its file capability or other extended attribute is gone",
    );
    await expectRestored(fixture, before, { force: true });
  });

  scenario(
    "that only root can give are marked first, and missed after a user's rollback",
    async (fixture) => {
      await fixture.sh(
        "chown ann .; echo old | tee cap > setuid; chown ann: cap; chmod 755 cap; xattrs cap cap; chmod 4777 setuid",
      );
      fixture.user = "ann";
      const tasks = [write("cap"), write("setuid")];
      const marks = /cannot bring back its file capability\n.*cannot bring back its set-id bits/s;
      expect((await fixture.apply(tasks, { dryRun: true })).shown).toMatch(marks);
      expect(await fixture.apply(tasks)).toMatchObject({ code: 0, shown: expect.stringMatching(marks) });
      const { code, outcomes, said } = await fixture.rollback();
      expect([code, outcomes]).toEqual([3, ["failed", "failed"]]);
      expect(said).toMatch(/mode 0777 .* had mode 4777.*its file capability is gone/s);
      expect(await fixture.sh("cat cap setuid")).toBe("old\nold");
    },
  );
});

describe("a removal", () => {
  scenario("refuses a mount point, or a tree that holds one, and names it", async (fixture) => {
    await fixture.sh(`mkdir -p 'a b/1 c' source tree/bound files; echo kept | tee source/f > files/f; ln -s 'a b' via
      mount -t tmpfs cache 'a b/1 c'; echo kept > 'a b/1 c/log'; mount --bind source tree/bound; mount --bind source/f files/f`);
    const before = await fixture.state();
    const tasks = ["a b/1 c", "a b/", "via/1 c", "tree", "files"].map((name) => ({
      ...remove(name),
      ignore_errors: true,
    }));
    for (const dryRun of [true, false]) {
      const { said } = await fixture.apply([set("source", { mode: "0755" }), ...tasks], { dryRun });
      expect([...said.matchAll(/: (.*) is a mount point/g)].map(([, mount]) => mount)).toEqual([
        "it",
        "@/a b/1 c",
        "@/a b/1 c",
        "@/tree/bound",
        "@/files/f",
      ]);
    }
    expect(await fixture.state()).toBe(before);
  });

  scenario("stops at a mount that appears while it copies, and so does --force", async (fixture) => {
    await fixture.onOtherDisk();
    await fixture.sh("mkdir -p tree/in source; echo kept > source/f");
    await fixture.sabotage("sync", "-f*", `mount --bind ${fixture.folder}/source ${fixture.folder}/tree/in`);
    expect(await fixture.apply([remove("tree")])).toMatchObject({
      outcomes: ["not-done"],
      said: expect.stringContaining("@/tree/in is a mount point"),
    });
    await fixture.apply([set("made", { state: "directory" })]);
    await fixture.sh("mkdir made/in; mount --bind source made/in");
    expect((await fixture.rollback({ force: true })).said).toMatch("@/made/in is a mount point");
    expect(await fixture.sh("cat source/f")).toBe("kept");
  });

  scenario(
    "to another disk marks a socket and an open file, which count until they are mended",
    async (fixture) => {
      await fixture.onOtherDisk();
      const pid = await fixture.sh("mkdir run; xattrs socket run/sock; sleep 600 >run/log 2>&1 & echo $!");
      expect((await fixture.apply([remove("run")])).shown).toMatch(
        `cannot bring back the socket @/run/sock; the hold of process ${pid} on @/run/log`,
      );
      for (const _ of [1, 2]) {
        const { code, said } = await fixture.rollback();
        expect([code, said]).toEqual([
          3,
          expect.stringMatching(/socket @\/run\/sock.*deleted @\/run\/log open/),
        ]);
      }
      await fixture.sh(`kill ${pid}; rm run/sock; xattrs socket run/sock`);
      expect((await fixture.rollback()).code).toBe(0);
    },
  );

  scenario("that lost a socket holds up no restart, and is not put back twice", async (fixture) => {
    await fixture.onOtherDisk();
    await fixture.sh("mkdir run; xattrs socket run/sock; echo old > run/conf");
    const before = await fixture.state();
    const changes = [write("run/conf"), write("run/new"), remove("run")];
    await fixture.apply([
      ...changes,
      { shell: "[ ! -d @/run ] || { rm @/run/sock; xattrs socket @/run/sock; }", undo: "reload" },
    ]);
    await expectRestored(fixture, before);

    await fixture.apply(changes);
    expect((await fixture.rollback()).outcomes).toEqual(["restored", "restored", "failed"]);
    expect((await fixture.rollback({ force: true })).outcomes).toEqual(["failed"]);
    expect(await fixture.state()).toBe(before);
  });

  scenario("that lost a socket is not taken for mended once it cannot be seen", async (fixture) => {
    await fixture.onOtherDisk();
    await fixture.sh("mkdir run; xattrs socket run/sock; echo old > run/conf; touch run/only-here");
    await fixture.apply([remove("run")]);
    await fixture.rollback();
    const backup = await fixture.sh("dirname /var/lib/runbook/*/1.old/only-here");
    for (const [hide, show, said] of [
      ["mv run away", "mv away run", "it is not there"],
      ["mount -t tmpfs over run", "umount run", "is now a mount point"],
      [`mv ${backup} ${backup}.away`, `mv ${backup}.away ${backup}`, "cannot be checked"],
    ]) {
      await fixture.sh(hide);
      expect(await fixture.rollback({ force: true })).toMatchObject({
        code: 3,
        said: expect.stringContaining(said),
      });
      await fixture.sh(show);
    }
    await fixture.sh("rm run/sock; echo new > run/conf");
    expect(await fixture.rollback()).toMatchObject({
      code: 0,
      said: "it was put back before, and since then: @/run/conf has other content",
    });
  });

  scenario("marks a hard link whose other name it cannot find", async (fixture) => {
    await fixture.onOtherDisk();
    await fixture.sh("mkdir hidden; echo old > f; ln f hidden/f; mount -t tmpfs over hidden");
    expect((await fixture.apply([remove("f")])).shown).toMatch("cannot bring back the hard links to @/f");
    expect(await fixture.rollback()).toMatchObject({
      code: 3,
      said: expect.stringContaining("did not come back"),
    });
    expect(await fixture.sh("cat f")).toBe("old");
  });

  scenario("is not undone by another folder of the same name", async (fixture) => {
    await fixture.sh(
      "mkdir tree; echo old > tree/f; echo old > tree/g; echo old > tree/h; echo old > tree/i",
    );
    await fixture.apply([remove("tree")]);
    await fixture.sh("mkdir tree; cd tree; echo theirs > g; echo old | tee h > i; chmod 600 h; xattrs tag i");
    expect((await fixture.rollback()).said).toBe(
      "it is there again, but @/tree/f is missing; @/tree/h is now -rw------- 0:0; @/tree/i differs in trusted.tag; @/tree/g has other content",
    );
    await fixture.sh("rm -r /var/lib/runbook/*/*.old");
    expect((await fixture.rollback()).said).toMatch("it is not the one that was removed");
  });
});

describe("a change that fails", () => {
  scenario("between chown and chmod is taken back, or else recorded as partly made", async (fixture) => {
    await fixture.sh(`${DRESS}; dress f; echo old > g`);
    const before = await fixture.state();
    await fixture.sabotage("chown", "*", `$real "$@"; ${KILL}`);
    expect((await fixture.apply([set("f", { owner: "nobody" })])).outcomes).toEqual(["not-done", "done"]);
    await expectRestored(fixture, before);

    await fixture.sabotage("chmod", "*", "echo refused >&2; exit 1");
    const task = set("g", { owner: "nobody", mode: "0600" });
    expect(await fixture.apply([task])).toMatchObject({
      outcomes: ["not-done"],
      said: expect.stringContaining("refused"),
    });
    expect(await fixture.state()).toBe(before);

    await fixture.sh("rm /usr/local/bin/ch*");
    await fixture.sabotage("chown", "*0:0*", "exit 1");
    await fixture.sabotage("chmod", "*", "exit 1");
    expect((await fixture.apply([task])).outcomes).toEqual(["failed"]);
    await expectRestored(fixture, before);
  });

  scenario("half way through a user's tree is recorded as partly made, and undone", async (fixture) => {
    await fixture.onOtherDisk();
    await fixture.sh(
      "mkdir -p tree/shut tree/open; echo old | tee tree/shut/f tree/open/f > f; chown -R ann: tree f; chmod 555 tree/shut",
    );
    fixture.user = "ann";
    const before = await fixture.state();
    expect((await fixture.apply([remove("f")])).outcomes).toEqual(["not-done"]);
    expect(await fixture.apply([remove("tree")])).toMatchObject({
      outcomes: ["failed"],
      said: expect.stringContaining("@/tree is only partly removed"),
    });
    await expectRestored(fixture, before);
  });

  scenario("by a kill in a move between disks, either way, loses nothing", async (fixture) => {
    await fixture.onOtherDisk();
    await fixture.sh(
      `${DRESS}; mkdir -p tree/in; dress tree/f tree/in/g; ln tree/f twin; ln tree/in/g tree/h`,
    );
    const before = await fixture.state();
    await fixture.sabotage("rm", "*/tree", `$real -r ${fixture.folder}/tree/in; ${KILL}`);
    expect((await fixture.apply([remove("tree")])).outcomes).toEqual(["failed"]);
    await fixture.sabotage("sync", "-f*", KILL);
    await expectRestored(fixture, before);

    await fixture.sh("rm /usr/local/bin/sync");
    await fixture.sabotage("sync", "-f*", KILL);
    expect((await fixture.apply([remove("tree")])).outcomes).toEqual(["not-done", "done"]);
    await fixture.sabotage("ln", "-T*", KILL);
    await expectRestored(fixture, before);
  });

  scenario("by a kill in a write in place, or in its undo, loses nothing", async (fixture) => {
    await fixture.sh(`${DRESS}; dress f; ln f twin`);
    const before = await fixture.state();
    await fixture.sabotage("truncate", "*", `$real "$@"; ${KILL}`);
    expect((await fixture.apply([write("f", "x")])).outcomes).toEqual(["not-done", "done"]);
    await fixture.sh("rm /usr/local/bin/truncate");
    await fixture.sabotage("truncate", "*", KILL);
    await expectRestored(fixture, before);
  });
});

describe("a nearly full disk", () => {
  const BLOCK = 4096;
  const fill = (fixture, folder, free) =>
    fixture.sh(
      `cat /dev/zero >> ${folder}/filler 2>/dev/null || truncate -s -${free * BLOCK} ${folder}/filler`,
    );
  const blocks = (count) => "x".repeat(count * BLOCK);

  /** With more and more room, the task is refused whole until it works. Gives the first amount that is enough. */
  async function leastRoom(fixture, folder, task, disk) {
    for (let free = 0; free < 9; free++) {
      await fill(fixture, folder, free);
      const before = await fixture.state();
      const { code, outcomes, said } = await fixture.apply([task]);
      if (code === 0) return { free, before };
      expect([outcomes, said]).toEqual([["not-done"], expect.stringContaining(`the disk at ${disk} has`)]);
      expect(await fixture.state()).toBe(before);
    }
    throw new Error("it never had room");
  }

  scenario("refuses an edit whole, and lets it be undone once it is full", async (fixture) => {
    await fixture.onOtherDisk("size=64k");
    await fixture.sh("echo old > f; xattrs cap f");
    const { free, before } = await leastRoom(fixture, ".", write("f", blocks(3)), "@");
    expect(free).toBe(3);
    await fill(fixture, ".", 0);
    const withoutFiller = (state) => state.replace(/\n'.\/filler.*/, "");
    expect((await fixture.rollback()).code).toBe(0);
    expect(withoutFiller(await fixture.state())).toBe(withoutFiller(before));
  });

  scenario("refuses an undo that needs more room, with the file whole", async (fixture) => {
    await fixture.onOtherDisk("size=64k");
    await fixture.sh(`head -c ${3 * BLOCK} /dev/urandom | tee f > g; xattrs cap f`);
    const before = await fixture.state();
    await fixture.apply([write("f"), remove("g")]);
    await fill(fixture, ".", 1);
    const left = await fixture.state();
    const { code, said } = await fixture.rollback();
    expect([code, said.match(/the disk at @ has/g)?.length]).toEqual([3, 2]);
    expect(await fixture.state()).toBe(left);
    await fixture.sh("rm filler");
    await expectRestored(fixture, before);
  });

  scenario("with no inodes says so, and lets a file and a link be put back", async (fixture) => {
    await fixture.onOtherDisk("nr_inodes=8");
    await fixture.sh("echo old > f; ln -s f link; : > other");
    const before = await fixture.state();
    await fixture.apply([write("f"), set("link", { state: "link", src: "@/other" })]);
    await fixture.sh("for n in 1 2 3 4 5 6 7 8; do touch filler$n 2>/dev/null || break; done");
    expect((await fixture.rollback()).code).toBe(0);
    expect((await fixture.apply([write("f")])).said).toMatch(
      /the disk at @ has \d+ KiB free, and no free inodes/,
    );
    await fixture.sh("rm filler*");
    expect(await fixture.state()).toBe(before);
  });

  scenario(
    "for backups refuses an edit or a removal whole, but no undo and no new owner",
    async (fixture) => {
      await fixture.sh(
        `mkdir -p /var/lib/runbook; mount -t tmpfs -o size=256k backups /var/lib/runbook; echo old > f; xattrs cap f`,
      );
      try {
        for (const task of [write("f"), remove("f"), set("f", { owner: "nobody" })]) {
          const { free, before } = await leastRoom(fixture, "/var/lib/runbook", task, "/var/lib/runbook");
          expect(free > 0).toBe(!task.file?.owner);
          await fill(fixture, "/var/lib/runbook", 0);
          await expectRestored(fixture, before);
        }
      } finally {
        await fixture.sh("umount /var/lib/runbook");
      }
    },
  );
});

scenario(
  "changes are undone where they were made, after a link among their folders has moved on",
  async (fixture) => {
    await fixture.sh(
      "for v in one two; do mkdir $v; echo old > $v/conf; echo old > $v/gone; done; ln -s one current",
    );
    const before = await fixture.state();
    const tasks = [write("current/conf"), write("current/new"), remove("current/gone")];
    expect((await fixture.apply([...tasks, set("current/a/b", { state: "directory" })])).code).toBe(0);
    await fixture.sh("ln -sfn two current");
    expect(await fixture.rollback()).toMatchObject({ code: 0, said: "" });
    await fixture.sh("ln -sfn one current");
    expect(await fixture.state()).toBe(before);
  },
);
