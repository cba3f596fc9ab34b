import { afterAll, beforeAll, expect, test } from "vitest";
import {
  DOWNFILE,
  hang,
  hasLocalRule,
  isReady,
  ONE_READ,
  SHORT_WAITS,
  SHUTDOWN_DELAY,
  startGcpSite,
} from "../lab/incidents/apiserver/gcp-site.ts";
import { type Lab, type LabHost, until } from "../lab/lab.ts";
import { virtualAddress } from "../lab/network.ts";
import { confirmedIn, runbook } from "./apiserver-console.ts";

// The tests follow one story, since each restart of an API server takes seconds.
let lab: Lab;
let [first, second, third]: LabHost[] = [];
beforeAll(async () => {
  ({ lab } = await startGcpSite());
  [first, second, third] = lab.hosts;
});
afterAll(() => lab?.stop());

const apply = (flags: string[] = [], exitCode = 0) =>
  runbook(
    lab,
    ["apply", "apiserver-switchover", "-y", "-e", SHORT_WAITS, "-e", "verify_reads=3", ...flags],
    exitCode,
  );
const diagnose = () => confirmedIn(lab, ["-e", "request_timeout=3"]);
const processOf = (master: LabHost) => master.sh("systemctl show --value --property MainPID kube-apiserver");
const processes = () => Promise.all(lab.hosts.map(processOf));
const hasDownfile = async (master: LabHost) => (await master.run(`test -e ${DOWNFILE}`)).code === 0;
const readWorks = async (master: LabHost) => (await master.start(["bash", "-lc", ONE_READ]).done).code === 0;

/** Reads through the virtual IP, each on a new connection, until it is ended. It prints each status. */
function keepReading(master: LabHost) {
  const read = `--silent --insecure --max-time 20 --rate 10/s --header Connection:close --write-out %{stderr}%{http_code}\\n`;
  return master.start(["curl", ...read.split(" "), `https://${virtualAddress}:6443/version?[1-9999]`]);
}

test("a healthy site has no incident, and is left alone", async () => {
  const before = await processes();
  expect(await diagnose()).toEqual([]);
  expect(await apply()).toContain("Nothing to fix");
  expect(await apply(["--force", "--dry-run"])).toContain("~ crictl stop --timeout");
  expect(await processes()).toEqual(before);
});

test("a routes service that knows no downfiles is refused", async () => {
  await second.sh("mv /run/cloud-routes /run/elsewhere");
  expect(await apply([], 1)).toContain("Upgrade to OpenShift 4.5");
  await second.sh("mv /run/elsewhere /run/cloud-routes");
});

test("a stopped service and a forgotten downfile are mended, and a rollback does not stop the service", async () => {
  const before = await processes();
  await second.sh("systemctl stop openshift-gcp-routes");
  await third.write(DOWNFILE, "");
  const output = await apply(["--skip-tags", "restart"]);
  expect(output).toContain("openshift-gcp-routes is not running");
  expect(output).toContain("keeps this master's clients from it");
  expect(await Promise.all(lab.hosts.map(hasLocalRule))).toEqual([true, true, true]);
  expect(await processes()).toEqual(before);

  await runbook(lab, ["rollback", "-y"]);
  expect([await hasLocalRule(second), await hasDownfile(third)]).toEqual([true, true]);
  await third.sh(`rm ${DOWNFILE}`);
  await until(() => hasLocalRule(third), "the local rule");
});

test("nothing is restarted while the balancer does not carry the master's clients", async () => {
  const before = await processes();
  const rule = `from ${second.address} prohibit priority 1`;
  await lab.operator.sh(`ip rule add ${rule}`);
  const output = await apply(["--force", "-l", second.name], 1);
  await lab.operator.sh(`ip rule delete ${rule}`);
  expect(output).toContain('not restarted, since "Check that its clients reach the API without it" failed');
  expect([await processes(), await hasDownfile(second)]).toEqual([before, false]);
  await until(() => hasLocalRule(second), "the local rule");
});

test("nor while the local rule stays, or the API server is in no container", async () => {
  const before = await processes();
  const attempt = (...flags: string[]) => apply(["--force", "-l", second.name, ...flags], 1);
  await second.sh("systemctl kill --signal STOP openshift-gcp-routes");
  expect(await attempt("-e", "route_timeout=0")).toContain(
    'not restarted, since "Wait for the local rule to go',
  );
  await second.sh("systemctl kill --signal CONT openshift-gcp-routes; ln -s /bin/true /usr/local/bin/crictl");
  expect(await attempt()).toContain(`since "Find the API server's container" failed`);
  await second.sh("rm /usr/local/bin/crictl");
  expect([await processes(), await hasDownfile(second)]).toEqual([before, false]);
  await until(() => hasLocalRule(second), "the local rule");
});

test("a hung API server cuts off its master's clients, and no other is restarted before it", async () => {
  const before = await processes();
  await hang(second);
  const [broken, sound, confirmed] = await Promise.all([readWorks(second), readWorks(first), diagnose()]);
  expect([broken, sound, confirmed]).toEqual([false, true, ["apiserver-switchover"]]);
  expect(await apply(["--force", "-l", first.name], 1)).toContain(
    "Not ready for clients of the virtual IP: ncn-m002",
  );
  expect(await processes()).toEqual(before);
});

test("all are restarted in turn, and no read through the virtual IP fails", async () => {
  await third.write(SHUTDOWN_DELAY, "DELAY=10m\n");
  const before = await processes();
  const readers = [first, third].map(keepReading);
  const fix = apply();
  await until(async () => !(await hasLocalRule(second)), "its clients to be led away");
  readers.push(keepReading(second));
  await fix;
  for (const reader of readers) {
    reader.kill("SIGTERM");
    expect([...new Set((await reader.done).stderr.trim().split("\n"))]).toEqual(["200"]);
  }
  expect((await processes()).filter((id) => before.includes(id))).toEqual([]);
  for (const master of lab.hosts) {
    const state = [isReady, hasLocalRule, hasDownfile, readWorks].map((look) => look(master));
    expect(await Promise.all(state)).toEqual([true, true, false, true]);
  }
});

test("a server that is shutting down gets no second signal, and keeps its downfile until a rollback", async () => {
  const before = await processOf(third);
  await third.sh(`systemctl stop apiserver-watcher; kill ${before}`);
  await until(async () => !(await isReady(third)), "it to fail its check");
  expect(await apply(["-e", "start_timeout=1"], 1)).toContain("waiting until now.ready");
  expect([await processOf(third), await hasDownfile(third), await readWorks(third)]).toEqual([
    before,
    true,
    true,
  ]);
  await runbook(lab, ["rollback", "-y"]);
  expect(await hasDownfile(third)).toBe(false);
});
