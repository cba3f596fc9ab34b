import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { keys, type LabHost, until } from "../lab/lab.ts";
import { type Site, startSite } from "../lab/site/start.ts";
import { CONFIG, HaproxyFixture, onEach } from "../playbooks/haproxy-exhaustion/fixture.ts";
import { backdate, DAY, gauges, holdLock, jsonLines, runsOn, STATE } from "./history.ts";

let site: Site;
let fixture: HaproxyFixture;
let operator: LabHost;
let first: LabHost;
let second: LabHost;

beforeAll(async () => {
  site = await startSite({ masters: 2, workers: 0, storage: 0, apiservers: 0, maxconn: 2 });
  fixture = await HaproxyFixture.at(site);
  ({ operator } = site.lab);
  [first, second = first] = site.masters;
});
afterAll(() => site?.stop());

const journalOf = (run: string) => operator.read(`${STATE}/${run}/journal.jsonl`);
const expire = (exitCode = 0, ...flags: string[]) => fixture.runbook(["expire", "--yes", ...flags], exitCode);
const afresh = () =>
  onEach([operator, ...site.masters], (host) => host.sh(`rm -rf ${STATE} /var/lib/runbook /srv/*`));
const exists = async (host: LabHost, path: string) => (await host.run(`test -e ${path}`)).code === 0;

/** Applies one play on the masters, and gives the run's id. */
async function apply(play: object, flags: string[] = [], exitCode = 0, header = {}): Promise<string> {
  await operator.write(
    "/tmp/fix.yaml",
    JSON.stringify({ ...header, plays: [{ hosts: "masters", ...play }] }),
  );
  return jsonLines(await fixture.apply("/tmp/fix.yaml", ["--json", ...flags], exitCode))[0].run;
}
const writing = (content: string, dest = "/srv/pool") => ({ tasks: [{ copy: { dest, content } }] });

/** A temporary fix that is due. */
async function overdue(play: object, check: object[] = []): Promise<string> {
  const run = await apply({ ...play, temporary: { for: "1h", check } });
  await backdate(operator, run, 7200, site.masters);
  return run;
}

describe("the raised limit of HAProxy", () => {
  let run: string;

  test("stays while it is not due", async () => {
    await site.exhaust();
    await fixture.fix();
    [{ run }] = await runsOn(operator);
    expect(await expire()).toMatch(/No temporary fix is due.*Raise the limit/s);
    expect(await fixture.limits()).toEqual([2500, 2500]);
  });

  test("stays while the connections would not fit, however often that is checked", async () => {
    await backdate(operator, run, DAY, site.masters);
    await site.leak(5);
    const journal = await journalOf(run);
    expect(await expire(3, "--metrics-file", "/tmp/expire.prom")).toMatch(
      /the old limit is 2.*did not pass on ncn-m001/s,
    );
    await expire(3);
    expect(await fixture.limits()).toEqual([2500, 2500]);
    expect(await journalOf(run)).toBe(journal);
    expect(await runsOn(operator)).toMatchObject([{ ending: "done" }]);
    expect(gauges(await operator.read("/tmp/expire.prom"))).toMatchObject({
      temporary_fixes_overdue: 1,
      last_run_exit_code: 3,
    });
  });

  test("stays in a dry run, and with nobody to say yes", async () => {
    await site.clearLeak();
    await until(async () => (await site.connections()) === 0, "the connections to close");
    expect(await fixture.runbook(["expire", "--dry-run"])).toContain("2 hosts to restore");
    await fixture.runbook(["expire"], 2);
    expect(await fixture.limits()).toEqual([2500, 2500]);
  });

  test("then goes, one master at a time, and `last` is still the operator's latest run", async () => {
    const later = await apply(writing("later"));
    const events = jsonLines(await expire(0, "--json"));
    expect(await fixture.limits()).toEqual([2, 2]);
    expect(await first.read(CONFIG)).toBe(fixture.original);
    const undos = events.filter(({ type }) => type.startsWith("undo")).map(({ type }) => type);
    expect(undos).toEqual(Array(4).fill(["undo-intent", "undone"]).flat());
    expect(events.at(-1)).toEqual({ format: 1, type: "summary", exitCode: 0, inForce: [] });
    expect(await fixture.runbook(["show", "--format", "json"])).toContain(later);
    expect(await fixture.runbook(["show", run])).toContain("haproxy-exhaustion");
  });
});

describe("expire", () => {
  test("undoes the newest run first, after the playbook is gone", async () => {
    await afresh();
    await overdue(writing("one"));
    await overdue(writing("two"));
    await operator.sh("rm /tmp/fix.yaml");
    await expire();
    expect(await exists(first, "/srv/pool")).toBe(false);
  });

  test("leaves a fix whose check cannot run, steps aside at a lock, and keeps a fix when told to", async () => {
    const run = await overdue(writing("kept"), [{ ping: {} }]);
    const journal = await journalOf(run);
    await second.sh("systemctl stop ssh");
    expect(await expire(3)).toContain("did not pass on ncn-m002");
    await second.sh("systemctl start ssh");
    const letGo = await holdLock(site.lab, first);
    await expire(4);
    await letGo();
    expect(await journalOf(run)).toBe(journal);

    expect(await fixture.runbook(["expire", "--keep", run])).toContain("permanent");
    expect(await expire()).toContain("No temporary fix is in force");
    expect(await first.read("/srv/pool")).toBe("kept");
  });
});

describe("prune", () => {
  const stores = (host: LabHost) => host.sh("ls -I history /var/lib/runbook");
  const ids = async () => (await runsOn(operator)).map(({ run }) => run);
  let stay: string[];

  test("removes old journals, backups and drafts, but not those of an unfinished run or a fix still to expire", async () => {
    await afresh();
    const old = await apply(writing("old"));
    const temporary = await overdue(writing("for now", "/srv/other"));
    await operator.write(
      "/tmp/slow.yaml",
      "[{ hosts: masters, tasks: [shell: touch /srv/begun; until rm /srv/end; do sleep 0.1; done] }]",
    );
    const slow = site.lab.startRunbook(["apply", "/tmp/slow.yaml", "-i", site.inventory, "--yes"]);
    await until(async () => (await exists(first, "/srv/begun")) && exists(second, "/srv/begun"), "the task");
    slow.kill("SIGKILL");
    await slow.done;
    const [killed] = await ids();
    for (const run of [old, temporary, killed]) await backdate(operator, run, 31 * DAY, site.masters);
    await onEach(site.masters, (host) => host.sh("touch /srv/end; flock /run/lock/runbook.lock true"));
    const recent = await apply(writing("recent"));
    await operator.sh(
      `cd ${STATE}; mkdir .20200101-000000-old .20200101-000000-new; touch -d yesterday .*old`,
    );
    stay = [temporary, killed, recent];

    expect(await fixture.runbook(["prune", "--dry-run"])).toMatch(
      /Would remove 1 run.*unfinished.*temporary/s,
    );
    await fixture.runbook(["prune"], 2);
    expect(await ids()).toContain(old);
    const terminal = site.lab.runbookInTerminal(["prune"]);
    await terminal.waitFor("Remove them?");
    terminal.type(`yes${keys.enter}`);
    await terminal.waitFor("Removed 1 run");
    await terminal.exited;
    expect(await operator.sh(`ls -A ${STATE}`)).toBe([".20200101-000000-new", ...stay].join("\n"));
    expect(await onEach(site.masters, stores)).toEqual([stay.join("\n"), stay.join("\n")]);
  });

  test("goes on without a host that is down, and clears that one later", async () => {
    const prune = ["prune", "--yes", "--older-than", "0"];
    await second.sh("systemctl stop ssh");
    expect(await fixture.runbook(prune, 1)).toContain("ncn-m002: old backups stay");
    expect(await ids()).not.toContain(stay[2]);
    expect(await stores(first)).not.toContain(stay[2]);
    expect(await stores(second)).toContain(stay[2]);
    await second.sh("systemctl start ssh");
    await fixture.runbook(prune);
    expect(await stores(second)).toBe(stay.slice(0, 2).join("\n"));
    expect(await operator.sh(`ls ${STATE}`)).toBe(stay.slice(0, 2).join("\n"));
  });

  test("forgets a host that is gone for good", async () => {
    await afresh();
    await apply(writing("gone"));
    await second.sh("systemctl stop ssh");
    await fixture.runbook(["prune", "--yes", "--older-than", "0"], 1);
    expect(await fixture.runbook(["prune", "--yes", "--forget", "ncn-m02"], 2)).toContain("ncn-m002");
    await fixture.runbook(["prune", "--yes", "--forget", "ncn-m002"]);
    await second.sh("systemctl start ssh");
    expect(await operator.sh(`ls ${STATE}`)).toBe("");
  });

  test("keeps a damaged journal, which does not hold up the others, and expire exits 1 for it", async () => {
    const [damaged] = [await apply(writing("damaged")), await apply(writing("whole"))];
    await operator.sh(`sed -i '2s/root/toor/' ${STATE}/${damaged}/journal.jsonl`);
    // A keeper's copy would mend it.
    await onEach(site.masters, (host) => host.sh(`rm -r /var/lib/runbook/history/${damaged}`));
    expect(await fixture.runbook(["prune", "--yes", "--older-than", "0"])).toMatch(
      /Removed 1 run.*cannot be read/s,
    );
    expect(await ids()).toEqual([damaged]);
    await operator.sh(`rm ${STATE}/${damaged}/overview.json`);
    expect(await expire(1)).toContain(damaged);
  });

  test("follows a scheduled run, for that schedule's runs alone, also when it fails", async () => {
    await afresh();
    const scheduled = ["--schedule", "nightly"];
    const [own, old] = [await apply(writing("own")), await apply(writing("old"), scheduled)];
    for (const run of [own, old]) await backdate(operator, run, 31 * DAY, site.masters);
    const failing = { tasks: [{ fail: {} }] };
    const failed = await apply(failing, scheduled, 1);
    expect(await ids()).toEqual([failed, own]);
    expect(await stores(first)).toBe(own);
    await operator.sh(
      `cd ${STATE}; for copy in $(seq 30); do cp -a ${failed} ${failed}$copy; done; rm */overview.json`,
    );
    await apply(failing, scheduled, 1);
    expect(await ids()).toHaveLength(21);
    expect(await fixture.runbook(["show", "--format", "json"])).toContain(own);
  });
});

describe("apply's guards", () => {
  const detect = [{ hosts: "masters", tasks: [{ finding: "It is back" }] }];
  const counting = { tasks: [{ shell: "echo fixed >>/srv/fixes", irreversible: true }] };

  test("--max-repeats changes nothing once the fix has been needed that often on those hosts", async () => {
    await afresh();
    const fix = (host: string, exitCode: number) =>
      apply(counting, ["-l", host, "--max-repeats", "2/24h", "--metrics-file", "/tmp/fix.prom"], exitCode, {
        detect,
      });
    const earliest = await fix(first.name, 0);
    await fix(first.name, 0);
    const success = gauges(await operator.read("/tmp/fix.prom"));
    expect(success).toMatchObject({ findings: 1, hosts_changed: 1, hosts_failed: 0, last_run_exit_code: 0 });
    await fix(first.name, 3);
    expect(await first.read("/srv/fixes")).toBe("fixed\n".repeat(2));
    const { last_success_timestamp_seconds } = success;
    expect(gauges(await operator.read("/tmp/fix.prom"))).toMatchObject({
      last_success_timestamp_seconds,
      hosts_changed: 0,
      last_run_exit_code: 3,
    });
    await fix(second.name, 0);
    await backdate(operator, earliest, DAY, site.masters);
    await fix(first.name, 0);
  });

  test("--deadline ends the run and its task", async () => {
    await operator.write(
      "/tmp/slow.yaml",
      "[{ hosts: masters, tasks: [command: sleep 4004, command: touch /srv/late] }]",
    );
    expect(await fixture.apply("/tmp/slow.yaml", ["--deadline", "3s"], 1)).toContain("deadline of 3s");
    expect((await first.run("pgrep -fx 'sleep 4004' || ls /srv/late")).stdout).toBe("");
  });

  test("--metrics-file tells of a refusal, and replaces no file of another kind", async () => {
    await fixture.apply("no-such-playbook", ["--metrics-file", "/tmp/refused.prom"], 2);
    expect(gauges(await operator.read("/tmp/refused.prom"))).toMatchObject({
      last_run_exit_code: 2,
      last_success_timestamp_seconds: 0,
    });
    expect(await operator.sh("stat -c %a /tmp/refused.prom*")).toBe("644");
    for (const file of ["/dev/null", site.inventory, "/no/such/folder.prom"]) {
      expect(await fixture.apply("kubectl-cleanup", ["--metrics-file", file], 2)).toContain(
        "cannot write metrics",
      );
    }
  });
});
