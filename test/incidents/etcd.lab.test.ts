import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { jsonLines } from "../ansible/site.ts";
import { type Lab, type LabHost, until } from "../lab/lab.ts";
import { EtcdSite, etcdctl, etcdUnit, etcdUnitTemplate } from "../lab/site/etcd.ts";

const SNAPSHOTS = "/var/lib/etcd-snapshots";
const LOCKED = 4;

let etcd: EtcdSite;
let lab: Lab;
let first: LabHost;
let second: LabHost;
/** The one that breaks. */
let third: LabHost;

beforeAll(async () => {
  etcd = await EtcdSite.start();
  ({ lab } = etcd.site);
  [first, second, third] = lab.hosts as [LabHost, LabHost, LabHost];
  await etcd.ctl("put /precious kept");
});
afterAll(() => lab?.stop());

/** Expects an exit code, and gives what was printed, unwrapped. It waits for the locks of a killed run. */
async function runbook(args: string[], exitCode = 0): Promise<string> {
  const { code, stdout, stderr } = await until(async () => {
    const result = await lab.runbook(args);
    return result.code !== LOCKED && result;
  }, "the hosts' locks");
  expect(code, stdout + stderr).toBe(exitCode);
  return (stdout + stderr).replace(/\s+/g, " ");
}

const applying = (playbook: string) => ["apply", playbook, "-i", etcd.site.inventory, "--yes"];
const nospace = (flags: string[] = [], exitCode = 0) =>
  runbook([...applying("etcd-nospace"), ...flags], exitCode);
const rejoin = (flags: string[] = [], exitCode = 0) =>
  runbook([...applying("etcd-rejoin"), ...flags], exitCode);

const output = async (words: string, on?: LabHost) => (await etcd.ctl(words, on)).stdout;
const members = () => output("member list");
const idOfThird = async () => /^(\w+), started, ncn-m003/m.exec(await members())?.[1];
const asideCount = async () => Number((await third.run("ls /var/lib/etcd | grep -c broken")).stdout);
const put = (on?: LabHost) => etcd.ctl("put /greeting hello", on);

async function verdicts() {
  const { code, stdout } = await lab.runbook(["diagnose", "-i", etcd.site.inventory, "--json"]);
  return { code, ...jsonLines(stdout).at(-1).verdicts };
}

/** Kills a run just as etcdctl has done `words` on a host, before the run learns of it. */
async function killAfter(playbook: string, host: LabHost, words: string, ...flags: string[]): Promise<void> {
  const wrapper = "/usr/local/sbin/etcdctl";
  const script = `#!/bin/sh
/usr/bin/etcdctl "$@" || exit
case "$*" in "${words}"*) touch /run/held; while [ -e /run/held ]; do sleep 0.05; done ;; esac`;
  await host.write(wrapper, script, 0o755);
  const run = lab.startRunbook([...applying(playbook), ...flags]);
  await until(
    async () => (await host.run("test -e /run/held")).code === 0,
    async () => `etcdctl ${words}:\n${run.stdout}`,
  );
  run.kill("SIGKILL");
  await run.done;
  await host.sh(`rm /run/held ${wrapper}`);
}

/** Runs `body` while the third master's unit has `edited` in place of `text`. */
async function withUnit(text: string, edited: string, body: () => Promise<unknown>): Promise<void> {
  const unit = await third.read(etcdUnit);
  const install = (content: string) =>
    third.sh(`cat >${etcdUnit}; systemctl daemon-reload`, { input: content });
  await install(unit.replace(text, edited));
  await body().finally(() => install(unit));
}

/** Runs `body` while a stand-in for df tells of a small disk. A running etcd would not outlive a real one. */
async function withFullDisk(host: LabHost, body: () => Promise<unknown>): Promise<void> {
  await host.sh("mkdir -p /full");
  await host.mountSmallDisk("/full", "100k");
  await host.write("/usr/local/sbin/df", "#!/bin/sh\n/usr/bin/df -Pk /full", 0o755);
  await body().finally(() => host.sh("rm /usr/local/sbin/df"));
}

describe("a healthy site", () => {
  test("is left alone", async () => {
    const before = await members();
    expect(await nospace()).toMatch(/nothing to fix/i);
    expect(await rejoin()).toMatch(/nothing to fix/i);
    expect(await members()).toBe(before);
    expect(await verdicts()).toMatchObject({ code: 0, confirmed: [], unchecked: [] });
  });

  test("that cannot be looked at is a failure, and a master without etcd is not", async () => {
    expect(await rejoin(["-e", "pki=/nowhere"], 1)).toMatch(/no etcd member answers .*\/nowhere\/peer\.crt/);
    await lab.operator.write("/root/bare.ini", "[masters]\noperator\n");
    for (const playbook of ["etcd-nospace", "etcd-rejoin"]) {
      const shown = await runbook(["apply", playbook, "-i", "/root/bare.ini", "--yes"]);
      expect(shown).toMatch(/has no etcd.*nothing to fix/i);
    }
  });
});

// These come first: a new member of so young a cluster replays its whole log, and would overrun the quota again.
describe("etcd-rejoin", () => {
  test("a member that was only stopped is started, and stays itself", async () => {
    const before = await members();
    await third.sh("systemctl stop etcd");
    expect(await rejoin()).not.toContain("member remove");
    expect(await members()).toBe(before);
    expect((await put(third)).code).toBe(0);
  });

  test("a damaged member does not answer, and diagnose confirms it and nothing else", async () => {
    await etcd.damage(third);
    const { stderr } = await etcd.ctl("--command-timeout 0.3s member list", third);
    expect(stderr).toContain("Error: context deadline exceeded");
    expect(await verdicts()).toMatchObject({ code: 1, confirmed: ["etcd-rejoin"], unchecked: [] });
  });

  test("a dry run shows the commands and the edit, and the guards refuse", async () => {
    const before = await members();
    const shown = await rejoin(["--dry-run"]);
    expect(shown).toMatch(new RegExp(`member remove ${await idOfThird()} .* member add ncn-m003 `));
    expect(shown).toContain("+ --initial-cluster-state=existing");

    const refuses = (message: string) => async () =>
      expect(await rejoin(["--limit", "ncn-m003"], 1)).toContain(message);
    expect(await rejoin(["--limit", "ncn-m001"], 1)).toContain("No host of this run has a broken");
    await withUnit(".22:2380", ".99:2380", refuses("--initial-cluster has"));
    await withUnit("--initial-cluster-state=new", "", refuses("does not spell out --initial-cluster-state"));
    await withUnit("--name=ncn-m003", "", refuses("does not spell out --name"));
    await withUnit("--name", "--wal-dir=/var/lib/etcd/member/wal --name", refuses("its log is outside"));
    await withFullDisk(third, refuses("which has 0.1 MiB free"));
    expect(await members()).toBe(before);
    expect(await asideCount()).toBe(0);
  });

  test("it is replaced, and a rollback restores the unit files but leaves it serving", async () => {
    const states = () => third.sh(`grep -Pho '(?<=cluster-state=)[a-z]*' ${etcdUnit} ${etcdUnitTemplate}`);
    const oldId = await idOfThird();
    await rejoin();
    expect(await idOfThird()).not.toBe(oldId);
    expect(await states()).toBe("existing\nexisting");
    expect(await runbook(["rollback", "--yes"])).toMatch(/cannot be undone/i);
    expect(await states()).toBe("new\nnew");
    expect((await put(third)).code).toBe(0);
  });

  test.each([
    ["member remove", "resume"],
    ["member remove", "apply"],
    ["member add", "resume"],
    ["member add", "apply"],
  ])("killed after %s, it goes on with %s", async (words, command) => {
    await etcd.damage(third);
    const [oldId, aside] = [await idOfThird(), await asideCount()];
    await killAfter("etcd-rejoin", third, words, "--limit", "ncn-m003");
    const added = /^(\w+), unstarted/m.exec(await members())?.[1];
    expect(added !== undefined).toBe(words === "member add");

    await (command === "resume" ? runbook(["resume", "--yes"]) : rejoin(["--limit", "ncn-m003"]));
    expect((await members()).match(/, started, /g)).toHaveLength(3);
    expect(await idOfThird()).not.toBe(oldId);
    if (added) expect(await idOfThird()).toBe(added);
    expect(await asideCount()).toBe(aside + 1);
    expect(await output("get /precious --print-value-only", third)).toBe("kept\n");
    expect((await put(third)).code).toBe(0);
  });
});

describe("etcd-nospace", () => {
  const hasHistory = async () => (await etcd.ctl("get /precious --rev 2")).code === 0;
  const corruption = async (action: string) => {
    const tls = etcdctl.slice(etcdctl.indexOf("--cacert"));
    const body = JSON.stringify({ action, memberID: "1", alarm: "CORRUPT" });
    await first.sh(`curl -sf ${tls} -d '${body}' https://127.0.0.1:2379/v3/maintenance/alarm`);
  };

  test("writes fail, and diagnose confirms it and nothing else", async () => {
    await etcd.fill();
    expect((await put()).stderr).toContain("etcdserver: mvcc: database space exceeded");
    expect(await verdicts()).toMatchObject({ code: 1, confirmed: ["etcd-nospace"], unchecked: [] });
  });

  test("a dry run lists every command, and runs none", async () => {
    const shown = await nospace(["--dry-run"]);
    expect(shown).toMatch(/snapshot save .* compact .*( defrag --endpoints .*){3} alarm disarm/);
    expect(await hasHistory()).toBe(true);
    expect((await first.run(`ls ${SNAPSHOTS}`)).code).not.toBe(0);
  });

  test("it refuses a part of the cluster, a small disk and another alarm", async () => {
    expect(await nospace(["--limit", "ncn-m00[1-2]"], 1)).toContain("3 members, and this run has 2");
    await first.sh("mkdir /small");
    await first.mountSmallDisk("/small", "1m");
    expect(await nospace(["-e", "snapshots=/small/etcd"], 1)).toContain("too little room in /small/etcd");
    await corruption("ACTIVATE");
    expect(await nospace([], 1)).toContain("alarms are CORRUPT and NOSPACE");
    expect(await rejoin(["--force", "--limit", "ncn-m003"], 1)).toContain("CORRUPT alarm is raised");
    await corruption("DEACTIVATE");
    expect(await hasHistory()).toBe(true);
  });

  test("killed after the compaction, a new run goes on, with the leader last and the first snapshot kept", async () => {
    await killAfter("etcd-nospace", first, "compact");
    const saved = await first.sh(`sha256sum ${SNAPSHOTS}/*`);
    const status = await output("endpoint status --cluster");
    const leader = /^(\S+), \w+, [\d.]+, [^,]+, true/m.exec(status)?.[1];

    const shown = await nospace();
    const defragmented = [...shown.matchAll(/defrag --endpoints (\S+)/g)].map(([, url]) => url).slice(0, 3);
    expect(new Set(defragmented).size).toBe(3);
    expect(defragmented[2]).toBe(leader);
    expect((await put()).code).toBe(0);
    expect(await output("alarm list")).toBe("");
    expect(await output("get /precious --print-value-only")).toBe("kept\n");
    expect(await output("get /runbook --prefix")).toBe("");
    expect(await hasHistory()).toBe(false);

    expect(await runbook(["rollback", "--yes"])).toMatch(/cannot be undone/i);
    expect(await first.sh(`sha256sum ${SNAPSHOTS}/*`)).toBe(saved);
    expect(await first.sh(`stat -c %a ${SNAPSHOTS}/*`)).toBe("600");
    await first.sh(`etcdctl snapshot restore ${SNAPSHOTS}/* --data-dir /tmp/restored`);
  });

  test("a member with no room is not defragmented, and live keys that fill the quota keep the alarm", async () => {
    await etcd.fill("/live/$n");
    await withFullDisk(second, async () => {
      expect(await nospace(["-e", "max_fill=15"], 1)).toMatch(/cannot defragment ncn-m002: .* 0\.1 MiB free/);
    });
    expect(await runbook(["resume", "--yes"], 1)).toContain("so the alarm stays");
    expect(await output("alarm list")).toContain("NOSPACE");
  });

  test("it waits for a broken member to be replaced, and a killed run resumes", async () => {
    await etcd.ctl("del /live --prefix");
    await etcd.damage(third);
    // Now it looks merely stopped, and shows its damage only when it is tried.
    await third.sh("systemctl stop etcd; systemctl reset-failed");
    expect(await nospace([], 1)).toContain("Run etcd-rejoin first");
    const shown = await rejoin();
    expect(shown).toMatch(/until it serves or crashes.* member remove .* etcd refuses writes: NOSPACE/);
    await killAfter("etcd-nospace", second, "defrag");
    await runbook(["resume", "--yes"]);
    expect((await put()).code).toBe(0);
  });
});

test("with two members down, etcd-rejoin removes nothing", async () => {
  const [before, aside] = [await members(), await asideCount()];
  await etcd.damage(third);
  await etcd.damage(second);
  expect(await rejoin(["--limit", "ncn-m00[1,3]"], 1)).toMatch(
    /cannot replace ncn-m003 unless all the others serve/,
  );
  expect(await members()).toBe(before);
  expect(await asideCount()).toBe(aside);
});
