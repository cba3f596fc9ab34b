import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { jsonLines } from "../ansible/site.ts";
import { ALL_TESTS } from "../lab/all-tests.ts";
import { keys, type Lab, type LabHost, until } from "../lab/lab.ts";
import { EtcdSite, etcdctl, etcdUnit, etcdUnitTemplate, startEtcdInPod } from "../lab/site/etcd.ts";

const SNAPSHOTS = "/var/lib/etcd/member/snapshots";
const LOCKED = 4;
const tls = etcdctl.slice(etcdctl.indexOf("--cacert"));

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
    const withoutKubectl = await nospace(["-e", "kubeconfig=/nowhere"], 1);
    expect(withoutKubectl).toContain("that of a service may be: there is no kubeconfig at /nowhere");
    expect(await nospace(["-e", "kubeconfig=/nowhere", "-e", "in_pods=false"])).toMatch(/nothing to fix/i);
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

describe("a member whose data is sound", () => {
  let before: string;
  beforeAll(async () => {
    before = await members();
  });
  const onThird = ["--limit", "ncn-m003"];
  const restart = () => third.sh("systemctl reset-failed; systemctl restart --no-block etcd");
  const crash = async () => {
    await third.sh("systemctl stop etcd");
    await restart();
    await etcd.crashed(third);
  };

  /** The third member crashes, and the playbook names the cause and removes nothing. */
  async function isKept(cause: RegExp, ...flags: string[]) {
    await crash();
    const shown = await rejoin([...onThird, ...flags], 1);
    expect(shown).toMatch(cause);
    expect(shown).not.toMatch(/member remove|nothing to fix/i);
    expect(await members()).toBe(before);
    expect(await asideCount()).toBe(0);
  }

  test("is kept after a mistyped flag, although an earlier run's log tells of damage", async () => {
    await third.sh("systemctl stop etcd; cp -a /var/lib/etcd/member /root/sound");
    await etcd.damage(third);
    await third.sh("rm -r /var/lib/etcd/member; mv /root/sound /var/lib/etcd/member");
    await withUnit("--heartbeat-interval", "--hartbeat-interval", () =>
      isKept(/a setting of its unit is wrong.*flag provided but not defined: -hartbeat-interval/, "--force"),
    );
  });

  test("is kept after a mistyped data folder, a bad certificate, a port in use and a full disk", async () => {
    await withUnit("/var/lib/etcd", "/var/lib/etdc", () => isKept(/\/var\/lib\/etcd has a member's data/));
    await withUnit("etcd/peer.key", "etcd/ca.key", () => isKept(/a certificate is bad.*does not match/));
    await withUnit(".23:2380 ", ".23:22 ", () => isKept(/another program has its port.*already in use/));
    await third.sh("rm -r /var/lib/etdc; mkdir /tight");
    await third.mountSmallDisk("/tight", "8m");
    await third.sh("cp -a --sparse=always /var/lib/etcd/member /tight; cat /dev/zero >/tight/filler || :");
    await withUnit("/var/lib/etcd", "/tight", async () => {
      await isKept(/its disk is full.*no space left on device/);
      expect(await rejoin([...onThird, "-e", "replace=ncn-m003"], 1)).toContain("its disk is too full");
    });
  });

  test("is kept when its volume is not mounted", async () => {
    await third.sh("mkdir -p /vault; echo '/dev/mapper/vault /vault xfs noauto 0 0' >>/etc/fstab");
    await withUnit("/var/lib/etcd", "/vault/etcd", () =>
      isKept(/vault is in \/etc\/fstab, and is not mounted/),
    );
    await third.sh("sed -i /vault/d /etc/fstab");
  });

  test("is started once its unit has been mended", async () => {
    // File times are read in whole seconds.
    await third.sh(`sleep 1; touch ${etcdUnit}`);
    expect(await rejoin(onThird)).toContain("has changed since");
    expect(await members()).toBe(before);
    expect((await put(third)).code).toBe(0);
  });

  test("is kept if it serves again while the prompt is open, even when its host is named", async () => {
    await third.sh("systemctl stop etcd");
    const flags = [...onThird, "-e", "replace=ncn-m003", "-e", "snapshots=/root/unneeded"];
    const terminal = await lab.runbookInTerminal([
      "apply",
      "etcd-rejoin",
      "-i",
      etcd.site.inventory,
      ...flags,
    ]);
    await terminal.waitFor(/member remove.*Go ahead/s);
    await restart();
    await etcd.serving();
    terminal.type(`y${keys.enter}`);
    await terminal.waitFor(/serves\s+again/);
    terminal.hangUp();
    await terminal.exited;
    expect(await members()).toBe(before);
  });

  test("is kept behind a firewall, where the others are still asked", async () => {
    const rules = ["dport 2380", "sport 2380"];
    for (const rule of rules) await third.sh(`ip rule add ipproto tcp ${rule} blackhole`);
    try {
      await until(
        async () => (await output("endpoint status -w json", third)).includes("no leader"),
        "the cut",
      );
      await etcd.serving([first, second]);
      const [rejoined, checked] = [await rejoin([], 1), await nospace(["--dry-run"])];
      expect(rejoined).toMatch(/ncn-m003 answers, but serves no reads/);
      expect(rejoined).not.toMatch(/no etcd member answers|lost its quorum|member remove/);
      expect(checked).toMatch(/nothing to fix/i);
    } finally {
      for (const rule of rules) await third.sh(`ip rule del ipproto tcp ${rule} blackhole`);
    }
    await etcd.serving();
    expect(await members()).toBe(before);
  });

  test("is said to be cut off, where its connections fail at once and the others serve", async () => {
    const routes = (verb: string) =>
      third.sh([first, second].map(({ address }) => `ip route ${verb} blackhole ${address}`).join("\n"));
    await routes("add");
    try {
      await etcd.serving([first, second]);
      const shown = await rejoin([], 1);
      expect(shown).toContain("This host is cut off from etcd, which has its quorum");
      expect(shown).not.toMatch(/lost its quorum|restore/);
    } finally {
      await routes("del");
    }
    await etcd.serving();
  });

  test("comes back with the quorum, when two were only stopped", async () => {
    for (const host of [second, third]) await host.sh("systemctl stop etcd");
    expect(await rejoin()).toContain("etcd has lost its quorum");
    expect(await members()).toBe(before);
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
    await withFullDisk(third, refuses("which has 100 KiB free"));
    expect(await members()).toBe(before);
    expect(await asideCount()).toBe(0);
  });

  test("it is replaced, and a rollback restores the unit files but leaves it serving", async () => {
    const states = () => third.sh(`grep -Pho '(?<=cluster-state=)[a-z]*' ${etcdUnit} ${etcdUnitTemplate}`);
    const oldId = await idOfThird();
    expect(await rejoin()).toMatch(
      /its data is damaged\. Its log says ".*(crc|wal|proto).* snapshot save .* member remove /i,
    );
    expect(await idOfThird()).not.toBe(oldId);
    await third.sh(
      "etcdctl snapshot restore /var/lib/etcd/member.broken-1/snapshots/* --data-dir /tmp/restored",
    );
    expect(await states()).toBe("existing\nexisting");
    expect(await runbook(["rollback", "--yes"])).toMatch(/cannot be undone/i);
    expect(await states()).toBe("new\nnew");
    expect((await put(third)).code).toBe(0);
  });

  test("a member that has lost its data is replaced", async () => {
    const oldId = await idOfThird();
    await third.sh("systemctl stop etcd; rm -r /var/lib/etcd/member; systemctl start etcd");
    await until(
      async () => (await third.sh("systemctl show --value -p MainPID etcd")) === "0",
      "etcd to end",
    );
    const shown = await rejoin(["--limit", "ncn-m003", "-e", "snapshots=/root/saved"]);
    expect(shown).toMatch(/its data is lost.*The snapshot is \/root\/saved\//);
    expect(await idOfThird()).not.toBe(oldId);
    expect(await third.sh("ls /root/saved")).toMatch(/revision-\d+\.db$/);
  });

  test("a member with no sign of damage is replaced when its host is named", async () => {
    const oldId = await idOfThird();
    await third.sh("systemctl stop etcd");
    expect(await rejoin(["--limit", "ncn-m003", "-e", "replace=ncn-m03"], 1)).toContain(
      "replace names ncn-m03",
    );
    await rejoin(["--limit", "ncn-m003", "-e", "replace=ncn-m003"]);
    expect(await idOfThird()).not.toBe(oldId);
    expect((await put(third)).code).toBe(0);
  });

  test.each([
    ["member remove", "apply"],
    ["member add", "resume"],
    ...(ALL_TESTS
      ? [
          ["member remove", "resume"],
          ["member add", "apply"],
        ]
      : []),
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
    const body = JSON.stringify({ action, memberID: "1", alarm: "CORRUPT" });
    await first.sh(`curl -sf ${tls} -d '${body}' https://127.0.0.1:2379/v3/maintenance/alarm`);
  };

  test("without the alarm it drops nothing, even under --force", async () => {
    expect(await nospace(["--force"], 1)).toContain("The NOSPACE alarm is not raised");
    expect(await nospace(["--force", "--dry-run", "-e", "without_alarm=true"])).toContain(
      "compact --physical",
    );
    expect(await hasHistory()).toBe(true);
  });

  test("writes fail, and diagnose confirms it and nothing else", async () => {
    await etcd.fill();
    expect((await put()).stderr).toContain("etcdserver: mvcc: database space exceeded");
    expect(await verdicts()).toMatchObject({ code: 1, confirmed: ["etcd-nospace"], unchecked: [] });
  });

  test("under --limit, diagnose suggests every host, and not a fix that would refuse", async () => {
    const shown = await runbook(
      ["diagnose", "-i", etcd.site.inventory, "-l", "ncn-m001", "alarm:NOSPACE"],
      1,
    );
    expect(shown).toMatch(/alarm is raised, but etcd has 3 members.* to check on every host/);
    expect(shown).not.toContain("runbook apply");
  });

  test("a dry run lists every command, and runs none", async () => {
    const shown = await nospace(["--dry-run"]);
    expect(shown).toMatch(/snapshot save .* compact .*( defrag --endpoints .*){3} alarm disarm/);
    expect(shown).toMatch(
      /known faults in etcd 3\.\d+\.\d+: .* snapshot save .* defrag --endpoints .* known faults/,
    );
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

  test("it refuses a host that has no member", async () => {
    await lab.operator.write("/root/more.ini", "[masters]\nncn-m00[1:3]\noperator\n");
    const shown = await runbook(["apply", "etcd-nospace", "-i", "/root/more.ini", "--yes"], 1);
    expect(shown).toContain("This host has no etcd member");
    expect(await hasHistory()).toBe(true);
  });

  test("an etcd in a pod is asked with the pod's certificates, and neither fix touches it", async () => {
    const undo = await startEtcdInPod(third);
    try {
      await etcd.serving([first]);
      await until(async () => (await output("endpoint status --cluster")).includes(".23:2379"), "the pod");
      const shown = await nospace([], 1);
      expect(shown).toMatch(/ncn-m\[001-003\].* NOSPACE alarm is raised, but ncn-m003 has no etcdctl/);
      expect(await hasHistory()).toBe(true);
      expect(await rejoin(["--limit", "ncn-m003"])).toMatch(/nothing to fix/i);
      await third.sh("systemctl stop pod.scope");
      expect(await rejoin([], 1)).toMatch(/ncn-m003 takes no connections/);
    } finally {
      await undo();
    }
    await etcd.serving();
  });

  test("an alarm that goes while the prompt is open stops the compaction", async () => {
    const terminal = await lab.runbookInTerminal([
      "apply",
      "etcd-nospace",
      "-i",
      etcd.site.inventory,
      "-e",
      "snapshots=/root/kept",
    ]);
    await terminal.waitFor(/snapshot save \/root\/kept.*Go ahead/s);
    terminal.type(`y${keys.enter}`);
    await terminal.waitFor(/compact --physical.*Go ahead/s);
    await etcd.ctl("alarm disarm");
    terminal.type(`y${keys.enter}`);
    await terminal.waitFor(/alarms\s+are\s+now\s+gone/);
    terminal.hangUp();
    await terminal.exited;
    expect(await hasHistory()).toBe(true);
    expect(await first.sh("ls /root/kept")).toMatch(/revision-\d+\.db$/);
    await etcd.fill();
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

    await first.sh("systemctl restart etcd");
    await etcd.serving();
    expect(
      (await first.run("journalctl -u etcd -o cat | grep -E '[/\"]snapshots|invalid file'")).stdout,
    ).toBe("");
  });

  test("a member with no room is not defragmented, and live keys that fill the quota keep the alarm", async () => {
    await etcd.fill("/live/$n");
    await withFullDisk(second, async () => {
      expect(await nospace(["-e", "max_fill=15"], 1)).toMatch(/cannot defragment ncn-m002: .* 100 KiB free/);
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
    const diagnosed = await runbook(["diagnose", "-i", etcd.site.inventory, "database space exceeded"], 1);
    expect(diagnosed).toMatch(/alarm is raised, but ncn-m003 takes no connections.* apply etcd-rejoin/);
    expect(diagnosed).not.toContain("apply etcd-nospace");
    const shown = await rejoin();
    expect(shown).toMatch(/until it serves or crashes.* member remove .* etcd refuses writes: NOSPACE/);
    await killAfter("etcd-nospace", second, "defrag");
    await runbook(["resume", "--yes"]);
    expect((await put()).code).toBe(0);
  });
});

test("with two members down, etcd-rejoin removes nothing", async () => {
  // Listing the members with etcdctl takes a quorum.
  const known = () =>
    first.sh(`curl -sf ${tls} -d {} https://127.0.0.1:2379/v3/cluster/member/list | jq .members`);
  const [before, aside] = [await known(), await asideCount()];
  await etcd.damage(third);
  await etcd.damage(second);
  expect(await rejoin(["--limit", "ncn-m00[1,3]"], 1)).toMatch(
    /cannot replace ncn-m003 unless all the others serve/,
  );
  expect(await known()).toBe(before);
  expect(await asideCount()).toBe(aside);
});

test("a lost quorum is named as one, and no fix is suggested", async () => {
  const { code, stdout } = await lab.runbook(["diagnose", "-i", etcd.site.inventory, "--json"]);
  const events = jsonLines(stdout);
  expect(code).toBe(1);
  for (const playbook of ["etcd-nospace", "etcd-rejoin"]) {
    const { verdict, gaps } = events.find((event) => event.type === "check" && event.playbook === playbook);
    expect(verdict).toBe("unchecked");
    for (const { message } of gaps) expect(message).toContain("etcd has lost its quorum");
  }
});
