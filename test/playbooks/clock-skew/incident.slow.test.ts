import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { CONFIGS, follows, setClock, startClocks } from "../../lab/incidents/clock-skew/site.ts";
import { keys, type Lab, type LabHost } from "../../lab/lab.ts";
import { operatorAt } from "../operator.ts";

let lab: Lab;
let [upstream, master, server, worker]: LabHost[] = [];
beforeAll(async () => {
  lab = await startClocks();
  [upstream, master, server, worker] = lab.hosts;
});
afterAll(() => lab?.stop());
beforeEach(async () => {
  for (const host of [upstream, server, master, worker]) {
    await host.sh(
      `cat >/etc/chrony/chrony.conf; rm -f /etc/clock-*; systemctl reset-failed
      [ -L /etc/systemd/system/multi-user.target.wants/chronyd.service ] || systemctl -q enable chronyd
      systemctl restart chronyd`,
      { input: CONFIGS[host.name] },
    );
    if (host !== upstream) await follows(host);
  }
});

const { runbook, diagnose } = operatorAt(() => lab);
// A loaded machine delays packets by more than Ceph would allow.
const LIMIT = ["-e", "max_offset_ms=700"];
const APPLY = ["apply", "clock-skew", ...LIMIT];
const apply = async (flags: string[] = [], code = 0) =>
  (await runbook([...APPLY, "--yes", ...flags], code)).replace(/\s+/g, " ");
const stop = (host: LabHost) => host.sh("systemctl stop chronyd");
/** Each daemon's PID, or 0, and whether its clock is wrong or was stepped. */
const state = () =>
  Promise.all(
    lab.hosts.map((host) => host.sh("systemctl show --value -p MainPID chronyd; echo /etc/clock-*")),
  );

async function refused(flags: string[] = []) {
  const before = await state();
  const said = await apply(flags, 1);
  expect(await state()).toEqual(before);
  return said;
}

test("a healthy site is left alone, also under --force and with a node that has no chrony", async () => {
  await worker.sh("systemctl -q disable --now chronyd");
  const look = async () => [
    await state(),
    Object.entries(await master.snapshot()).filter(([path]) => !path.includes("runbook")),
  ];
  const before = await look();
  expect(await apply()).toContain("Nothing to fix");
  await apply(["--force"]);
  expect(await look()).toEqual(before);

  await setClock(worker, "-600");
  expect(await refused()).toMatch(/behind those of most other hosts\. chrony does not keep this host's time/);
});

test("stopped daemons are started, the time server first, and a rollback stops them", async () => {
  await Promise.all([server, master].map(stop));
  expect((await diagnose(LIMIT)).confirmed).toEqual(["clock-skew"]);
  expect(await apply()).toMatch(/Start chronyd anew changed ncn-m002.*Start chronyd anew changed ncn-m001/);
  await runbook(["rollback", "--yes"]);
  expect((await state()).map((one) => one.startsWith("0\n"))).toEqual([false, true, true, false]);
});

test("a start that would step the clock needs a word", async () => {
  await stop(worker);
  await setClock(worker, "+90");
  const step = "A start of chronyd on ncn-w001 may step its clock back by 1m 30s";
  expect(await refused(["--force"])).toContain(`${step}. After a large step back`);
  const before = await state();
  await runbook(["resume", "--yes"], 1);
  expect(await runbook([...APPLY, "--dry-run", "-l", "ncn-w001"])).toContain(step);
  expect(await state()).toEqual(before);
  await apply(["-e", "allow_step=true"]);
  expect(await worker.read("/etc/clock-stepped")).toBe("+90");
});

test("at a terminal it asks, and holds to the step that was shown", async () => {
  await stop(worker);
  await setClock(worker, "-40");
  const terminal = lab.runbookInTerminal([...APPLY, "--yes", "-l", "ncn-w001"], { columns: 200, rows: 60 });
  await terminal.waitFor(/forward by 40s[\s\S]*Type "step"/);
  await setClock(worker, "-400");
  terminal.type(`step${keys.enter}`);
  expect(await terminal.exited, terminal.text()).toBe(1);
  expect(terminal.text()).toContain("forward by 6m 40s, which was not allowed");
  expect(await runbook(["resume", "--yes"], 1)).toMatch(/forward by 6m 40s\.\s+Nobody has allowed that/);
  expect((await state())[3]).toMatch(/^0\n/);
});

test("a running daemon's large offset is stepped only if allowed, and a small one is waited for", async () => {
  await setClock(worker, "+3");
  await worker.sh("systemctl restart chronyd");
  await follows(worker);
  expect(await refused(["-l", "ncn-w001", "-e", "settle=10"])).toContain("is to be stepped back by 3s");
  const run = lab.startRunbook([...APPLY, "--yes", "-l", "ncn-w001"], { input: "" });
  await run.waitFor("Wait until the offset stays small");
  await worker.sh("rm /etc/clock-error; systemctl restart chronyd");
  expect(await run.done).toMatchObject({ code: 0, stdout: expect.not.stringContaining("Step the clock") });
});

test("a daemon whose sources are offline is restarted, unless its configuration is bad or none answers", async () => {
  const only = ["-l", "ncn-w001"];
  await worker.sh("sed -i 's/iburst/iburst offline/' /etc/chrony/chrony.conf; systemctl restart chronyd");
  await worker.write("/etc/chrony/chrony.conf", `${CONFIGS["ncn-w001"]}sever typo\n`);
  expect(await refused(only)).toMatch(
    /follows no source, and serves its own clock\. chronyd would not start: .*line 6/,
  );
  await worker.write("/etc/chrony/chrony.conf", CONFIGS["ncn-w001"].replace("ncn-m002", "operator"));
  expect(await refused(only)).toContain("No time source answers (operator");
  await worker.write("/etc/chrony/chrony.conf", CONFIGS["ncn-w001"]);
  expect(await runbook(["resume", "--yes"])).toContain("systemctl restart chronyd");
});

test("a time server does not take its clients with it unasked", async () => {
  await stop(server);
  await setClock(worker, "+90");
  await worker.sh("systemctl restart chronyd");
  expect(await refused()).toMatch(/Once ncn-m002 answers, chronyd may step the clock of ncn-w001/);

  await Promise.all([upstream, master, worker].map(stop));
  await worker.sh("rm /etc/clock-error");
  await setClock(server, "+3600");
  expect(await refused(["-e", "allow_step=true"])).toContain("the others would be set to its time");
});

test("a daemon that hangs is restarted, and a rollback does not restart it again", async () => {
  await worker.sh("systemctl kill -s STOP chronyd");
  expect(await apply(["-l", "ncn-w001"])).toMatch(/chronyd does not answer.*systemctl restart chronyd/);
  const before = await state();
  await runbook(["rollback", "--yes"]);
  expect(await state()).toEqual(before);
});

test("a clock that was set by a few seconds since the last poll is found, also with no node to compare with", async () => {
  await setClock(worker, "+4");
  for (const flags of [[], ["-l", "ncn-w001"]])
    expect(await refused(flags)).toContain("ahead of ncn-m002, and chronyd has not noticed");
});

test("a time server that serves its own clock is restarted only if its source answers", async () => {
  await stop(upstream);
  await server.sh("systemctl restart chronyd");
  await server.sh("chronyc offline");
  for (const client of [master, worker]) {
    await client.sh("systemctl restart chronyd");
    await follows(client);
  }
  expect(await apply()).toContain("Nothing to fix");
  await upstream.sh("systemctl start chronyd");
  expect(await apply()).toMatch(/follows no source, and serves its own clock.*systemctl restart chronyd/);
  await follows(server);
});
