import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { startLab } from "../../lab/lab.ts";
import { until } from "../../lab/machine/process.ts";
import { gated, needsOpen, note, playbookOf, setLimit } from "../tasks.ts";

// Real masters, each with its own runbook, key and disk. The tests run side by side, each on a site of its own.

const HISTORY = "/var/lib/runbook/history";
/** So that a busy machine is not taken for a dead keeper. */
const PATIENT = { RUNBOOK_KEEPER_TIMEOUT: "20s" };
const SITES = ["off", "frozen", "race", "sick", "trust", "logins"];
const namesOf = (site) => ["m1", "m2", "m3", "w1"].map((role) => `${site}-${role}`);
let lab;

beforeAll(async () => {
  lab = await startLab({
    hosts: SITES.flatMap(namesOf).map((name) => ({ name, node: !name.endsWith("w1") })),
  });
});
afterAll(() => lab?.stop());

async function siteOf(name, tasks, keywords = {}) {
  const [m1, m2, m3, w1] = namesOf(name).map((one) => lab.host(one));
  const masters = [m1, m2, m3];
  const inventory = `[masters]\n${masters.map((one) => one.name).join("\n")}\n[workers]\n${w1.name}\n`;
  await Promise.all(masters.map((one) => one.write("/etc/runbook/inventory", inventory)));
  const write = (playbook, more) =>
    m1.write("/srv/play/fix.yaml", stringify(playbookOf(playbook, { hosts: "workers", ...more })));
  await write(tasks, keywords);
  await w1.write("/srv/conf", "limit 1\n");
  const start = (on, args, options = {}) =>
    on.start(["runbook", ...args], { env: PATIENT, input: "", ...options });
  const run = (on, args, options?) => start(on, args, options).done;
  const log = async () => (await w1.sh("cat /srv/log 2>/dev/null || :")).split("\n").filter(Boolean);
  const logged = (line) => until(async () => (await log()).includes(line), line, { timeout: 120_000 });
  const runs = async (on, flags = [], options?) => {
    const { stdout, ...rest } = await run(on, ["runs", "--json", ...flags], options);
    return { ...rest, runs: stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : [])) };
  };
  return { m1, m2, m3, w1, masters, write, start, run, log, logged, runs };
}

const APPLY = ["apply", "/srv/play/fix.yaml", "--yes"];
const journalsOn = (hosts) => Promise.all(hosts.map((one) => one.sh(`cat ${HISTORY}/*/journal.jsonl`)));

describe.concurrent("a site's history", () => {
  test("the master that drives a run is powered off, and another finishes it and undoes it", async () => {
    const sent = { copy: { src: "motd", dest: "/srv/motd" } };
    const uses = { shell: "echo {{ token | length }} >> /srv/log", irreversible: true };
    const at = await siteOf("off", [sent]);
    await at.write({
      inputs: { token: { secret: true } },
      plays: [{ hosts: "workers", tasks: [setLimit(2), gated(), sent, uses] }],
    });
    await at.m1.write("/srv/play/motd", "from the first master\n");
    await at.m1.sh("mv /root/.ssh/id_rsa /root/own-key");
    const token = ["-e", "token=s3cret-t0ken"];
    at.start(at.m1, [...APPLY, ...token, "--private-key", "/root/own-key", "--reason", "INC-7"]);
    await at.logged("begun");
    await at.m1.cutLink();
    await at.m1.stop();
    await at.w1.sh("touch /srv/open");

    const briefly = { env: {} };
    const listed = await at.runs(at.m2, ["-T", "20"], briefly);
    expect(listed.runs).toMatchObject([{ ending: "unfinished", machine: "off-m1", reason: "INC-7" }]);
    expect(listed.stderr).toMatch(/off-m.*could not be asked/);
    const resumed = await at.run(at.m2, ["resume", "--yes", ...token], briefly);
    expect([resumed.code, await at.log()], resumed.stdout + resumed.stderr).toEqual([
      0,
      ["begun", "ended", "12"],
    ]);
    expect(await at.w1.sh("cat /srv/conf /srv/motd")).toBe("limit 2\nfrom the first master");
    const kept = await at.m3.sh(`cd ${HISTORY}/*; cat journal.jsonl; base64 -d copies-* | gunzip`);
    expect([kept.includes("INC-7"), kept.includes("s3cret-t0ken")]).toEqual([true, false]);

    await at.m1.boot();
    await at.m1.restoreLink();
    await until(async () => (await at.m3.run("ssh off-m1 true")).code === 0, "the master to be back");
    const undone = await at.run(at.m1, ["rollback", "--yes", ...token]);
    expect([undone.code, await at.w1.sh("cat /srv/conf; ls /srv")], undone.stderr).toEqual([
      0,
      "limit 1\nconf\nlog\nopen",
    ]);
    expect(new Set(await journalsOn(at.masters)).size).toBe(1);
  });

  test("a frozen runner wakes after a take-over, and changes nothing", async () => {
    const at = await siteOf("frozen", [gated(), note("after")]);
    // Under a shell, as the program that enters a host stops when its own child does.
    const frozen = at.m1.start(["sh", "-c", `runbook ${APPLY.join(" ")}; exit`], { env: PATIENT, input: "" });
    await at.logged("begun");
    const pid = /process (\d+)/.exec(await at.w1.sh("cat /run/lock/runbook.lock.*"))[1];
    await at.m1.sh(`kill -STOP ${pid}`);
    await at.w1.sh("touch /srv/open");
    const taken = await at.run(at.m2, ["rollback", "--yes"]);
    expect([taken.code, taken.stdout]).toEqual([
      0,
      expect.stringContaining("root on frozen-m1 still holds frozen-w1"),
    ]);
    // With the keepers gone too, only the host can stop it.
    await Promise.all(at.masters.map((one) => one.sh(`mv ${HISTORY} /srv/history; touch ${HISTORY}`)));
    await at.m1.sh(`kill -CONT ${pid}`);
    const { code, stdout } = await frozen.done;
    expect([code, await at.log()]).toEqual([1, ["begun", "ended", "ungated"]]);
    expect(stdout).toContain("another machine has taken this run over");
  });

  test("two take over at once, and one wins", async () => {
    const at = await siteOf(
      "race",
      [note("one"), needsOpen, { probe: "test -e /srv/go", retries: 600, delay: 1 }, note("two")],
      {
        on_failure: "keep",
      },
    );
    await at.run(at.m1, APPLY);
    await at.w1.sh("touch /srv/open");
    const tries = [at.m2, at.m3].map((on) => at.run(on, ["resume", "--yes"]));
    const loser = await Promise.race(tries);
    await at.w1.sh("touch /srv/go");
    expect([loser.code, (await Promise.all(tries)).map(({ code }) => code).sort()], loser.stderr).toEqual([
      4,
      [0, 4],
    ]);
    expect(await at.log()).toEqual(["one", "two"]);
    expect(new Set(await journalsOn(at.masters)).size).toBe(1);
  });

  test("a keeper that is full or dead costs a warning, and later catches up", async () => {
    const at = await siteOf("sick", [note("one"), note("two")]);
    await at.m2.sh("mkdir -m 700 /var/lib/runbook");
    await at.m2.mountSmallDisk("/var/lib/runbook", "64k");
    await at.m2.sh("chmod 700 /var/lib/runbook; cat /dev/zero >/var/lib/runbook/filler 2>/dev/null || :");
    await at.m3.stop();
    const { code, stdout } = await at.run(at.m1, APPLY, { env: { RUNBOOK_KEEPER_TIMEOUT: "8s" } });
    expect([code, await at.log()]).toEqual([0, ["one", "two"]]);
    expect(stdout).toMatch(/sick-m3.*sick-m2|sick-m2.*sick-m3/s);
    await at.m2.cutLink();
    const alone = await at.run(at.m2, ["expire", "--yes", "-T", "2"], { env: {} });
    expect([alone.code, alone.stdout]).toEqual([1, expect.stringContaining("that are known here")]);
    await at.m2.restoreLink();
    await at.m2.sh("rm /var/lib/runbook/filler");
    await at.m3.boot();
    await until(async () => (await at.runs(at.m2)).stderr === "", "all keepers to answer");
    const journals = await journalsOn(at.masters);
    expect([new Set(journals).size, journals[0].includes('"summary"')]).toEqual([1, true]);

    expect((await at.run(at.m3, ["prune", "--older-than", "1s", "--yes"])).code).toBe(0);
    expect([(await at.runs(at.m1)).runs, await at.w1.sh("ls /var/lib/runbook")]).toEqual([[], ""]);
    expect(await at.m1.sh(`cat ${HISTORY}/pruned`)).toMatch(/^\S+ \d+ \S+$/);

    // The lab's operator has no inventory, as a laptop.
    for (const args of [["runs"], ["expire", "--yes"], ["prune", "--yes"]])
      expect((await at.run(lab.operator, args)).stdout).toMatch(/(?=.*known here).*No inventory was found/s);
    expect((await at.run(lab.operator, ["schedule", "list"])).stdout).toMatch(
      /No inventory.*no schedules here/s,
    );
  });

  test("a journal on a worker, or in a folder that others can write, is not used", async () => {
    const at = await siteOf("trust", [note("one")]);
    await at.run(at.m1, APPLY);
    const [{ run }] = (await at.runs(at.m1)).runs;
    await at.m1.sh(`tar -C /var/lib/runbook -c history | ssh trust-w1 tar -C /var/lib/runbook -x`);
    await at.m1.sh(`chmod o+w ${HISTORY}`);
    await at.m2.sh(`chown nobody ${HISTORY}/${run}/journal.jsonl`);
    await at.m3.sh(`chmod g+w ${HISTORY}/${run}`);
    const { code, stderr } = await at.run(at.m2, ["rollback", run, "--yes"]);
    expect([code, await at.log()]).toEqual([2, ["one"]]);
    for (const cause of [
      `${HISTORY} can be written`,
      "journal.jsonl belongs to another user",
      `${run} can be written`,
    ])
      expect(stderr.replace(/\s+/g, " ")).toContain(cause);

    await at.m3.sh(`chmod g-w ${HISTORY}/${run}`);
    expect([(await at.run(at.m2, ["rollback", run, "--yes"])).code, await at.log()]).toEqual([
      0,
      ["one", "unone"],
    ]);
  });

  test("two logins share a history through become, and what one machine did to itself is undone there", async () => {
    const own = { copy: { dest: "/srv/own", content: "x" }, delegate_to: "localhost" };
    const at = await siteOf("logins", [setLimit(2), own]);
    for (const host of [...at.masters, at.w1]) {
      await host.sh(`for user in ann bob; do useradd -m -p '*' $user; cp -r /root/.ssh /home/$user; chown -R $user /home/$user
        echo "$user ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/$user; done`);
    }
    await at.m2.write("/srv/own", "x");
    const as = (user) => ({ user, env: { ...PATIENT, HOME: `/home/${user}` }, cwd: "/" });
    const applied = await at.run(at.m1, [...APPLY, "-b"], as("ann"));
    expect(applied.code, applied.stdout + applied.stderr).toBe(0);
    const unshared = await at.runs(at.m2, [], as("bob"));
    expect([unshared.runs, unshared.stderr]).toEqual([[], expect.stringContaining("add -b")]);
    const undone = await at.run(at.m2, ["rollback", "--yes", "-b"], as("bob"));
    expect([undone.code, await at.w1.read("/srv/conf")], undone.stdout + undone.stderr).toEqual([
      0,
      "limit 1\n",
    ]);
    expect(undone.stdout).toContain("changed logins-m1, which was localhost then");
    expect((await at.runs(at.m1, [], as("ann"))).runs).toMatchObject([{ ending: "rolled-back" }]);
    expect([await at.m1.sh("ls /srv"), await at.m2.sh("ls /srv")]).toEqual(["play", "own"]);
    const noCron = await at.run(at.m1, ["schedule", "add", "--expire", "--every", "1h", "--cron"], as("ann"));
    expect([noCron.code, noCron.stderr]).toEqual([1, expect.stringContaining("cron is not installed")]);
  });
});
