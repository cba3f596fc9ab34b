import { expect, test } from "vitest";
import { LIMITS } from "../../../src/base/limits.ts";
import { parseCluster, readCluster } from "../../../src/modules/ceph/cluster.ts";
import { hasSettled } from "../../../src/modules/ceph/codes.ts";
import { parseCrashes } from "../../../src/modules/ceph/crashes.ts";
import { objectionsTo } from "../../../src/modules/ceph/ok-to-stop.ts";
import { parseSurvey } from "../../../src/modules/ceph/units.ts";
import { causeIn, driveFaultsIn } from "../../../src/modules/ceph/watch.ts";
import { printed, recorded } from "./recorded.ts";

const maps = recorded("osd-down");

test("reads the daemons, codes and placement groups", () => {
  const cluster = parseCluster(printed(maps));
  expect(cluster.daemons.filter(({ up }) => !up)).toEqual([
    { name: "osd.1", host: "ncn-s002", up: false, marks: [] },
  ]);
  expect(cluster.up).toHaveLength(9);
  expect(cluster.checks.map(({ code }) => code)).toEqual([
    "OSD_DOWN",
    "OSD_HOST_DOWN",
    "PG_DEGRADED",
    "RECENT_CRASH",
  ]);
  expect(cluster).toMatchObject({
    health: "HEALTH_WARN",
    flags: [],
    clean: false,
    pgs: { total: 5, at_risk: 5 },
  });
});

test.each([
  ["active+clean+scrubbing", true, true, true],
  ["active+remapped+backfilling", true, false, true],
  ["stale+active+clean", true, false, false],
  ["unknown", true, false, false],
  ["active+clean", false, false, false],
])("groups that are %s, with a manager: %s", (state, managed, clean, settled) => {
  const text = maps
    .replace(/"pgs_by_state":\[.*?\]/, `"pgs_by_state":[{"state_name":"${state}","count":5}]`)
    .replaceAll('"available":true', `"available":${managed}`);
  const cluster = { ...parseCluster(printed(text)), checks: [] };
  expect([cluster.clean, hasSettled(cluster)]).toEqual([clean, settled]);
});

test("a question that Ceph refused fails the reading, though ceph exits with 0", () => {
  const output = printed(maps.replace(/.*\n/, ""), "Error EACCES: access denied\ndumped fsmap epoch 6\n");
  expect(() => parseCluster(output)).toThrow("Error EACCES: access denied");
});

test("the last manager may not stop", async () => {
  const cluster = parseCluster(printed(maps));
  const ask = (...names: string[]) => objectionsTo(undefined, cluster, names, 5);
  expect(await ask("mgr.ncn-s003")).toEqual([]);
  expect(await ask("mgr.ncn-s003", "mgr.ncn-s001.qxwzrt")).toEqual(["no other manager is up"]);
});

test("reads crash reports, and the cause in a log", () => {
  expect(parseCrashes(printed(recorded("crashes"))).map(({ daemon }) => daemon)).toEqual(["osd.1", "osd.1"]);
  expect(causeIn(recorded("abort"))).toEqual(["*** Caught signal (Aborted) **"]);
  expect(causeIn("\x1b[0;31m ** ERROR: no superblock\x1b[0m\n")).toEqual(["** ERROR: no superblock"]);
  expect(driveFaultsIn("eth0: link down\nI/O error, dev sdc, sector 8\n")).toEqual([
    "I/O error, dev sdc, sector 8",
  ]);
});

test("a unit between two crashes has failed, and cephadm's unit hides the package's", () => {
  const { units } = parseSurvey(
    [
      "Configured=yes\nFsid=f\nUptime=100.5\nHostname=s1",
      "Daemon=osd.1\nUnit=ceph-f@osd.1.service\nFsid=f\nActiveState=activating\nSubState=auto-restart",
      "Daemon=osd.1\nUnit=ceph-osd@1.service\nFsid=\nActiveState=failed",
    ].join("\n\n"),
  );
  expect(units).toMatchObject([{ unit: "ceph-f@osd.1.service", state: "failed" }]);
});

test("reads a map in which Ceph 18 has printed numbers that JSON lacks", () => {
  const text = maps
    .replace('"osds":[', '"read_balance":{"score_acting":inf,"score_stable":-nan},"osds":[')
    .replaceAll("1 osds down", 'pool \\"a\\":inf, nan');
  expect(text).toContain(":inf,");
  const cluster = parseCluster(printed(text));
  expect(cluster.up).toHaveLength(9);
  expect(cluster.checks[0].message).toBe('pool "a":inf, nan');
});

test("maps of 10,000 OSDs are asked for past the usual limit, and read whole", async () => {
  const ids = Array.from({ length: 10_000 }, (_, id) => id);
  const osds = ids.map((osd) => ({ osd, up: osd < 9_999 ? 1 : 0, in: 1, state: [], uuid: "u".repeat(500) }));
  const text = maps.replace(/^\{.*/gm, (line) => {
    const map = JSON.parse(line);
    if (map.osds) return JSON.stringify({ ...map, osds });
    return map.osd ? JSON.stringify({ ...map, osd: { big: ids } }) : line;
  });
  const run = async ({ bytes = LIMITS.outputBytes }) => printed(text.slice(0, bytes));
  expect(text.length).toBeGreaterThan(LIMITS.outputBytes);
  const { daemons } = await readCluster({ run }, 20, "look");
  expect(daemons.filter(({ up }) => !up)).toEqual([{ name: "osd.9999", host: "big", up: false, marks: [] }]);
});

test("a list of crashes that was cut is said to be too long", () => {
  expect(() => parseCrashes({ ...printed("[{"), cut: ["stdout"] })).toThrow("passed the limit");
});
