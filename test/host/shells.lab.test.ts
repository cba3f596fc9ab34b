import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sh, shellCode } from "../../src/base/shell.ts";
import { commandKind } from "../../src/changes/command/kind.ts";
import { OverlaidHost, Overlay } from "../../src/changes/overlay.ts";
import { pathKind } from "../../src/changes/path/kind.ts";
import { Host } from "../../src/host/host.ts";
import { lookAtLock } from "../../src/host/lock.ts";
import { runOnce } from "../../src/host/receipt.ts";
import { HostUser } from "../../src/host/user.ts";
import { shellOverProcess } from "../../src/transport/process.ts";
import { startLab } from "../lab/lab.ts";
import { until } from "../lab/machine/process.ts";
import { useShell } from "../runs/recovery/site.ts";

const SHELLS = ["dash", "bash", "busybox"];
const MiB = 1024 * 1024;
let lab;
beforeAll(async () => {
  lab = await startLab({ hosts: SHELLS });
  for (const shell of SHELLS) await useShell(lab.host(shell), shell);
});
afterAll(() => lab?.stop());

describe.concurrent.each(SHELLS)("under %s", (name) => {
  let machine;
  let host;
  let ids = 0;
  const connect = (user?) =>
    new Host(
      { name },
      {
        connect: async () => ({
          shell: async () => shellOverProcess(machine.spawn(["/bin/sh"], { user })),
          close() {},
        }),
      },
    );
  const user = (seconds = 60, on = host) => new HostUser(on, { seconds });
  const receipt = async () => ({ run: "r1", id: ++ids, boot: await user().use(async ({ boot }) => boot) });
  const it = test.sequential;
  /** A command, run as a read and as a change. */
  const WAYS = {
    read: (text, seconds?) =>
      user(seconds)
        .run(shellCode(text))
        .catch((error) => ({ ...error.output, late: /time limit/.test(error.message) })),
    change: async (text, seconds?) => {
      const { output, late } = await runOnce(user(seconds), await receipt(), { text });
      return { ...output, late };
    },
  };

  it("a run that lost its lock takes it again, unless another run has had the host meanwhile", async () => {
    const isFree = async () => (await machine.run("flock -n /run/lock/runbook.lock true")).code === 0;
    const [ours, theirs] = [connect(), connect()];
    const loseLock = async () => {
      await ours.use(undefined, async ({ shell }) => shell.close());
      await until(isFree, "the lock to go");
    };
    await host.close();
    await until(isFree, "the lock to go");
    await ours.lock({ run: "r2", holder: "ours" });
    await loseLock();
    await ours.lock({ run: "r2", holder: "ours" });
    await loseLock();
    await theirs.lock({ run: "r3", holder: "theirs" });
    await theirs.close();
    await expect(user(60, ours).run(sh`true`)).rejects.toThrow(
      "held by run r3 while this run had lost its lock",
    );
    await ours.close();
    host = connect();
    await host.lock({ run: "r1", holder: "the test" });
  });

  describe.sequential("a plain program", () => {
    const hasEnded = async () => (await machine.run("pgrep -fx 'cat /srv/silent'")).code === 1;
    beforeAll(() => machine.sh("mkfifo /srv/silent"));

    it("is ended at its limit", async () => {
      expect([(await WAYS.read("cat /srv/silent", 1)).late, await hasEnded()]).toEqual([true, true]);
    });

    it("is ended by an abort", async () => {
      const reading = WAYS.read("cat /srv/silent");
      await until(async () => !(await hasEnded()), "cat to start");
      await host.abort();
      expect((await reading).code).toBe(143);
    });

    it("gets a process group if PATH leads to a script of its name", async () => {
      await machine.sh(
        `printf '#!/bin/sh\\ncut -d" " -f1,5 /proc/$$/stat' >/usr/local/bin/who; chmod +x /usr/local/bin/who`,
      );
      expect(`${(await WAYS.read("who")).stdout}`).toMatch(/^(\d+) \1\n$/);
    });
  });

  async function edit(path, after, { on = host, between = "", ...more } = {}) {
    const as = user(60, on);
    const planned = {
      kind: "path",
      before: await as.path(path, { content: after.content !== undefined, follow: true }),
      after,
      ...more,
    };
    const [proposal, made] = [
      await pathKind.describe(planned, { user: as, showsDiff: true }),
      await receipt(),
    ];
    const { change } = proposal;
    await machine.sh(between);
    const drift = () => pathKind.compare(new OverlaidHost(as, new Overlay()), change, {});
    const undo = async () => pathKind.undo(as, { ...made, undo: 1 }, change, await drift());
    return { ...(await pathKind.apply(as, made, proposal)), undo };
  }
  const write = (path, text, more?) =>
    edit(path, { type: "file", content: Buffer.from(text, "latin1") }, more);

  beforeAll(async () => {
    machine = lab.host(name);
    host = connect();
    await host.lock({ run: "r1", holder: "the test" });
  });
  afterAll(() => host.close());

  describe.sequential.each(Object.keys(WAYS))("a %s", (way) => {
    const run = WAYS[way];

    it("keeps its streams apart and every byte of them, with its exit code", async () => {
      const { stdout, stderr, code } = await run(
        "printf 'caf\\351\\0\\n\\n'; echo oh > /dev/stderr; exit 255",
      );
      expect([stdout.toString("latin1"), `${stderr}`, code]).toEqual(["caf\xe9\0\n\n", "oh\n", 255]);
    });

    it("has no input, and eats no later request", async () => {
      const [first, second] = await Promise.all([run("cat"), run("echo next")]);
      expect([`${first.stdout}`, `${second.stdout}`]).toEqual(["", "next\n"]);
    });

    it("is in no command line or environment of ours", async () => {
      const { stdout } = await run(
        'pkill -f "sleep 4001"; cat /proc/[0-9]*/environ 2>/dev/null | grep -ac "sleep 400[1]"; echo done',
      );
      expect(`${stdout}`).toBe("0\ndone\n");
    });

    it("is not held by a child in the background, which lives on, without the lock or a later reply", async () => {
      const { stdout } = await run("(sleep 0.2; echo late) & sleep 300 & echo $!");
      const pid = Number.parseInt(`${stdout}`, 10);
      expect(`${(await run("sleep 0.4; echo mine")).stdout}`).toBe("mine\n");
      expect(await machine.sh(`ls -l /proc/${pid}/fd; kill ${pid}`)).not.toContain("runbook.lock");
    });

    it("is ended with its whole group at the time limit, even if it ignores TERM", async () => {
      expect((await run("(trap '' TERM; exec sleep 301) & sleep 301", 1)).late).toBe(true);
      expect((await machine.run("pgrep -f 'sleep 30[1]'")).stdout).toBe("");
    });

    it("is not late for exiting with timeout's own code", async () => {
      const { code, late } = await run("exit 124");
      expect([code, Boolean(late)]).toEqual([124, false]);
    });

    it("may have a time limit of any length", async () => {
      const { stdout, late } = await run("echo ran", 1e17);
      expect([`${stdout}`, Boolean(late)]).toEqual(["ran\n", false]);
    });

    it("keeps 4 MiB of its output, and drains the rest", async () => {
      const { stdout, stderr, cut } = await run("yes | head -c 6000000; echo end >&2");
      expect([stdout.length, cut, `${stderr}`]).toEqual([4 * MiB, ["stdout"], "end\n"]);
    });

    it("may be longer than a command line", async () => {
      expect(`${(await run(`x=${"a".repeat(140_000)}; echo \${#x}`)).stdout}`).toBe("140000\n");
    });
  });

  it("a lone program runs without a shell, in its own group, and is ended at its time limit", async () => {
    const lone = (...words) => user().run({ script: sh`echo missing`, words });
    const [pid, , , , group] = `${(await lone("sed", "", "/proc/self/stat")).stdout}`.split(" ");
    expect(group).toBe(pid);
    expect((await lone("pgrep", "-f", "a pattern 4002")).code).toBe(1);
    expect(`${(await lone("no-such-program")).stdout}`).toBe("missing\n");
    expect(`${(await lone("ls", "-l", "/proc/self/fd/")).stdout}`).not.toContain("runbook.lock");

    const stubborn = `exec setsid sh -c "trap '' TERM; sleep 303"`;
    const { status } = await user().use(({ shell }) =>
      shell.request(sh`rb_exec 1 ${stubborn}`, { seconds: 30 }),
    );
    expect([status, (await machine.run("pgrep -f 'sleep 30[3]'")).stdout]).toEqual(["late", ""]);
  });

  it("a change runs once however often it is sent, and never after it was settled as not begun", async () => {
    const [sent, cancelled] = [await receipt(), await receipt()];
    const script = { text: "echo ran >> /tmp/once; echo said" };
    expect((await commandKind.settle(user(), cancelled)).outcome).toBe("not-done");
    expect((await runOnce(user(), cancelled, script)).outcome).toBe("not-done");
    for (const _ of [1, 2]) expect(`${(await runOnce(user(), sent, script)).output.stdout}`).toBe("said\n");
    expect(await machine.read("/tmp/once")).toBe("ran\n");
  });

  it("after a restart, a missing receipt proves nothing", async () => {
    const earlier = { ...(await receipt()), boot: "another" };
    expect((await runOnce(user(), earlier, { text: "touch /tmp/never" })).outcome).toBe("in-doubt");
    expect((await machine.run("ls /tmp/never")).code).not.toBe(0);
  });

  it("another run is told who holds the host, and the same run joins", async () => {
    const [other, same] = [connect(), connect()];
    await expect(other.lock({ run: "r2", holder: "somebody" })).rejects.toThrow("held by the test");
    await same.lock({ run: "r1", holder: "the test" });
    await Promise.all([other.close(), same.close()]);
  });

  it("an edit through a link keeps the link, mode and owner, and is undone byte for byte", async () => {
    const path = "/srv/it's \\a $file\n-";
    await machine.sh(
      sh`mkdir -p /srv; printf 'caf\\351\\0' > ${path}; chown nobody ${path}; chmod 4640 ${path}; ln -s ${path} /srv/link`
        .text,
    );
    const state = () =>
      machine.sh(
        "/usr/bin/stat -L -c '%a %U' /srv/link; /usr/bin/stat -c %F /srv/link; od -c /srv/link; ls -A /srv",
      );
    const before = await state();
    const { outcome, undo } = await write("/srv/link", "th\xe9\0");
    expect(outcome).toBe("done");
    expect(await state()).toBe(before.replace("c   a   f 351  \\0\n0000005", "t   h 351  \\0\n0000004"));
    expect(
      await machine.sh("find /var/lib/runbook -name '*.old' -perm /077; stat -c %a /var/lib/runbook/r1"),
    ).toBe("700");
    expect((await undo()).outcome).toBe("done");
    expect(await state()).toBe(before);
  });

  it("an edit and its undo keep extended attributes", async () => {
    await machine.sh(
      `echo old > /srv/tagged; python3 -c 'import os; os.setxattr("/srv/tagged", "user.tag", b"kept")'`,
    );
    const tag = () =>
      machine.sh(`python3 -c 'import os; print(os.getxattr("/srv/tagged", "user.tag").decode())'`);
    const { undo } = await write("/srv/tagged", "new\n");
    expect(await tag()).toBe("kept");
    await undo();
    expect(await tag()).toBe("kept");
  });

  it("a bind-mounted file is written in place", async () => {
    await machine.sh("echo the old text > /srv/real; : > /srv/bound; mount --bind /srv/real /srv/bound");
    const { undo } = await write("/srv/bound", "new\n");
    expect(await machine.read("/srv/real")).toBe("new\n");
    await undo();
    expect(await machine.read("/srv/real")).toBe("the old text\n");
  });

  it.each(["echo theirs > /srv/raced", "chmod 600 /srv/raced", "rm /srv/raced"])(
    "an edit is not made after `%s`",
    async (between) => {
      await machine.sh("rm -f /srv/raced; echo old > /srv/raced");
      const { outcome, message } = await write("/srv/raced", "ours\n", { between });
      expect([outcome, message]).toEqual(["not-done", undefined]);
      expect((await machine.run("cat /srv/raced; ls -A /srv")).stdout).not.toMatch(/ours|runbook/);
    },
  );

  it("content that fails validation never takes the file's place", async () => {
    await machine.sh("echo good > /srv/checked");
    const { message } = await write("/srv/checked", "bad\n", {
      validate: sh`grep -q good "$1" || { cat "$1"; exit 1; }`,
    });
    expect(message).toMatch(/failed validation.*bad/);
    expect(await machine.read("/srv/checked")).toBe("good\n");
  });

  it("a user edits another's file that the group may write, and the owner stays", async () => {
    await machine.sh(
      "useradd -m -G users ann; mkdir -m 777 /srv/open; echo old > /srv/open/f; chown root:users /srv/open/f; chmod 664 /srv/open/f",
    );
    const ann = connect("ann");
    await ann.lock({ run: "r1", holder: "the test" });
    expect((await write("/srv/open/f", "new\n", { on: ann })).outcome).toBe("done");
    expect(await machine.sh("stat -c '%U:%G %a' /srv/open/f; cat /srv/open/f")).toBe("root:users 664\nnew");
    await expect(user(60, ann).path("/root/.ssh/none")).rejects.toThrow("Permission denied");
    await ann.close();
  });

  it("a tree on another disk is removed into the backup, and put back", async () => {
    await machine.mountSmallDisk("/small", "64k");
    await machine.sh("mkdir -p /small/tree/a; echo x > /small/tree/a/f; chown nobody /small/tree/a");
    const { undo } = await edit("/small/tree", { type: "absent" });
    expect(await machine.sh("ls -A /small")).toBe("");
    await undo();
    expect(await machine.sh("stat -c %U /small/tree/a; cat /small/tree/a/f; ls -A /small")).toBe(
      "nobody\nx\ntree",
    );
  });

  it("a full or read-only disk leaves the old file whole, and is named", async () => {
    await machine.sh("echo old > /small/f");
    expect((await write("/small/f", "x".repeat(100_000))).message).toMatch(
      /the disk at \/small has \d+ KiB free/,
    );
    await machine.sh("mount -o remount,ro /small");
    expect((await write("/small/f", "new")).message).toMatch("the disk at /small is read-only");
    expect(await machine.sh("cat /small/f; ls -A /small")).toBe("old\nf\ntree");
  });

  it("with no room for backups, commands still run and an edit is refused", async () => {
    await machine.mountSmallDisk("/var/lib/runbook", "16k");
    await machine.run("cat /dev/zero > /var/lib/runbook/filler");
    expect(`${(await WAYS.change("echo ran")).stdout}`).toBe("ran\n");
    expect((await write("/srv/checked", "new\n")).message).toMatch(
      "the disk at /var/lib/runbook has 0 KiB free",
    );
    expect(await machine.read("/srv/checked")).toBe("good\n");
  });

  it("a file past the limit is refused without being read", async () => {
    await machine.sh("truncate -s 50G /srv/huge");
    await expect(user().path("/srv/huge", { content: true })).rejects.toThrow("16 MiB");
  });

  it("a look at the lock believes only the flock, and starts no process once a run has let go", async () => {
    const [looker, next] = [connect(), connect()];
    const look = async () => (await looker.use(undefined, lookAtLock))?.message;
    await host.close();
    await machine.sh("flock /run/lock/runbook.lock true");
    await next.lock({ run: "r3", holder: "ann" });
    next.renewClaim({ run: "r3", holder: "ann, at a prompt" });
    await user(60, next).run(sh`true`);
    expect(await look()).toBe("held by ann, at a prompt");

    await next.close();
    const trapped = sh`flock() { echo forked; }; rb_look_at_lock; unset -f flock`;
    const reply = await looker.use(undefined, ({ shell }) => shell.request(trapped, { seconds: 10 }));
    expect([reply.status, `${reply.stdout}`]).toEqual(["ended", ""]);

    // The first release leaves its words behind, as a run that is killed does.
    await machine.sh("printf 'root on m1, with runbook apply' >/run/lock/runbook.lock.r0");
    expect(await look()).toBeUndefined();
    const old = machine.start([
      "sh",
      "-c",
      "exec 9</run/lock/runbook.lock; flock -s 9; echo up; exec sleep 60",
    ]);
    await old.waitFor("up");
    expect(await look()).toBe("held by root on m1, with runbook apply");
    await expect(looker.lock({ run: "r4", holder: "bob" })).rejects.toThrow("held by root on m1, with");
    old.kill("SIGKILL");
    await looker.close();
  });
});
