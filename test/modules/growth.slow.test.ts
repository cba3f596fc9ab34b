import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { type Lab, type LabHost, startLab, until } from "../lab/lab.ts";
import { runTask } from "./one-task.ts";

// Sizes at which a listing passes the limit on a command's output, or the kernel's on its arguments.

let lab: Lab;
let host: LabHost;
beforeAll(async () => {
  lab = await startLab({ hosts: ["node"] });
  host = lab.host("node");
});
afterAll(() => lab?.stop());

test.each([100_000, 1_000_000])("find sifts %d files by age, size and expression", async (count) => {
  await host.sh(`mkdir -p /mnt/many; mount -t tmpfs -o nr_inodes=0 none /mnt/many; cd /mnt/many
    seq -f file-%g.log ${count} | xargs touch; echo text >file-7.log; touch -d '-2 days' file-9.log`);
  onTestFinished(() => host.sh("umount /mnt/many").then(() => {}));
  const paths = async (options) => {
    const { result } = await runTask(lab, host, { find: { paths: "/mnt/many", ...options } });
    return [result.examined, ...result.files.map(({ path }) => path)];
  };
  expect(await paths({ age: "1d" })).toEqual([count, "/mnt/many/file-9.log"]);
  expect(await paths({ size: 1 })).toEqual([count, "/mnt/many/file-7.log"]);
  // An expression is tried here, on every name, which for a million takes minutes.
  if (count > 100_000) return;
  expect(await paths({ patterns: "file-8[.]", use_regex: true })).toEqual([count, "/mnt/many/file-8.log"]);
});

test.each([10_000, 100_000])("processes and kill work on a stand-in /proc of %d processes", async (count) => {
  // The kernel has too few PIDs for real ones. These are past its limit, and links lead to the real processes.
  await host.sh(`mkdir -p /mnt/real /mnt/proc; mount -t proc proc /mnt/real; mount -t tmpfs -o nr_inodes=0 none /mnt/proc
    cd /mnt/proc; seq -f /mnt/real/%.0f "$(cat /proc/sys/kernel/pid_max)" | head -n 32768 | xargs ln -s -t .
    ln -s /mnt/real/[a-z]* .; seq 5000001 ${5_000_000 + count} >/tmp/pids; xargs mkdir </tmp/pids
    awk '{
      file = $1 "/stat"; print $1 " (crowd) S 1 1 1 0 -1 4194304 100 0 0 0 0 0 0 0 20 0 1 0 5 2654208 200 18446744073709551615" \\
        " 94000000000000 94000000019000 140720000000000 0 0 0 0 0 0 1 0 0 17 1 0 0 0 0 0 94000000030000 94000000031000" \\
        " 94000001000000 140720000001000 140720000001020 140720000001020 140720000002000 0" >file; close(file)
      file = $1 "/cmdline"; printf "crowd" >file; close(file)
    }' /tmp/pids
    cp /bin/sleep /usr/local/bin/stray; setsid -f stray 600 >/dev/null 2>&1; mount --bind /mnt/proc /proc`);
  onTestFinished(() => host.sh("umount -l /proc /mnt/proc /mnt/real").then(() => {}));

  expect((await runTask(lab, host, { processes: { program: "crowd" } })).result.count).toBe(count);
  expect((await runTask(lab, host, { kill: { program: "stray" } })).result.signalled).toHaveLength(1);
});

test.each([1000, 10_000])("a loop of %d items that are made from a secret shows none", async (count) => {
  const loop = `{{ range(${count}) | map('string') | map('regex_replace', '^', token) | map('hash', 'sha1') | list }}`;
  const tasks = [{ debug: { msg: "{{ item }}" }, loop }];
  const playbook = { inputs: { token: { secret: true } }, plays: [{ hosts: "all", tasks }] };
  await lab.operator.write("/root/loop.yml", stringify(playbook));
  const argv = ["runbook", "apply", "/root/loop.yml", "-i", "node,", "--yes", "-e", "token=hunter2hunter2"];
  const { code, stdout } = await lab.operator.start(argv, { input: "" }).done;
  expect([code, stdout.includes("‹hidden›"), /[\da-f]{40}/.test(stdout)]).toEqual([0, true, false]);
});

test("a keeper lists its runs, though their names fit no command line", async () => {
  const history = "/var/lib/runbook/history";
  await host.sh(`umask 077; mkdir -p ${history}; mount -t tmpfs -o mode=700 none ${history}; cd ${history}
    seq -f 20200101-000000-%05.0f 10000 >/tmp/runs; xargs mkdir </tmp/runs
    awk '{ file = $1 "/head"; print $1, "000000000100 00000000 2020-01-01T00:00:00.000Z 0 0000000000000000" >file; close(file) }' /tmp/runs
    prlimit --stack=1000000: --pid "$(cat /run/sshd.pid)"`);
  onTestFinished(() =>
    host.sh(`umount -l ${history}; prlimit --stack=8388608: --pid "$(cat /run/sshd.pid)"`).then(() => {}),
  );
  await lab.operator.write("/root/site.ini", "[masters]\nnode\n");
  const argv = ["runbook", "show", "20200101-000000-09999", "-i", "/root/site.ini"];
  const { stderr } = await lab.operator.start(argv, { input: "", env: { RUNBOOK_KEEPER_TIMEOUT: "60s" } })
    .done;
  // Only its head is there.
  expect(stderr).toContain("node's copy of run 20200101-000000-09999 is not used");
});

test("processes counts 16,000, and kill finds one among them, though their names fit no command line", async () => {
  await host.sh(`mkfifo /tmp/never; : >/tmp/born; cp /bin/dash /usr/local/bin/crowd; cp /bin/sleep /usr/local/bin/stray
    setsid -f stray 600 >/dev/null 2>&1
    # A shell forks more slowly with each job that it has.
    for family in $(seq 160); do
      setsid -f crowd -c 'exec 3<>/tmp/never; for n in $(seq 99); do read _ <&3 & done; echo >>/tmp/born; wait' >/dev/null 2>&1
    done
    # The limit on arguments is a quarter of the stack's.
    prlimit --stack=1000000 --pid "$(cat /run/sshd.pid)"`);
  await until(async () => (await host.read("/tmp/born")).length === 160, "the processes");

  const limit = await runTask(lab, host, { shell: "cd /proc; /bin/true [0-9]*/stat", failed_when: false });
  expect(limit.result.stderr).toContain("Argument list too long");
  expect((await runTask(lab, host, { processes: { program: "crowd" } })).result.count).toBe(16_000);
  expect((await runTask(lab, host, { kill: { program: "stray" } })).result.signalled).toHaveLength(1);
});

test("file goes through a tree of 100,000, and mends the one that differs", async () => {
  await host.sh(`mkdir /mnt/tree; mount -t tmpfs -o nr_inodes=0 none /mnt/tree; cd /mnt/tree
    seq -f a-file-whose-name-is-long-enough-to-count-%g 100000 | xargs touch; touch odd; chown 1 odd`);
  await runTask(lab, host, { file: { path: "/mnt/tree", recurse: true, owner: "root" } });
  expect(await host.sh("stat -c %u /mnt/tree/odd")).toBe("0");
});

test("a file of 100 MB is refused before any change", async () => {
  await host.sh("truncate -s 100M /tmp/large");
  await lab.operator.sh("truncate -s 100M /root/large");
  for (const task of [
    { lineinfile: { path: "/tmp/large", line: "more" } },
    { slurp: { src: "/tmp/large" } },
    { copy: { src: "/tmp/large", dest: "/tmp/copy", remote_src: true } },
    { copy: { src: "/root/large", dest: "/tmp/copy" } },
  ])
    expect((await runTask(lab, host, task, { exitCode: 1 })).shown).toMatch(/larger than.*16 MiB/s);
  expect(await host.sh("test ! -e /tmp/copy; stat -c %s /tmp/large")).toBe(`${100 * 2 ** 20}`);
});

test("disk_use and mount read a table of 16,000 mounts", async () => {
  const long = `/mnt/pods/${"p".repeat(250)}`;
  // Each recursive bind doubles the mounts below it.
  await host.sh(`mkdir -p ${long}; cd ${long}; for n in $(seq 14); do mkdir $n; mount --rbind . $n; done`);
  expect(Number(await host.sh("wc -c </proc/self/mountinfo"))).toBeGreaterThan(4 * 2 ** 20);
  const { result } = await runTask(lab, host, { disk_use: { paths: ["/mnt"], full_at: 0, search: 2 } });
  expect(result.disks).toHaveLength(1);
  await runTask(lab, host, { mount: { path: "/mnt/one", src: "none", fstype: "tmpfs", state: "ephemeral" } });
  expect(await host.sh("stat -f -c %T /mnt/one")).toBe("tmpfs");
});
