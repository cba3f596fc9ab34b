import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { hang } from "../../lab/hung-mount.ts";
import { flood, freshVar, LOGGER, withSyslog } from "../../lab/incidents/root-disk-full/logs.ts";
import { keys, type Lab, type LabHost, startLab, until } from "../../lab/lab.ts";
import { operatorAt } from "../operator.ts";

let lab: Lab;
let worker: LabHost;
beforeAll(async () => {
  lab = await startLab({
    hosts: [
      { name: "ncn-m001", node: true, rootSize: "32m" },
      withSyslog({ name: "ncn-w001", systemd: true, node: true }),
    ],
  });
  worker = lab.host("ncn-w001");
});
afterAll(() => lab?.stop());
beforeEach(() => freshVar(worker));

const { runbook, diagnose } = operatorAt(() => lab);
const APPLY = ["apply", "root-disk-full", "-e", "watch=0"];
const apply = async (flags: string[] = [], code = 0) =>
  (await runbook([...APPLY, "--yes", ...flags], code)).replace(/\s+/g, " ");

/** Runs a script in /var/log, where `text SIZE FILE` writes a log and `fill FILE` takes every free block. */
const given = (script: string) =>
  worker.sh(`cd /var/log
    text() { yes 'a line of a log' | head -c "$1" >"$2"; }
    fill() { cat /dev/zero >"$1" 2>/dev/null || :; [ "$(stat -f -c %a .)" = 0 ]; }
    ${script}`);
const files = async () =>
  Object.fromEntries(
    Object.entries(await worker.snapshot()).filter(([path]) => !/runbook|^\/run\//.test(path)),
  );
const changedSince = async (before: Record<string, string>) => {
  const now = await files();
  return Object.keys({ ...before, ...now })
    .filter((path) => before[path] !== now[path])
    .sort();
};
async function hold(path: string) {
  await worker.sh(
    `systemd-run -q --unit holder -p Type=exec -p PrivateTmp=yes -p StandardOutput=append:${path} sleep 600`,
  );
  onTestFinished(() => worker.sh("systemctl stop holder").then(() => {}));
}

test("a healthy site is left alone, also under --force", async () => {
  await given("text 9m messages.1");
  const before = await files();
  expect(await apply()).toContain("Nothing to fix");
  await apply(["--force"]);
  expect(await changedSince(before)).toEqual([]);
});

test("rsyslog's flood is diagnosed and freed, with no block left for receipts", async () => {
  await flood(worker);
  const log = await worker.sh("ls /var/log/messages-*");
  const before = await files();
  expect((await diagnose()).confirmed).toEqual(["root-disk-full"]);
  expect(await runbook([...APPLY, "--dry-run"])).toContain(`the rotated log ${log}`);
  expect(await changedSince(before)).toEqual([]);

  expect(await apply()).toContain(`/var is 100% full, of 32 MiB. Largest: ${log} (32 MiB).`);
  expect(await worker.sh("cat /run/log-tails.*/*messages-* | wc -c")).toBe("65536");
  await worker.sh(`${LOGGER} afterwards`);
  await until(async () => (await worker.read("/var/log/messages")).includes("afterwards"), "a new line");
  expect(await runbook(["rollback", "--yes"])).toContain("What cannot be undone stays done on ncn-w001");
});

test("on the full node itself, it says where to keep the journal, and then works", async () => {
  await given("text 12m messages.1; fill /var/filler");
  const here = (folder: string) =>
    lab.runbook([...APPLY, "--yes"], { on: worker, env: { RUNBOOK_STATE_DIR: folder } });
  const refused = await here("/var/tmp/state");
  expect([refused.code, refused.stderr]).toEqual([
    1,
    expect.stringContaining("RUNBOOK_STATE_DIR=/dev/shm/runbook"),
  ]);
  expect(await here("/dev/shm/runbook")).toMatchObject({ code: 0 });
});

test("it goes step by step, and stops when there is room", async () => {
  await given("text 3m gone.log; text 3m api.log.1; text 100k api.log.2; text 3m api.log; fill /var/filler");
  await hold("/var/log/gone.log");
  await given("rm gone.log");
  const before = await files();
  const said = await apply(["-e", "target=83"]);
  expect(said).toMatch(/gone\.log \(3 MiB, deleted but held open by sleep \(PID \d+\)\)/);
  expect(await changedSince(before)).toEqual(["/var/log/api.log.1"]);

  await given("fill /var/more");
  expect(await apply(["-e", "target=93 full_at=95 steps=rotated"], 1)).toContain("not enough");
  await apply(["-e", "target=93 full_at=95"]);
  expect(await worker.sh("stat -c %s /var/log/api.log")).toBe("0");
});

test("journald loses only archived files, and goes on", async () => {
  await given(`mkdir journal; printf '[Journal]\\nStorage=persistent\\nSystemMaxUse=24M\\nSystemKeepFree=0\\nSystemMaxFileSize=4M\\n' >/tmp/j
    install -D /tmp/j /run/systemd/journald.conf.d/disk.conf; systemctl restart systemd-journald; journalctl --flush
    for round in 1 2 3; do echo round $round | systemd-cat; journalctl --sync; journalctl --rotate; done; fill /var/filler`);
  onTestFinished(async () => {
    await worker.sh("rm -r /run/systemd/journald.conf.d; systemctl restart systemd-journald");
  });
  expect(await apply(["-e", "target=99 full_at=100"])).toContain("archived journal file");
  const rounds = await worker.sh(
    "echo round 4 | systemd-cat; journalctl --sync; journalctl -o cat | grep ^round",
  );
  expect(rounds).toMatch(/^(round 2\n)?round 3\nround 4$/);
});

test("with no inode left, the oldest rotated logs go", async () => {
  await given(`mount -o remount,nr_inodes=200 /var
    for n in $(seq 300); do touch -d "$n days ago" api.log.$n 2>/dev/null || break; done`);
  const [oldest] = (await worker.sh("ls -tr /var/log")).split("\n");
  expect(await apply()).toMatch(/\/var has used 100% of its 200 inodes\. Largest: \/var\/log \(/);
  const left = (await worker.sh("ls /var/log")).split("\n");
  expect([left.includes(oldest), left.includes("api.log.140")]).toEqual([false, true]);
});

test("whatever the names, links and mounts, only logs go, and too few is no success", async () => {
  await given(String.raw`mkdir -p /var/lib/etcd /root/logs audit bound 'hung share' "$(printf 'new\nline')"
    text 1m /var/lib/etcd/x.log.1; text 1m /root/logs/y.log.1; text 1m /var/lib/etcd/linked; text 1m audit/audit.log.1
    ln -s /root/logs out; ln -s /var/lib/etcd/x.log.1 link.log.1; ln /var/lib/etcd/linked hard.log.1
    mount --bind /var/lib/etcd bound; mkfifo pipe.log.1; head -c 1m /dev/zero | tee data.log >data.log.1
    for name in '-rf .log.1' '$(touch pwned);*.log.1' '{{ 1 + 1 }}.log.1' "$(printf 'new\nline/\033[2J\377\376.log.1')"; do
      text 8k "./$name"
    done
    fill /var/lib/etcd/db`);
  await given("mount -t tmpfs share 'hung share'");
  const list = () =>
    given(
      "find /var /root/logs -path '*/hung share' -prune -o -name runbook -prune -o ! -type d -printf '%s %p\\0'",
    );
  const before = (await list()).split("\0");
  onTestFinished(await hang(worker, "/var/log/hung share"));

  const said = await apply([], 1);
  expect(said).toMatch(/Freeing logs was not enough.* Largest: \/var\/lib\/etcd\/db \(/);
  expect(said).not.toMatch(/Done|given up|\p{Cc}/u);
  const after = (await list()).split("\0");
  const gone = before.filter((entry) => !after.includes(entry));
  expect(gone.map((entry) => entry.split(" ")[0])).toEqual(Array(4).fill("8192"));
  expect(after.filter((entry) => !before.includes(entry))).toEqual([]);
  await runbook(["resume", "--yes"], 1);
  await given("rm /var/lib/etcd/db");
  await runbook(["resume", "--yes"]);
});

test("a disk that hangs fails in time, with its name", async () => {
  await given("mkdir stuck; text 12m messages.1; fill /var/filler");
  onTestFinished(await hang(worker, "/var/log/stuck"));
  expect(await apply(["-e", "also=/var/log/stuck/below"], 1)).toContain(
    "/var/log/stuck/below gave no answer in 10s",
  );
});

test("a folder that becomes a link at the prompt is not followed", async () => {
  await given("mkdir app; text 12m app/a.log.1; fill /var/filler");
  const terminal = lab.runbookInTerminal(APPLY, { columns: 200, rows: 60 });
  await terminal.waitFor(/a\.log\.1.*removed[\s\S]*\?/);
  await given("mv app /var/lib/data; ln -s /var/lib/data app");
  terminal.type(`y${keys.enter}`);
  await terminal.waitFor("not enough");
  expect(terminal.text()).toContain("it has changed since it was listed");
  terminal.type(keys.ctrlC);
  await terminal.exited;
  await worker.sh("test -s /var/lib/data/a.log.1");
});

test("logs stay if another disk is the full one, or the target is no room", async () => {
  await given("text 9m messages.1; mkdir -p /srv/data /srv/image");
  await worker.mountSmallDisk("/srv/data", "1m");
  await worker.mountSmallDisk("/srv/image", "1m");
  await given(`head -c 1m /dev/zero | tee /srv/data/big >/srv/image/big
    mount -t overlay -o ro,lowerdir=/srv/image:/srv/data image /srv/image; df /srv/image | grep 100%`);
  const before = await files();
  expect(await apply(["-e", "also=/srv/image"])).toContain("Nothing to fix");
  expect(await apply(["-e", "also=/srv/data"], 1)).toMatch(/logs are not on this disk.*\/srv\/data\/big/);
  expect(await apply(["-e", "full_at=20"], 1)).toContain("add -e target=20");
  expect(await changedSince(before)).toEqual([]);
});

test("what fills an overlay root is named", async () => {
  await worker.sh("head -c 150m /dev/zero >/root/csm.tar");
  onTestFinished(() => worker.sh("rm /root/csm.tar").then(() => {}));
  const said = await runbook([...APPLY, "-e", "full_at=2 target=1", "-l", "ncn-w001", "--dry-run"], 1);
  expect(said.replace(/\s+/g, " ")).toMatch(/\/ is \d+% full.*\/root\/csm\.tar \(150 MiB\)/);
});

test("a disk that fills again is no success", async () => {
  await given("text 12m messages.1; fill /var/filler");
  const writer = worker.start(["sh", "-c", "while sleep 0.2; do head -c 40k /dev/zero >>/var/growing; done"]);
  onTestFinished(() => writer.kill("SIGKILL"));
  expect(await apply(["-e", "watch=3"], 1)).toContain("will soon be full");
});

test("a master whose / has no block left, for /tmp or the site's history, is freed from afar and from itself", async () => {
  const master = lab.host("ncn-m001");
  onTestFinished(() => master.sh("rm -f /root/filler /var/log/messages.1").then(() => {}));
  const fill = () =>
    master.sh(`rm -f /root/filler; yes 'a line of a log' | head -c 12m >/var/log/messages.1
      head -c 32m /dev/zero >/root/filler || :; [ "$(stat -f -c %a /)" = 0 ]`);
  const used = async () => Number(await master.sh("df --output=pcent / | tr -dc 0-9"));
  await fill();
  expect((await diagnose()).confirmed).toEqual(["root-disk-full"]);
  expect(await apply()).toMatch(
    /\/ is 100% full, of 32 MiB\. Largest: .*\/root\/filler .*more than the disk holds/,
  );
  expect(await used()).toBeLessThan(80);

  await fill();
  const env = { RUNBOOK_STATE_DIR: "/dev/shm/runbook" };
  const here = await lab.runbook([...APPLY, "--yes"], { on: master, env });
  expect(here.code, here.stdout + here.stderr).toBe(0);
  expect(await used()).toBeLessThan(80);
});

test("a disk that has room and takes no file is no success", async () => {
  await given(
    "text 12m messages.1; fill /var/filler; mkdir /var/locked; mount --bind -o ro /var/locked /var/locked",
  );
  expect(await apply(["-e", "also=/var/locked"], 1)).toMatch(/Write a file.*Read-only file system/);
  await given("umount /var/locked");
  await runbook(["resume", "--yes"]);
});

test("a full disk that turns read-only during the run is no success", async () => {
  await given("text 12m messages.1; fill /var/filler");
  const terminal = lab.runbookInTerminal(APPLY, { columns: 200, rows: 60 });
  await terminal.waitFor(/messages\.1.*removed[\s\S]*\?/);
  await worker.sh("systemctl stop rsyslog; mount --bind -o ro /var /var");
  terminal.type(`y${keys.enter}`);
  await terminal.waitFor(/Done|which is read-only/);
  expect(terminal.text()).toContain("/var, which is read-only, is");
  terminal.type(keys.ctrlC);
  expect(await terminal.exited).not.toBe(0);
});

test("a full disk that is read-only already is found, and is not called freed", async () => {
  await given("text 12m messages.1; fill /var/filler; systemctl stop rsyslog; mount --bind -o ro /var /var");
  expect((await diagnose()).confirmed).toEqual(["root-disk-full"]);
  expect(await apply([], 1)).toMatch(/\/var, which is read-only, is 100% full.*Nothing can be freed/);
});
