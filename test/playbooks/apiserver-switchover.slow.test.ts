import { afterAll, beforeAll, expect, test } from "vitest";
import {
  DOWNFILE,
  GRACE_PERIOD,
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
import { confirmedIn, runbook } from "./apiserver-commands.ts";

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

test("a restart gets the pod's grace period, or a longer one that is asked for", async () => {
  const plan = (...flags: string[]) => apply(["--force", "--dry-run", "-l", second.name, ...flags]);
  await second.write(GRACE_PERIOD, "160\n");
  expect(await plan("-e", "grace=135")).toContain("~ crictl stop --timeout 160 ");
  expect(await plan("-e", "grace=200")).toContain("~ crictl stop --timeout 200 ");
  await second.write(GRACE_PERIOD, "4\n");
});

/** Puts a script before a master's program of that name, for the time of `work`. */
async function withProgram<T>(master: LabHost, name: string, script: string, work: () => Promise<T>) {
  await master.write(`/usr/local/sbin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  return work().finally(() => master.sh(`rm /usr/local/sbin/${name}`));
}

test("rules or a readiness that cannot be read are neither an all-clear nor a finding", async () => {
  const output = await withProgram(second, "nft", "echo 'Operation not permitted' >&2; exit 1", () =>
    withProgram(third, "curl", "echo 'Unauthorized HTTP 401'", () => apply([], 1)),
  );
  expect(output).toContain("nft list tables failed: Operation not permitted");
  expect(output).toContain("does not tell whether the API server is ready: Unauthorized HTTP 401");
  expect(output).not.toMatch(/Nothing to fix|No rule in gcp-vips|is not ready/);
});

test("the only master is not restarted, even if forced", async () => {
  const before = await processes();
  await lab.operator.write("/root/one-master", `[masters]\n${second.name}\n`);
  expect(await apply(["--force", "-i", "/root/one-master"], 1)).toContain("There is no other master.");
  expect([await processes(), await hasDownfile(second)]).toEqual([before, false]);
});

test("a service that has not run since the boot is started, and no sound API server is restarted for it", async () => {
  const before = await processes();
  await second.sh("systemctl stop openshift-gcp-routes; rmdir /run/cloud-routes");
  expect(await apply()).toContain("openshift-gcp-routes is not running");
  expect([await processes(), await hasLocalRule(second)]).toEqual([before, true]);
});

test("a server that answers with a failed check is named and waited for, and not restarted", async () => {
  const before = await processes();
  const flags = ["-l", second.name, "-e", "start_timeout=0"];
  const output = await withProgram(second, "curl", "printf '[-]etcd failed\\n HTTP 500'", () =>
    apply(flags, 1),
  );
  expect(output).toContain("API server not ready (etcd, HTTP 500)");
  expect(output).toContain("The API server is not ready, and gets no signal");
  await runbook(lab, ["rollback", "-y"]);
  expect([await processes(), await hasDownfile(second)]).toEqual([before, false]);
  await until(() => hasLocalRule(second), "the local rule");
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

test("nor with no kubelet, or if the state changes after the first checks", async () => {
  const before = await processes();
  const attempt = () => apply(["--force", "-l", second.name], 1);
  await second.sh("systemctl stop kubelet");
  expect(await attempt()).toContain("kubelet is inactive, so nothing would start the pod again");
  await second.sh("systemctl start kubelet");

  const loseThird = `ssh ${third.name} systemctl stop openshift-gcp-routes </dev/null; exec /usr/bin/crictl "$@"`;
  expect(await withProgram(second, "crictl", loseThird, attempt)).toContain(
    `"Check that they still can" failed: Not ready for clients of the virtual IP: ${third.name}`,
  );
  await third.sh("systemctl start openshift-gcp-routes");
  await until(() => hasLocalRule(third), "the third master's rules");

  // The server begins to shut down once the stop is planned, as it might while the prompt waits.
  const drains = `[ -e /run/planned ] && exec echo '[-]shutdown failed HTTP 500'
    [ -e /run/inspected ] && : >/run/planned; exec /usr/bin/curl "$@"`;
  const marks = '[ "$1" != inspect ] || : >/run/inspected; exec /usr/bin/crictl "$@"';
  expect(
    await withProgram(second, "crictl", marks, () => withProgram(second, "curl", drains, attempt)),
  ).toContain("got no signal, since its state has changed to: stopping");
  await runbook(lab, ["rollback", "-y"]);
  expect([await processes(), await hasDownfile(second)]).toEqual([before, false]);
  await until(() => hasLocalRule(second), "the local rule");
});

/** The second master's API server seems hung until it is restarted, with no timeout to wait out. */
async function whileSeemingHung<T>(work: () => Promise<T>) {
  const timesOut = `case $* in */readyz*) [ ! -d /proc/${await processOf(second)} ] || exit 28 ;; esac
exec /usr/bin/curl "$@"`;
  await second.sh("systemctl stop apiserver-watcher");
  return withProgram(second, "curl", timesOut, work);
}

test("with no other API server to go to, clients are not led away", async () => {
  const output = await whileSeemingHung(() => apply(["-i", "/root/one-master"], 1));
  expect(output).toContain("There is no other master.");
  expect(await hasDownfile(second)).toBe(false);
});

test("without --force only a hung server is restarted", async () => {
  const before = await processes();
  await whileSeemingHung(apply);
  expect((await processes()).map((id, index) => id === before[index])).toEqual([true, false, true]);
  expect([await readWorks(second), await hasDownfile(second)]).toEqual([true, false]);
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

test("if forced all are restarted in turn, and no read through the virtual IP fails", async () => {
  await third.write(SHUTDOWN_DELAY, "DELAY=10m\n");
  const before = await processes();
  const readers = [first, third].map(keepReading);
  const fix = apply(["--force"]);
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
