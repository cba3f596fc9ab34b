import { expect, test } from "vitest";
import { judge } from "../../src/modules/system/clock/compare.ts";
import { parseConfig } from "../../src/modules/system/clock/config.ts";
import { parseSurvey } from "../../src/modules/system/clock/read.ts";
import { clockOf } from "../../src/modules/system/clock/status.ts";
import { stepAtStart } from "../../src/modules/system/clock/step.ts";

// As chronyc 4.3 printed them.
const FOLLOWING = `0AFC0117,10.252.1.23,4,1798617871.245222197,-0.000005584,0.000014233,0.000014233,0.000,81.241,1000000.000,0.000120242,0.272630662,0.1,Normal
^,*,10.252.1.23,3,-2,17,0,0.000003006,0.000017239,0.000091686`;
const LOCAL = `7F7F0101,,10,1798617872.698715608,0.000000000,0.000000000,0.000000000,0.000,0.000,0.000,0.000000000,0.000000000,0.0,Normal
^,?,10.252.1.23,0,0,0,4294967295,0.000000000,0.000000000,0.000000000`;

const unit = (id, state, file = "enabled") =>
  `Id=${id}.service\nLoadState=loaded\nActiveState=${state}\nUnitFileState=${file}\n\n`;
const survey = ({
  units = unit("chronyd", "active"),
  options = "",
  config = "server m1 iburst\nmakestep 0.1 3\nlocal stratum 10 orphan",
  daemon = FOLLOWING,
} = {}) =>
  parseSurvey(
    `\n== names\nx\n== units\n${units}\n== options\n${options}\n== config\n${config}\n== daemon\n${daemon}`,
  );
const DEAD = "506 Cannot talk to daemon";

test.each([
  ["stopped", unit("chronyd", "inactive")],
  ["stopped", unit("chrony", "failed", "disabled")],
  ["silent", unit("chronyd", "active")],
  ["unused", unit("chronyd", "inactive", "disabled")],
  ["unused", unit("chronyd", "inactive") + unit("systemd-timesyncd", "active")],
  ["unused", ""],
])("a daemon that gives no answer is %s with %j", (state, units) => {
  expect(survey({ units, daemon: DEAD }).state).toBe(state);
});

test("a daemon that runs outside systemd and gives no answer is silent", () => {
  expect(survey({ units: "== process\nchronyd", daemon: DEAD }).state).toBe("silent");
});

test("a normal leap status does not show that there is a source", () => {
  expect(survey()).toMatchObject({
    state: "running",
    source: "10.252.1.23",
    isLocal: false,
    hasUpdated: true,
  });
  expect(survey({ daemon: LOCAL })).toMatchObject({ source: undefined, isLocal: true, hasUpdated: false });
});

test("each source is asked once, with what it takes to reach it", () => {
  const { sources } = parseConfig(
    "server a offline key 7 minpoll 9\npeer a\npeer b xleave\ninitstepslew 1 a c",
  );
  expect(sources.map(({ directive }) => directive)).toEqual([
    "server a iburst maxsamples 1 key 7",
    "server b iburst maxsamples 1",
    "server c iburst maxsamples 1",
  ]);
});

const answers = (...offsets) => offsets.map((behind) => ({ name: "m1", isPeer: false, behind }));

test.each([
  ["server a", "", [90], 0],
  ["server a\nmakestep 1 0", "", [90], 0],
  ["server a\nmakestep 1 3", "", [0.2], 0],
  ["server a\nmakestep 1 3", "", [0.2, -90], -90],
  ["server a\nmakestep 1 3", "", [], "unknown"],
  ["server a\ninitstepslew 1 a", "", [2], 2],
  ["refclock PHC /dev/ptp0\nmakestep 1 3", "", [], "unknown"],
  ["local\nmakestep 1 3", "", [], 0],
  ["server a", 'OPTIONS="-r -s"', [0], "unknown"],
])("a start with %j and %j, at offsets %j, steps by %s", (config, options, offsets, step) => {
  expect(stepAtStart(survey({ config, options }), answers(...offsets))).toBe(step);
});

const LIMITS = { max_offset_ms: 50, max_difference: 5, settle: 300, trust_server: false };
const clock = (host, lead, given = {}, measured = undefined) => clockOf(host, lead, survey(given), measured);

test("only a clock that is certainly far from most others is named", () => {
  const faults = (...leads) => {
    const clocks = leads.map((lead, index) => clock(`w${index}`, lead));
    return clocks.map((one) => judge(one, clocks, LIMITS).fault !== null);
  };
  expect(faults([0, 0.1], [0, 0.1], [9, 9.1])).toEqual([false, false, true]);
  expect(faults([0, 0.1], [0, 0.1], [-1, 20])).toEqual([false, false, false]);
  expect(faults([900, 900.1])).toEqual([false]);
});

test("the time server may serve its own clock, and its client may not", () => {
  const clocks = [
    clock("w1", [0, 0], { daemon: LOCAL }),
    clock("m1", [0, 0], { daemon: LOCAL, config: "server up\nlocal" }),
  ];
  expect(clocks.map((one) => judge(one, clocks, LIMITS))).toMatchObject([
    { remedy: "start", turn: 1 },
    { fault: null, reference: true, turn: 0 },
  ]);
});

test("a clock that was set since the last poll is found by asking the source", () => {
  const one = clock("w1", [0, 0], {}, answers(-3));
  expect(judge(one, [one], LIMITS)).toMatchObject({
    remedy: "start",
    question: expect.stringContaining("back by 3s"),
  });
});

test("the sources are to be asked only where chronyd's word is not enough", () => {
  const doubts = (...clocks) => clocks.map((one) => judge(one, clocks, LIMITS).doubtful);
  const right = [clock("w1", [0, 0.1]), clock("w2", [0, 0.1])];
  expect(doubts(...right, clock("w3", [3, 3.1]))).toEqual([false, false, true]);
  expect(doubts(clock("w1", [0, 0]))).toEqual([true]);
  expect(doubts(clock("w1", [0, 0], {}, answers(0)))).toEqual([false]);
  const server = (config) => clock("m1", [0, 0.1], { daemon: LOCAL.split("\n")[0], config });
  expect(doubts(...right, server("server up\nlocal"))).toEqual([false, false, true]);
  expect(doubts(...right, server("local"))).toEqual([false, false, false]);
});
