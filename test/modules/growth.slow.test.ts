import { afterAll, beforeAll, expect, test } from "vitest";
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

test("find sifts 150,000 files by age, size and expression", async () => {
  await host.sh(`mkdir /mnt/many; mount -t tmpfs -o nr_inodes=0 none /mnt/many; cd /mnt/many
    seq -f file-%g.log 150000 | xargs touch; echo text >file-7.log; touch -d '-2 days' file-9.log`);
  const paths = async (options) => {
    const { result } = await runTask(lab, host, { find: { paths: "/mnt/many", ...options } });
    return [result.examined, ...result.files.map(({ path }) => path)];
  };
  expect(await paths({ age: "1d" })).toEqual([150_000, "/mnt/many/file-9.log"]);
  expect(await paths({ size: 1 })).toEqual([150_000, "/mnt/many/file-7.log"]);
  expect(await paths({ patterns: "file-8[.]", use_regex: true })).toEqual([150_000, "/mnt/many/file-8.log"]);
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
