import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { type LabHost, until } from "../../lab/lab.ts";
import { type Site, startSite } from "../../lab/site/start.ts";
import { CONFIG, HaproxyFixture, isAlive, onEach, startInBackground } from "./fixture.ts";

// Real systemd and HAProxy, with the lab's stand-ins for the API server and kubectl. It has no workers.
let site: Site;
let fixture: HaproxyFixture;
let first: LabHost;
let second: LabHost;
/** A copy of dash that looks like a watch, and ages on the operator's host while the other tests run. */
let oldWatch: number;
beforeAll(async () => {
  site = await startSite({ apiservers: 0, maxconn: 2, masters: 2, workers: 0, storage: 0 });
  fixture = await HaproxyFixture.at(site);
  [first, second] = [site.masters[0], site.lab.host("ncn-m002")];
  await site.lab.operator.sh("cp /bin/dash /tmp/kubectl; mkfifo /tmp/never");
  oldWatch = await startInBackground(
    site.lab.operator,
    "/tmp/kubectl -c 'read _ </tmp/never' rollout status",
  );
});
beforeEach(() => fixture.reset());
afterAll(() => site?.stop());

const withLimit = (limit: number) => fixture.original.replace("60s maxconn 2 ", `60s maxconn ${limit} `);

test("if only the processes are there, HAProxy is left as it is", async () => {
  await fixture.reset(withLimit(10));
  await site.leak(6, [second]);
  const workers = await fixture.workerIds();
  // Each has a wrapper with the same words in its command line.
  expect(await fixture.fix()).toContain("Stuck kubectl processes: 6");
  expect(await fixture.leaked()).toBe(0);
  expect(await fixture.files()).toEqual([withLimit(10), withLimit(10)]);
  expect(await fixture.workerIds()).toEqual(workers);
});

test("a skipped reload is offered again by a retry and by a resume, and the report begins with the cause", async () => {
  await site.exhaust();
  /** Types each answer at the next prompt, which must be about the task that it names. */
  async function answering(args: string[], answers: [task: string, key: string][]) {
    const terminal = site.lab.runbookInTerminal(args, { columns: 120 });
    for (const [index, [task, key]] of answers.entries()) {
      await until(() => terminal.text().split("[q] stop:").length > index + 1, terminal.text.bind(terminal));
      expect(terminal.text().split("▶").at(-1)).toContain(task);
      terminal.type(`${key}\r`);
    }
    if (args[0] === "resume") {
      await terminal.waitFor("Add that schedule");
      terminal.type("n\r");
    }
    expect(await terminal.exited, terminal.text()).toBe(args[0] === "apply" ? 130 : 0);
  }
  const skipAndFail = (key: string): [string, string][] => [
    ["Reload HAProxy", "s"],
    ['"Check the live limit" failed', key],
  ];
  const apply = ["apply", "haproxy-exhaustion", "-i", site.inventory];
  await answering(apply, [["Raise maxconn", "y"], ...skipAndFail("r"), ...skipAndFail("q")]);
  expect(await fixture.limits()).toEqual([2, 2]);

  await answering(["resume"], [["Reload HAProxy", "a"]]);
  expect([await fixture.limits(), await fixture.leaked()]).toEqual([[2500, 2500], 0]);
  const report = await fixture.runbook(["show", "--format", "markdown"]);
  expect(report.split("\n")[4]).toMatch(/^- \*\*Cause:\*\* kubectl is leaked by .*goss/);
  expect(report).toMatch(/\| kubectl processes \| 2 \| 0 \|/);
});

test("the old worker's connections count, so a run that killed nothing fails, and keeps the raised limit", async () => {
  await site.exhaust();
  const shown = await fixture.fix(["-e", "min_age=1h", "-e", "settle=0"], 1);
  expect(shown).toMatch(/k8s-api-1 +UP +0 +0 +0 +0 +2500 +0 +2\b/);
  expect(await fixture.leaked()).toBe(4);
  expect(await fixture.limits()).toEqual([2500, 2500]);
});

test("a reload that fails silently is caught, the file is restored, and the next master is not touched", async () => {
  const squatter = await startInBackground(first, "socat TCP-LISTEN:7000,fork /dev/null");
  const unloadable = `${fixture.original}\nlisten added-since\n    bind :7000\n`;
  await first.write(CONFIG, unloadable);
  await site.exhaust();
  // The undo's own reload fails for the same reason, and that takes a person.
  const shown = await fixture.fix([], 3);
  expect(shown).toContain("no new worker");
  expect(shown).toMatch(/cannot bind socket/);
  expect(await fixture.files()).toEqual([unloadable, fixture.original]);
  expect(await fixture.limits()).toEqual([2, 2]);
  expect(await fixture.leaked()).toBe(0);
  await first.sh(`kill ${squatter}`);
});

test("a new worker with the old limit is caught, and the file is restored", async () => {
  await first.sh(
    `cp ${CONFIG} /etc/haproxy/other.cfg; echo CONFIG=/etc/haproxy/other.cfg >/etc/default/haproxy`,
  );
  await first.sh("systemctl restart haproxy");
  await site.exhaust();
  const wrongFile = ["-e", `haproxy_config=${CONFIG}`];
  expect(await fixture.fix(wrongFile, 1)).toContain("HAProxy runs with a limit of 2, not 2500");
  expect(await fixture.leaked()).toBe(0);
  expect(await fixture.files()).toEqual([fixture.original, fixture.original]);
  await first.sh("rm /etc/default/haproxy");
});

test("a file that HAProxy would refuse is never put in place", async () => {
  const broken = `${fixture.original}    rspadd X\n`;
  await first.write(CONFIG, broken);
  expect(await fixture.fix(["--force"], 1)).toContain("rspadd");
  expect(await fixture.files()).toEqual([broken, fixture.original]);
});

test("a limit on a server line, or on a later default-server line, is raised too", async () => {
  const layered = (limit: number) =>
    fixture.original
      .replace(/ +server k8s-api-1 .*/, `$& maxconn ${limit}`)
      .replace(/ +server k8s-api-2 /, `    default-server maxconn ${limit}\n$&`);
  await fixture.reset(layered(3));
  await fixture.fix(["--force"]);
  expect(await fixture.files()).toEqual([layered(2500), layered(2500)]);
  expect(await fixture.limits()).toEqual([2500, 2500]);
});

test("when the incident returns with the limit still raised, it says so and goes on to the kill", async () => {
  await fixture.reset(withLimit(3));
  await site.exhaust();
  const workers = await fixture.workerIds();
  expect(await fixture.fix(["-e", "maxconn=2"])).toContain("The limit is already 3");
  expect(await fixture.files()).toEqual([withLimit(3), withLimit(3)]);
  expect(await fixture.workerIds()).toEqual(workers);
  expect(await fixture.leaked()).toBe(0);
});

test("an edit that someone made and never loaded is loaded", async () => {
  await site.exhaust();
  await onEach(site.masters, (master) => master.write(CONFIG, withLimit(2500)));
  await fixture.fix();
  expect(await fixture.limits()).toEqual([2500, 2500]);
});

test("a bypass that cannot be written does not keep the fix from running", async () => {
  await site.exhaust();
  const shown = await fixture.fix(["-e", "bypass=true", "-e", "bypass_kubeconfig=/nowhere/admin.conf"]);
  expect(shown).toContain("there is no folder /nowhere");
  expect([await fixture.leaked(), await fixture.limits()]).toEqual([0, [2500, 2500]]);
});

test.each([
  ["the first master", "masters: { hosts: { gone: , ncn-m001: , ncn-m002: } }"],
  ["a worker", "masters: { hosts: { ncn-m001: , ncn-m002: } }\nworkers: { hosts: { gone: } }"],
])("%s is dead, and the others are fixed", async (_, groups) => {
  // An address on the lab's own network that no host has.
  await site.lab.operator.write(
    "/root/dead.yml",
    `${groups}\nall: { hosts: { gone: { ansible_host: 10.252.1.99 } } }\n`,
  );
  await site.exhaust();
  const shown = await fixture.runbook(
    ["apply", "haproxy-exhaustion", "-i", "/root/dead.yml", "--yes", "-T", "2"],
    1,
  );
  expect(shown).toMatch(/unreachable/);
  expect([await fixture.leaked(), await fixture.limits()]).toEqual([0, [2500, 2500]]);
});

test("a master whose HAProxy is down is reported and still loses its processes, and the other is fixed", async () => {
  await site.leak(4);
  await second.sh("systemctl stop haproxy");
  expect(await fixture.fix([], 1)).toContain("HAProxy does not answer at /var/lib/haproxy/stats");
  expect([await fixture.leaked(), await fixture.limits([first])]).toEqual([0, [2500]]);
});

test("kubectl-cleanup spares the young, and never touches HAProxy", async () => {
  const { operator } = site.lab;
  const workers = await fixture.workerIds();
  const age = async () => Number(await operator.sh(`ps -o etimes= -p ${oldWatch}`));
  await until(async () => (await age()) >= 30, "a process to grow old");
  await site.leak(2);
  await operator.write("/root/more.yml", "workers: { hosts: { operator: } }\n");
  expect(await fixture.apply("kubectl-cleanup", ["-i", "/root/more.yml"])).toMatch(/nothing to fix/i);
  await fixture.apply("kubectl-cleanup", ["-i", "/root/more.yml", "-e", `min_age=${(await age()) - 1}s`]);
  expect([await isAlive(operator, oldWatch), await fixture.leaked()]).toEqual([false, 2]);
  expect(await fixture.workerIds()).toEqual(workers);
});

test("kubectl-cleanup kills none on a host above max_kills, and cleans the others", async () => {
  await site.leak(2, [first]);
  await site.leak(1, [second]);
  const shown = await fixture.apply("kubectl-cleanup", ["-e", "min_age=0", "-e", "max_kills=1"], 1);
  expect(shown).toContain("matches 2 processes, above the limit of 1");
  expect([await fixture.leaked([first]), await fixture.leaked([second])]).toEqual([2, 0]);
});
