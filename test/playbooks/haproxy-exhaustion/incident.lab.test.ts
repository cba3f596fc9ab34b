import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { keys, until } from "../../lab/lab.ts";
import { type Site, startSite } from "../../lab/site/start.ts";
import { BYPASS, CONFIG, HaproxyFixture, isAlive, onEach, startInBackground } from "./fixture.ts";

let site: Site;
let fixture: HaproxyFixture;
beforeAll(async () => {
  site = await startSite({ apiservers: 1, maxconn: 3, workers: 1 });
  fixture = await HaproxyFixture.at(site);
});
afterAll(() => site?.stop());

const thrice = <T>(value: T) => [value, value, value];
const raised = () => fixture.original.replace("slowstart 60s maxconn 3 ", "slowstart 60s maxconn 2500 ");
/** Every file with its time, but for those that etcd writes by itself. */
const snapshots = () =>
  onEach(site.lab.hosts, async (host) =>
    Object.entries(await host.snapshot({ times: true })).filter(
      ([path]) => !path.startsWith("/var/lib/etcd/"),
    ),
  );
const getNodes = async (...flags: string[]) => (await site.kubectl(["get", "nodes", ...flags])).code;

describe("the incident, from the first look to the rollback", () => {
  test("a healthy site is left alone, with its handful of watches", async () => {
    await site.leak(2);
    expect(await fixture.fix()).toMatch(/nothing to fix/i);
    expect(await fixture.leaked()).toBe(2);
    expect(await fixture.files()).toEqual(thrice(fixture.original));
  });

  test("a dry run shows the numbers, the diff and the processes, and writes nothing", async () => {
    await site.exhaust();
    expect((await site.kubectl(["get", "--raw", "/readyz", "--request-timeout=1s"])).code).toBe(1);
    const before = await snapshots();
    const shown = await fixture.fix(["--dry-run", "-e", "bypass=true"]);
    expect(shown).toContain("HAProxy is full: 9 connections to k8s-api, at a limit of 3 a server");
    expect(shown).toMatch(/\+ +default-server .* maxconn 2500 /);
    expect(shown).toMatch(/root +- +\/usr\/bin\/kubectl rollout status/);
    expect(shown).toContain("depends on");
    expect(await snapshots()).toEqual(before);
    expect(await fixture.leaked()).toBe(9);
    expect(await fixture.limits()).toEqual(thrice(3));
  });

  test("the fix raises the limit on every master, kills the leak and nothing else, and names its source", async () => {
    const [master] = site.masters;
    const bystanders = [
      await startInBackground(master, "python3 -c 'import time; time.sleep(300)' kubectl rollout status"),
      await startInBackground(master, "bash -c 'exec -a \"vi kubectl rollout status\" sleep 300'"),
      await startInBackground(master, "socat -u TCP:127.0.0.1:2381 /dev/null"),
    ];
    const unit = () =>
      onEach(site.masters, (host) => host.sh("systemctl show -p MainPID -p InvocationID haproxy"));
    const [units, storage] = [await unit(), await fixture.files(site.storage)];

    const shown = await fixture.fix();
    expect(await getNodes()).toBe(0);
    expect(await fixture.files()).toEqual(thrice(raised()));
    expect(await fixture.limits()).toEqual(thrice(2500));
    expect(await fixture.leaked()).toBe(0);
    expect(
      await onEach(site.nodes, async (node) => (await node.run("pgrep -c 'log_run|^tee$'")).stdout),
    ).toEqual(site.nodes.map(() => "0\n"));
    // The last bystander is a client of etcd, which a restart would have cut off.
    for (const pid of bystanders) expect(await isAlive(master, pid)).toBe(true);
    expect(await unit()).toEqual(units);
    expect(await fixture.files(site.storage)).toEqual(storage);
    expect(shown).toMatch(/goss > bash \S+\/log_run\.sh > kubectl \(in goss-servers\.service\)/);
    expect(shown).toMatch(/cannot be undone/i);
    expect(shown).toContain("runbook rollback");
    await master.sh(`kill ${bystanders.join(" ")}`);
  });

  test("a second run changes nothing", async () => {
    const workers = await fixture.workerIds();
    expect(await fixture.fix()).toMatch(/nothing to fix/i);
    expect(await fixture.files()).toEqual(thrice(raised()));
    expect(await fixture.workerIds()).toEqual(workers);
  });

  test("a rollback restores each file and the live limit", async () => {
    await fixture.runbook(["rollback", "--yes"]);
    expect(await fixture.files()).toEqual(thrice(fixture.original));
    expect(await fixture.limits()).toEqual(thrice(3));
  });
});

describe("the bypass", () => {
  const serverOf = (copy: string) => /server: (.*)/.exec(copy)?.[1];

  test("comes first, shows its key nowhere, and stays after a rollback to it", async () => {
    await site.exhaust();
    const shown = await fixture.fix(["-e", "bypass=true", "--diff", "-vvv"]);
    for (const master of site.masters) {
      expect(await master.sh(`stat -c '%a %U' ${BYPASS}`)).toBe("600 root");
      const { stdout } = await site.kubectl(["get", "nodes", "--kubeconfig", BYPASS], { on: master });
      expect(stdout).toContain("ncn-w001");
    }
    const copy = await site.masters[0].read(BYPASS);
    const original = await site.masters[0].read("/etc/kubernetes/admin.conf");
    expect(copy).toBe(original.replace(`${site.vip}:6442`, `${site.masters[0].address}:6443`));
    const key = String(/client-key-data: (\S+)/.exec(copy)?.[1]).slice(60, 120);
    const journals = await site.lab.operator.sh("find ~/.local/state/runbook -type f -exec cat {} +");
    expect(journals).toContain(BYPASS);
    expect(shown + journals).not.toContain(key);

    await fixture.runbook(["rollback", "--to", "Bypass HAProxy", "--yes"]);
    expect(await fixture.limits()).toEqual(thrice(3));
    expect(await site.masters[0].read(BYPASS)).toBe(copy);
    await fixture.runbook(["rollback", "--yes"]);
    expect((await site.masters[0].run(`test -e ${BYPASS}`)).code).toBe(1);
  });

  // ncn-m002 relays to the first API server, whose certificate does not cover ncn-m002.
  test("works alone with HAProxy down, at an address that answers and that the certificate covers", async () => {
    const [first, second, third] = [site.masters[0], site.lab.host("ncn-m002"), site.lab.host("ncn-m003")];
    await first.sh("systemctl stop haproxy");
    await third.sh("systemctl stop kube-apiserver");
    await fixture.apply("apiserver-bypass");
    expect(await onEach([second, third], async (master) => serverOf(await master.read(BYPASS)))).toEqual(
      [first, first].map(({ address }) => `https://${address}:6443`),
    );
    const written = () => onEach(site.masters, (master) => master.sh(`stat -c '%i %y' ${BYPASS}`));
    const before = await written();
    await fixture.apply("apiserver-bypass");
    expect(await written()).toEqual(before);
    await third.sh("systemctl start kube-apiserver");
    await until(async () => (await third.sh("ss -Hltn sport = :6443")) !== "", "the relay");
  });
});

test("kill_all takes every kubectl, which is otherwise spared", async () => {
  await fixture.reset();
  const worker = site.lab.host("ncn-w001");
  const watch = await startInBackground(worker, "kubectl get nodes --watch");
  await site.leak(1, [worker]);
  await fixture.fix(["-e", "normal=0"]);
  expect([await fixture.leaked(), await isAlive(worker, watch)]).toEqual([0, true]);
  await fixture.fix(["-e", "normal=0", "-e", "kill_all=true"]);
  expect(await isAlive(worker, watch)).toBe(false);
});

test("at a terminal, each change is shown and waits for a yes", async () => {
  await fixture.reset();
  await site.exhaust();
  const terminal = site.lab.runbookInTerminal(["apply", "haproxy-exhaustion", "-i", site.inventory], {
    columns: 160,
  });
  let answered = 0;
  const prompt = () =>
    until(
      () => terminal.text().split("Go ahead?").length > answered + 1,
      () => terminal.text(),
    );
  const answer = (key: string) => {
    answered++;
    terminal.type(key + keys.enter);
  };

  await prompt();
  expect(terminal.screen()).toMatch(/\+ +default-server .* maxconn 2500 /);
  expect(await site.masters[0].read(CONFIG)).toBe(fixture.original);
  for (const _ of site.masters) {
    answer("y");
    await prompt();
    expect(terminal.screen()).toContain("systemctl reload haproxy");
    answer("y");
    await prompt();
  }
  expect(terminal.screen()).toContain("CANNOT be undone");
  expect(terminal.text()).toMatch(/pid +age +user +terminal +command/);
  expect([await getNodes(), await fixture.leaked()]).toEqual([0, 9]);
  answer("y");
  await terminal.waitFor("Add that schedule");
  answer("n");
  expect(await terminal.exited, terminal.text()).toBe(0);
  expect(await fixture.leaked()).toBe(0);
});
