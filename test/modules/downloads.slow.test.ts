import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { ARCHIVERS, freshFolder, jsonLines, provision } from "../ansible/site.ts";
import { type Lab, type LabHost, startLab, until } from "../lab/lab.ts";

const AT = "http://127.0.0.1:8080";
const LARGE = 110 * 1024 * 1024;
const SLOW = { timeout: 300_000 };

let lab: Lab;
let host: LabHost;

beforeAll(async () => {
  lab = await startLab({ hosts: [{ name: "web1", systemd: true }], packages: ARCHIVERS, disks: "disk" });
  host = lab.host("web1");
  await provision(host);
  await host.sh("ln -sf bash /bin/sh");
});
afterAll(() => lab?.stop());
beforeEach(async () => {
  await host.sh(`umount /case/small 2>/dev/null || :; rm -rf /var/lib/runbook/*
    ${freshFolder("/srv/www")}; ${freshFolder("/case")}`);
  await lab.operator.sh(`rm -rf /root/runs; ${freshFolder("/play")}`);
});

const env = { RUNBOOK_STATE_DIR: "/root/runs" };

async function runbook(args: string[], exit = 0) {
  const { code, stdout, stderr } = await lab.runbook(args, { env });
  expect(code, stdout + stderr).toBe(exit);
  return stdout + stderr;
}

async function playbook(...tasks: object[]): Promise<string[]> {
  await lab.operator.write("/play/site.yaml", JSON.stringify([{ hosts: "all", tasks }]));
  return ["apply", "/play/site.yaml", "-i", "web1,"];
}

const apply = async (tasks: object[], exit = 0, ...flags: string[]) =>
  runbook([...(await playbook(...tasks)), "--yes", ...flags], exit);
const rollback = (exit = 0, ...flags: string[]) => runbook(["rollback", "--yes", ...flags], exit);

/** All that is in a folder. */
const contents = (folder = "/case") =>
  host.sh(
    `cd ${folder}; { find . -printf '%p %M %u:%g %n %l\\n'; find . -type f -exec sha256sum {} +; } | sort`,
  );

const isUnchanged = async (tasks: object[]) =>
  expect(
    jsonLines(await apply(tasks, 0, "--json", "--dry-run")).flatMap(({ planned = [] }) => planned),
  ).toEqual([]);

const unpack = (src: string, more = {}) => ({ unarchive: { src, dest: "/case", remote_src: true, ...more } });

/** Kills the runner once the host shows the sign. */
async function killAt(tasks: object[], sign: string) {
  const running = lab.startRunbook([...(await playbook(...tasks)), "--yes"], { env });
  await host.sh(`timeout 40 sh -c 'until ${sign}; do sleep 0.02; done' >/dev/null 2>&1`);
  running.kill("SIGKILL");
  expect((await running.done).code).toBe(137);
  await until(async () => (await host.run("flock -n /run/lock/runbook.lock true")).code === 0, "the lock");
}

describe("get_url", () => {
  const get = (name: string, more = {}) => ({
    get_url: { url: `${AT}/${name}`, dest: "/case/f", force: true, ...more },
  });

  test("replaces one large file with another, through a kill, and puts it back", SLOW, async () => {
    await host.sh(`head -c ${LARGE} /dev/urandom >/srv/www/big; head -c 20000000 /dev/urandom >/case/f`);
    const [before, sum] = [await contents(), (await host.sh("sha256sum </srv/www/big")).slice(0, 64)];
    expect(await apply([get("files/big")], 0, "--dry-run")).toMatch(/110 MiB\s+from/);
    const tasks = [
      { ...get("files/big", { checksum: `sha256:${sum}` }), register: "r" },
      {
        assert: {
          that: [
            `r.size == ${LARGE}`,
            `r.checksum_src == '${(await host.sh("sha1sum </srv/www/big")).slice(0, 40)}'`,
          ],
        },
      },
    ];
    expect(await apply([tasks[0]], 0, "--dry-run")).toMatch(/not\s+read\s+yet/);
    await killAt(tasks, "ls /case/.runbook-*");
    await runbook(["resume", "--yes"]);
    expect(await host.sh("cmp /srv/www/big /case/f; ls -A /case")).toBe("f");
    expect(Number(await lab.operator.sh("du -sk /root/runs | cut -f 1"))).toBeLessThan(200);
    await rollback();
    expect(await contents()).toBe(before);
  });

  test(
    "a large download that is cut, has another sum or finds no room leaves the old file",
    SLOW,
    async () => {
      await host.sh("head -c 3000000 /dev/urandom >/srv/www/big; mkdir /case/small; echo old >/case/f");
      await host.mountSmallDisk("/case/small", "1m");
      await host.sh("echo old >/case/small/f");
      const [before, sum] = [await contents(), (await host.sh("sha256sum </srv/www/big")).slice(0, 64)];
      const failures: [object, RegExp][] = [
        [get("cut/big"), /curl: \(18\)/],
        [get("cut/big", { checksum: `sha256:${sum}` }), /curl: \(18\)/],
        [get("files/big", { checksum: `sha256:${"0".repeat(64)}` }), /what\s+arrived\s+has/],
        [get("files/big", { checksum: `sha512:${"0".repeat(128)}` }), /did\s+not\s+match/],
        [get("files/big", { dest: "/case/small/f" }), /the\s+disk\s+at\s+\/case\/small/],
      ];
      for (const [task, said] of failures) {
        expect(await apply([task], 1)).toMatch(said);
        expect(await contents()).toBe(before);
      }
    },
  );

  test("what the server changes after the prompt is not written", SLOW, async () => {
    await host.sh("seq 300000 >/srv/www/big; echo old >/case/f");
    const terminal = lab.runbookInTerminal(await playbook(get("files/big")), { env });
    await terminal.waitFor("Go ahead?");
    await host.sh("echo more >>/srv/www/big");
    terminal.type("y\r");
    await terminal.waitFor("arrived");
    expect(await host.sh("cat /case/f; ls -A /case")).toBe("old\nf");
    terminal.hangUp();
    await terminal.exited;
  });

  test("credentials are in no output, journal or command line", SLOW, async () => {
    await host.sh(`seq 300000 >/srv/www/big
      printf '#!/bin/sh\\ncat /proc/[0-9]*/cmdline >>/tmp/seen 2>&1 </dev/null\\nexec /usr/bin/curl "$@"\\n' >/usr/local/bin/curl
      chmod +x /usr/local/bin/curl`);
    const secret = "{{ 'q7' ~ 'hush' }}";
    const url = `http://ann:${secret}1@127.0.0.1:8080/files/big?token=${secret}2`;
    const login = {
      url_username: "ann",
      url_password: `${secret}3`,
      headers: { Authorization: `Bearer ${secret}4` },
    };
    const shown = [
      await apply([{ ...get("", { url, ...login }), register: "r" }], 0, "-vv"),
      await apply([get("", { url: url.replace("files", "cut"), ...login })], 1, "-vv"),
      await apply([unpack(url)], 1, "-vv"),
    ];
    const seen = await host.sh("rm /usr/local/bin/curl; cat /tmp/seen");
    expect(seen).toContain("--config");
    expect(
      [shown, seen, await lab.operator.sh("find /root/runs -type f -exec cat {} +")].join(),
    ).not.toContain("q7hush");
  });
});

describe("unarchive", () => {
  const twoVersions = (count: number) => `for v in 1 2; do mkdir -p /srv/www/$v; cd /srv/www/$v
      for d in $(seq ${count / 50}); do mkdir -p app/$d; for f in $(seq 50); do echo $v $d $f >app/$d/$v-or-$((f * v)); echo $v >app/$d/$f; done; done
      tar -czf ../$v.tgz app; done`;

  test("sends a large archive from the runner, through a kill, in little memory", SLOW, async () => {
    await lab.operator.sh(`cd /play; head -c ${LARGE} /dev/urandom >big; tar -cf big.tar big`);
    const tasks = [{ unarchive: { src: "big.tar", dest: "/case" } }];
    await killAt(tasks, "test -s /case/.runbook-*/source");
    const peak = `import resource, subprocess, sys
code = subprocess.call(["runbook", "resume", "--yes"], stdout=sys.stderr)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)`;
    const resumed = await lab.operator.start(["python3", "-c", peak], { env, input: "" }).done;
    expect(resumed.code, resumed.stderr).toBe(0);
    // Node itself takes about 100 MiB, so holding the archive would pass this.
    expect(Number(resumed.stdout) * 1024).toBeLessThan(LARGE * 1.75);
    expect(await host.sh("ls -A /case; sha256sum </case/big")).toBe(
      `big\n${await lab.operator.sh("sha256sum </play/big")}`,
    );
    await isUnchanged(tasks);
    await rollback();
    expect(await host.sh("ls -A /case")).toBe("");
  });

  test("takes thousands of entries to another version and back", SLOW, async () => {
    await host.sh(`${twoVersions(2000)}; tar -xf /srv/www/1.tgz -C /case`);
    const before = await contents();
    expect(await apply([unpack("/srv/www/2.tgz")])).toMatch(/2000 added, 2000 replaced/);
    await host.sh("tar -df /srv/www/2.tgz -C /case");
    await isUnchanged([unpack("/srv/www/2.tgz")]);
    await rollback();
    expect(await contents()).toBe(before);
  });

  test.each([
    ["while it unpacks", "ls -d /case/.runbook-*/tree/app", "resume"],
    ["while it backs up", "ls -d /var/lib/runbook/*/1.old", "rollback"],
    ["while it renames", "grep -q in-place /var/lib/runbook/*/1", "resume"],
  ])("a kill %s leaves nothing behind", SLOW, async (_, sign, next) => {
    await host.sh(`${twoVersions(400)}; tar -xf /srv/www/1.tgz -C /case`);
    const before = await contents();
    await killAt([unpack("/srv/www/2.tgz")], sign);
    if (next === "resume") {
      await runbook(["resume", "--yes"]);
      expect(await host.sh("tar -df /srv/www/2.tgz -C /case; ls -A /case")).toBe("app");
    }
    await rollback();
    expect(await contents()).toBe(before);
  });

  test("a resume reads the tree, though the receipt says that it was renamed", SLOW, async () => {
    await host.sh(`${twoVersions(50)}
      printf '#!/bin/sh\\ncase "$*" in *-fZ*) rm "$0"; : >/case/sign; exec sleep 2 ;; esac\\nexec /bin/mv "$@"\\n' >/usr/local/bin/mv
      chmod +x /usr/local/bin/mv`);
    await killAt([unpack("/srv/www/2.tgz")], "rm /case/sign");
    expect(await runbook(["resume", "--yes"], 1)).toContain("does not have all that was unpacked");
    await runbook(["resume", "--yes"]);
    await host.sh("tar -df /srv/www/2.tgz -C /case");
  });

  test("a host that restarts between two renames is mended, and goes on", SLOW, async () => {
    await host.sh(`${twoVersions(200)}; tar -xf /srv/www/1.tgz -C /case
      printf '#!/bin/sh\\ncase "$*" in *app/3*) rm "$0"; : >/case/../halfway; exec sleep 100 ;; esac\\nexec /bin/mv "$@"\\n' >/usr/local/bin/mv
      chmod +x /usr/local/bin/mv`);
    const before = await contents();
    const running = lab.startRunbook([...(await playbook(unpack("/srv/www/2.tgz"))), "--yes"], { env });
    await until(async () => (await host.run("rm /halfway")).code === 0, "the renames", { timeout: 60_000 });
    running.kill("SIGKILL");
    await host.reboot();
    await host.sh("setsid -f python3 -B /opt/web.py >/dev/null 2>&1");
    await runbook(["resume", "--yes"]);
    expect(await host.sh("tar -df /srv/www/2.tgz -C /case; ls -A /case")).toBe("app");
    await rollback();
    expect(await contents()).toBe(before);
  });

  test("a damaged archive, or one that would leave dest, changes nothing", SLOW, async () => {
    await host.sh(`mkdir -p /case/dest /case/outside /srv/www/top; ln -s ../outside /case/dest/top; cd /srv/www
      seq 50000 >top/a; seq 9 >top/b; tar -czf linked.tgz top/a; tar -cf whole.tar -C top b a
      head -c 1024 whole.tar >between.tar; tar -cJf - -C top . | head -c 2000 >cut.txz; echo '<html>' >page.tgz; : >empty.tar
      cp whole.tar sum.tar; gzip sum.tar; printf XXXX | dd of=sum.tar.gz bs=1 seek=$(($(stat -c %s sum.tar.gz) - 8)) conv=notrunc 2>/dev/null
      zip -qj0 sum.zip top/a; printf X | dd of=sum.zip bs=1 seek=5000 conv=notrunc 2>/dev/null; zip -qjP word locked.zip top/b
      tar -cPf up.tar --transform 's,^top,../outside,' top/b; (cd top; zip -q ../up.zip ../page.tgz)
      ln -s /case/outside door; tar -cf through.tar door; tar -rf through.tar --transform 's,^top,door,' top/b
      mkfifo pipe; tar -cf pipe.tar pipe`);
    const refusals = {
      "linked.tgz": "nothing is unpacked through a link",
      "between.tar": "cut short",
      "cut.txz": "Unexpected",
      "page.tgz": "does not look like a tar archive",
      "empty.tar": "it is empty",
      "sum.tar.gz": "crc error",
      "sum.zip": "bad CRC",
      "locked.zip": "locked.zip",
      "up.tar": "'..'",
      "up.zip": "leads out of dest",
      "through.tar": "through door",
      "pipe.tar": "no file, folder or link",
    };
    const before = await contents();
    const tasks = Object.keys(refusals).map((name) => ({
      ...unpack(`/srv/www/${name}`, { dest: "/case/dest" }),
      ignore_errors: true,
    }));
    const events = jsonLines(await apply(tasks, 0, "--json")).filter(({ type }) => type === "task-finished");
    expect(events.map(({ status, message }) => [status, message])).toEqual(
      Object.values(refusals).map((said) => ["failed", expect.stringContaining(said)]),
    );
    expect(await contents()).toBe(before);
  });

  test("a disk that is too small leaves the old files, also one below dest", SLOW, async () => {
    await host.sh(
      "mkdir -p /case/small /srv/www/small; cd /srv/www; echo new | tee a >small/a; seq 400000 >small/b; tar -cf a.tar a small/a small/b",
    );
    await lab.operator.sh("cd /play; seq 400000 >b; tar -cf b.tar b");
    await host.mountSmallDisk("/case/small", "1m");
    await host.sh("echo old | tee /case/a /case/small/a >/case/small/b");
    const before = await contents();
    const small = { dest: "/case/small" };
    for (const task of [
      unpack("/srv/www/a.tar", small),
      unpack("/srv/www/a.tar"),
      { unarchive: { src: "b.tar", ...small } },
    ]) {
      expect(await apply([task], 1, "--on-failure", "keep")).toMatch(
        /No\s+space\s+left|has\s+0\s+KiB\s+free/,
      );
      expect(await contents()).toBe(before);
    }
  });

  test("a rollback leaves what others have done since, unless forced, and then saves it", SLOW, async () => {
    await host.sh(
      `mkdir -p /srv/www/new; cd /srv/www; echo 1 | tee f >new/g; tar -cf a.tar f new; echo old >/case/f`,
    );
    const before = await contents();
    await apply([unpack("/srv/www/a.tar")]);
    await host.sh("echo edited >/case/f; echo theirs >/case/new/h");
    const edited = await contents();
    expect(await rollback(3)).toMatch(/\/case\/f\s+has\s+other\s+content;\s+\/case\/new\/h\s+is\s+new/);
    expect(await contents()).toBe(edited);
    await rollback(0, "--force");
    expect(await contents()).toBe(before);
    expect(await host.sh("cd /var/lib/runbook/*/1.undo1.old; cat f new/h")).toBe("edited\ntheirs");
  });

  test("files on another disk than the backups come back with the hard links among them", SLOW, async () => {
    await host.sh("mkdir -p /case/small /srv/www/d; cd /srv/www; echo new | tee a >d/b; tar -cf a.tar a d/b");
    await host.mountSmallDisk("/case/small", "1m");
    await host.sh("cd /case/small; mkdir d; echo old >a; ln a d/b");
    const [before, tasks] = [await contents(), [unpack("/srv/www/a.tar", { dest: "/case/small" })]];
    expect(await apply(tasks)).not.toContain("cannot bring back");
    await rollback();
    expect(await contents()).toBe(before);

    await host.sh("ln /case/small/a /case/small/third");
    expect(await apply(tasks)).toMatch(/cannot\s+bring\s+back\s+the\s+hard\s+links/);
    expect(await rollback(3)).toMatch(/had\s+3\s+hard\s+links/);
    expect(await host.sh("cat /case/small/a")).toBe("old");
  });

  test("a run is not rolled back ahead of a later one that would bring its files back", SLOW, async () => {
    await host.sh("cd /srv/www; echo 1 >f; tar -cf a.tar f");
    const [{ run }] = jsonLines(await apply([unpack("/srv/www/a.tar")], 0, "--json"));
    await apply([{ file: { path: "/case/f", state: "absent" } }]);
    expect(await rollback(3, run)).toMatch(/roll\s+it\s+back\s+first/);
    await rollback();
    await rollback(0, run);
    expect(await host.sh("ls -A /case")).toBe("");
  });

  test("a dry run of a rollback gets past a folder that the run has removed", SLOW, async () => {
    await host.sh("cd /srv/www; mkdir d /case/work; echo 1 >d/f; tar -cf a.tar d");
    await apply([
      unpack("/srv/www/a.tar", { dest: "/case/work" }),
      { file: { path: "/case/work", state: "absent" } },
    ]);
    await rollback(0, "--dry-run");
    await rollback();
    expect(await host.sh("cd /case; find .")).toBe(".\n./work");
  });

  test("a dry run sees what is unpacked, and says what only a download could tell", SLOW, async () => {
    await host.sh("mkdir -p /srv/www/top; cd /srv/www; echo 1 >top/f; tar -czf a.tgz top");
    const before = await contents();
    const shown = await apply(
      [
        unpack("/srv/www/a.tgz"),
        { file: { path: "/case/top/f", mode: "0600" } },
        { lineinfile: { path: "/case/top/f", line: "2" } },
        { get_url: { url: `${AT}/files/a.tgz`, dest: "/case" } },
        unpack("/case/a.tgz"),
        unpack(`${AT}/files/a.tgz`),
      ],
      0,
      "--dry-run",
    );
    for (const text of [
      "+ top/f",
      "0644 → 0600",
      "new content of /case/top/f",
      "new content of /case/a.tgz",
      "the download of",
    ])
      expect(shown).toContain(text);
    expect(await contents()).toBe(before);
  });

  test("a user other than root unpacks and removes folders that cannot be written to", SLOW, async () => {
    await host.sh(
      "mkdir -p /srv/www/top/sub; cd /srv/www; echo 1 >top/sub/f; chmod -R a-w top; tar -cf a.tar top; chown alice /case",
    );
    await apply([{ ...unpack("/srv/www/a.tar"), become: true, become_user: "alice" }]);
    expect(await host.sh("ls -A /case; stat -c '%a %U' /case/top /case/top/sub")).toBe(
      "top\n555 alice\n555 alice",
    );
    await rollback();
    expect(await host.sh("ls -A /case")).toBe("");
  });
});
