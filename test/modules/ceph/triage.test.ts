import { expect, test } from "vitest";
import { parseCluster } from "../../../src/modules/ceph/cluster.ts";
import { hasSettled } from "../../../src/modules/ceph/codes.ts";
import { parseCrashes } from "../../../src/modules/ceph/crashes.ts";
import type { Status } from "../../../src/modules/ceph/status.ts";
import { triage } from "../../../src/modules/ceph/triage.ts";
import { printed, recorded } from "./recorded.ts";

const check = (code: string, more = {}) => ({
  code,
  severity: "HEALTH_WARN",
  message: "so",
  details: [],
  muted: false,
  ...more,
});

/** The recorded cluster, with osd.1 failed. */
function site() {
  const cluster = parseCluster(printed(recorded("osd-down")));
  const hosts = ["ncn-s001", "ncn-s002", "ncn-s003"].map(
    (host): Status => ({
      ...{ host, hostname: host, present: true, fsid: cluster.fsid, read_only: false, cluster },
      ...{
        problem: null,
        hangs: false,
        monitor_state: null,
        crashes: parseCrashes(printed(recorded("crashes"))),
      },
      units: cluster.daemons
        .filter((daemon) => daemon.host === host)
        .map(({ name, up }) => ({
          ...{ name, unit: name, fsid: null, result: "signal", run: "1", age: 900, hold: null },
          state: up ? "running" : "failed",
        })),
    }),
  );
  const unit = (name = "osd.1") => hosts.flatMap(({ units }) => units).find((one) => one.name === name);
  const daemon = (name = "osd.1") => cluster.daemons.find((one) => one.name === name);
  const judge = (wishes = {}) => triage(hosts, { restart: [], leave: [], patience: 300, ...wishes });
  const restarts = (wishes = {}) => judge(wishes).restart.map(({ name }) => name);
  return { cluster, hosts, unit, daemon, judge, restarts };
}

type Site = ReturnType<typeof site>;
const set = Object.assign;

test.each<[string, boolean, (site: Site) => unknown]>([
  ["its unit is masked", false, ({ unit }) => set(unit(), { hold: "masked" })],
  ["in maintenance", false, ({ unit }) => set(unit(), { hold: "maintenance" })],
  [
    "in maintenance",
    false,
    ({ cluster }) =>
      cluster.checks.push(check("HOST_IN_MAINTENANCE", { details: ["ncn-s002.nmn is in maintenance"] })),
  ],
  ["it is destroyed", false, ({ daemon }) => daemon().marks.push("destroyed")],
  ["noup", false, ({ cluster }) => cluster.flags.push("noup")],
  ["systemd is stopping it", false, ({ unit }) => set(unit(), { state: "stopping" })],
  ["no host of this run has its unit", false, ({ daemon }) => set(daemon(), { host: "ncn-s009" })],
  ["marked it out", true, ({ daemon }) => daemon().marks.push("out")],
  ["has the flag noout", true, ({ daemon }) => daemon().marks.push("noout")],
  ["did not crash", true, ({ unit }) => set(unit(), { state: "stopped" })],
  ["disabled", true, ({ unit }) => set(unit(), { hold: "disabled" })],
  ["may still be coming up", true, ({ unit }) => set(unit(), { state: "running", age: 20 })],
])("leaves an OSD alone with the words %j; restart lifts that: %s", (words, lifted, change) => {
  const one = site();
  change(one);
  const { troubles, remarks } = one.judge();
  expect(one.restarts()).toEqual([]);
  expect([...troubles, ...remarks].find((line) => line.startsWith("osd.1"))).toContain(words);
  expect(one.restarts({ restart: ["osd.1"] })).toEqual(lifted ? ["osd.1"] : []);
});

test("starts an OSD that Ceph took out by itself, though no code tells of it", () => {
  const { cluster, daemon, restarts } = site();
  cluster.checks = [];
  daemon().marks.push("out", "autoout");
  expect(restarts()).toEqual(["osd.1"]);
  expect(restarts({ leave: ["osd.1"] })).toEqual([]);
});

test("takes the dead first, monitors before others, and the living last", () => {
  const { unit, restarts } = site();
  for (const name of ["mds.ncn-s003", "mon.ncn-s003"]) unit(name).state = "failed";
  expect(restarts({ restart: ["mon.ncn-s001"] })).toEqual([
    "mon.ncn-s003",
    "osd.1",
    "mds.ncn-s003",
    "mon.ncn-s001",
  ]);
});

test("restarts a monitor outside the quorum only if it is silent and the clocks agree", () => {
  const { cluster, hosts, daemon, restarts } = site();
  daemon("mon.ncn-s003").up = false;
  expect(restarts()).toContain("mon.ncn-s003");
  hosts[2].monitor_state = "synchronizing";
  expect(restarts()).toEqual(["osd.1"]);
  hosts[2].monitor_state = null;
  cluster.checks.push(check("MON_CLOCK_SKEW"));
  expect(restarts()).toEqual(["osd.1"]);
});

test("without a quorum, starts only the monitors that have failed", () => {
  const { hosts, unit, judge, restarts } = site();
  for (const host of hosts) set(host, { cluster: null, hangs: true });
  unit("mon.ncn-s002").state = "failed";
  expect(restarts({ restart: ["mon.ncn-s001"] })).toEqual(["mon.ncn-s002"]);
  hosts[0].monitor_state = "leader";
  expect(judge).toThrow("the monitor on ncn-s001 is in a quorum");
});

test("keeps the crashes of a daemon that is down", () => {
  const { unit, daemon, judge } = site();
  expect(judge({ leave: ["osd.1"] }).crashes).toEqual([]);
  unit().state = "running";
  daemon().up = true;
  expect(judge().crashes).toHaveLength(2);
});

test("names every code, and counts an error as a trouble", () => {
  const { cluster, judge } = site();
  cluster.checks = [
    check("OSD_NEARFULL"),
    check("OSD_FULL", { severity: "HEALTH_ERR" }),
    check("MON_DOWN", { muted: true }),
  ];
  expect(judge().troubles).toEqual(["osd.1 on ncn-s002 has failed (signal)", "OSD_FULL: so"]);
  expect(judge().remarks).toEqual(["OSD_NEARFULL: so", "MON_DOWN, muted: so"]);
});

test("asks through a host with an administrator's key, and fails if none can ask or they disagree", () => {
  const { cluster, hosts, judge } = site();
  expect(() => judge({ restart: ["osd.7"] })).toThrow("no host of this run has osd.7");
  hosts[0].read_only = true;
  expect(judge().asker).toBe("ncn-s002");
  hosts[0].cluster = { ...cluster, fsid: "other" };
  expect(judge).toThrow("2 Ceph clusters");
  for (const host of hosts) set(host, { cluster: null, problem: "permission denied" });
  expect(judge).toThrow("no host of this run can ask Ceph. On ncn-s002: permission denied");
});

test("does not wait for cephadm to notice a restart, and names the daemons that it has as failed", () => {
  const { cluster, unit, daemon, judge } = site();
  const details = ["daemon osd.1 on ncn-s002 is in error state"];
  cluster.checks = [check("CEPHADM_FAILED_DAEMON", { details })];
  unit().state = "running";
  daemon().up = true;
  cluster.up.push("osd.1");
  cluster.pgs.at_risk = 0;
  expect(hasSettled(cluster)).toBe(true);
  expect(judge()).toMatchObject({ troubles: [], remarks: ["CEPHADM_FAILED_DAEMON: so (osd.1 is up again)"] });
  details.push("daemon rgw.site1.ncn-s002.abcdef on ncn-s002 is in error state");
  expect(judge().troubles).toEqual([
    "CEPHADM_FAILED_DAEMON: so (osd.1 is up again, rgw.site1.ncn-s002.abcdef)",
  ]);
});
