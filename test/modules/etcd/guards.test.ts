import { describe, expect, test } from "vitest";
import { etcdCompact } from "../../../src/modules/etcd/compact.ts";
import { etcdDefrag } from "../../../src/modules/etcd/defrag.ts";
import { defragWarnings } from "../../../src/modules/etcd/defrag-faults.ts";
import { etcdDisarm } from "../../../src/modules/etcd/disarm.ts";
import { judge } from "../../../src/modules/etcd/remedy.ts";
import { etcdReplace } from "../../../src/modules/etcd/replace.ts";
import { etcdSnapshot } from "../../../src/modules/etcd/snapshot.ts";
import { etcdStatus } from "../../../src/modules/etcd/status.ts";
import { chooseEtcd } from "../../../src/modules/etcd/survey/discovery.ts";
import { parseInstallation } from "../../../src/modules/etcd/survey/installation.ts";
import { fatalCause, warningCause } from "../../../src/modules/etcd/survey/log-cause.ts";
import { Survey } from "../../../src/modules/etcd/survey/survey.ts";

const zap = (level, msg, error) =>
  JSON.stringify({ level, ts: "now", msg, error, stacktrace: "wal: crc mismatch" });
const STACK = ["", "goroutine 120 [running]:", ...Array(40).fill("\tgo.etcd.io/etcd/raft/log.go:237 +0x131")];

describe("the cause in a log", () => {
  test.each([
    ["damaged", zap("fatal", "discovery failed", "walpb: crc mismatch")],
    [
      "damaged",
      "2024-03-01 10:00:00.000000 C | etcdserver: read wal error (unexpected EOF) and cannot be repaired",
    ],
    ["damaged", "panic: freepages: failed to get all reachable pages (page 7: multiple references)"],
    [
      "lost",
      "panic: tocommit(900) is out of range [lastIndex(3)]. Was the raft log corrupted, truncated, or lost?",
    ],
    ["lost", zap("fatal", "discovery failed", "member 8e9e05c52164694d has already been bootstrapped")],
    ["damaged", "panic: cannot use none as id"],
    ["damaged", zap("panic", "a9fc state.commit 9 is out of range [0, 3]")],
    ["removed", zap("fatal", "server error", "the member has been permanently removed from the cluster")],
    ["full disk", zap("fatal", "failed to repair WAL", "write 0.wal.broken: no space left on device")],
    ["disk", zap("fatal", "failed to read WAL, cannot be repaired", "read 0.wal: input/output error")],
    ["permission", zap("fatal", "failed to read WAL, cannot be repaired", "open 0.wal: permission denied")],
    ["resources", zap("panic", "failed to open database", "cannot allocate memory")],
    ["lock", zap("fatal", "failed to open WAL", "fileutil: file already locked")],
    ["setting", 'invalid value "8G" for flag -quota-backend-bytes: parse error'],
    ["unknown", zap("fatal", "invalid downgrade; server version is lower than determined cluster version")],
  ])("is %s for %s", (kind, line) => {
    const cause = fatalCause([zap("warn", "repairing", "walpb: crc mismatch"), line, ...STACK]);
    expect(cause?.kind).toBe(kind);
    expect(cause?.line).not.toMatch(/stacktrace|goroutine/);
  });

  test("is never damage for a warning that etcd outlived", () => {
    const log = [zap("warn", "failed to read a snap file", "snap: crc mismatch")];
    expect([fatalCause(log), warningCause(log)]).toEqual([undefined, undefined]);
  });
});

test.each([
  ["3.4.3", ["3.4.4", "3.4.19", "3.4.35", "3.4.38"]],
  ["3.5.0", ["3.5.3", "3.5.6", "3.5.17", "3.5.23"]],
  ["3.5.6", ["3.5.17", "3.5.23"]],
  ["3.5.23", []],
  ["3.6.4", ["3.6.5"]],
  ["3.7.0", []],
])("defragmenting etcd %s has the faults that %j fix", (version, fixes) => {
  expect(
    defragWarnings([{ version }])
      .join()
      .match(/(?<=fixed in )[\d.]+/g) ?? [],
  ).toEqual(fixes);
});

describe("a host's etcd", () => {
  const process = (pid, words) =>
    `Kind=process\nRunning=${pid}\nArguments=etcd\t${words.replaceAll(" ", "\t")}`;
  const chosen = (...records) => {
    const described = chooseEtcd(new Survey(["Kind=host", ...records].join("\n\n")), "etcd");
    return described && parseInstallation(described);
  };
  const member = process(9, "--advertise-client-urls=https://10.0.0.1:2379");

  test("is not OpenShift's proxy, the events' cluster, or a unit that was left behind", () => {
    const others = [
      process(7, "grpc-proxy start"),
      process(8, "--advertise-client-urls=https://10.0.0.1:2383"),
      "Kind=unit\nId=etcd.service\nLoadState=loaded\nUnitFileState=disabled\nActiveState=inactive",
    ];
    expect(chosen(...others, member)).toMatchObject({ pid: "9", unit: null });
    expect(chosen(others[0])).toBeUndefined();
  });

  test("does not take the container runtime's unit for its own", () => {
    const runtime = "Kind=unit\nId=containerd.service\nLoadState=loaded\nMainPID=3";
    expect(chosen(runtime, `${member}\nService=containerd.service`)).toMatchObject({ pid: "9", unit: null });
  });

  test("is not said to be absent where the login cannot look", () => {
    const survey = new Survey("Kind=host\nHidden=/etc/kubernetes/manifests");
    expect(() => etcdStatus.plan({}, { survey, other: null })).toThrow(/may not see .*manifests. Add -b/);
  });
});

const DOWN = { answers: false, healthy: false, has_leader: false, state: "takes no connections" };
const crashed = (kind) => ({
  state: "crashed",
  age: 9,
  outdated: false,
  cause: { kind, meaning: kind, line: "…" },
});

/** Three members that serve, or as many as `names`. The first is this host's. */
function clusterOf({
  names = ["a", "b", "c"],
  own = {},
  all = {},
  last = {},
  installation = {},
  ...rest
} = {}) {
  const members = names.map((name, index) => ({
    ...{ id: name, name, peer_urls: [`https://${name}:2380`], url: `https://${name}:2379`, state: "serves" },
    ...{ started: true, answers: true, healthy: true, has_leader: true, revision: 5, size: 9, alarms: [] },
    ...all,
    ...(index === 0 ? own : index === names.length - 1 ? last : {}),
  }));
  return {
    id: "c1",
    members,
    own: own === null ? undefined : members[0],
    client: { ca: "", cert: "", key: "", etcdctl: "/usr/bin/etcdctl", path: "/usr/bin" },
    installation: {
      ...{ unit: "etcd", name: "a", data_dir: "/data", peer_urls: members[0].peer_urls },
      cluster: members.flatMap(({ peer_urls }) => peer_urls),
      ...installation,
    },
    ...rest,
  };
}

const snapshotOf = (cluster, target = {}) => ({
  source: cluster.members.find(({ healthy }) => healthy),
  target: { folder: "/data/member/snapshots", path: "/data/member/snapshots/5.db", ...target },
});

describe("etcd_replace", () => {
  const plan = (differences, force = false) => {
    const cluster = clusterOf({ own: DOWN, run: crashed("damaged"), ...differences });
    const data = { path: "/data/member", exists: true, aside: "/data/member.broken-1" };
    return etcdReplace.plan({ force }, { cluster, data, snapshot: snapshotOf(cluster) });
  };

  test("saves a snapshot first, and looks again before the removal", () => {
    const { changes, result } = plan({});
    expect(changes.map(({ subject }) => subject).join()).toMatch(
      /^etcdctl snapshot save [^,]*,etcdctl member remove/,
    );
    expect(changes[1].script.text).toMatch(/\nmust_not_serve https:\/\/a:2379 a && reconfigure /);
    expect(result.snapshot).toBe("/data/member.broken-1/snapshots/5.db");
  });

  test.each([
    ["another cause", crashed("setting")],
    ["an unknown cause", crashed("unknown")],
    ["damage that may have been mended", { ...crashed("damaged"), outdated: true }],
    ["a kill", { state: "crashed" }],
    ["a stop", { state: "stopped" }],
    ["a hang", { state: "running", age: 900 }],
  ])("takes %s for no evidence, unless it is forced", (_, run) => {
    expect(() => plan({ run })).toThrow("without evidence that its data is bad");
    expect(plan({ run }, true).changes).toHaveLength(5);
  });

  test.each([
    ["it takes two other members", { names: ["a", "b"] }],
    ["unless all the others serve", { last: DOWN }],
    ["the CORRUPT alarm is raised", { last: { alarms: ["CORRUPT"] } }],
    ["no systemd unit", { installation: { unit: null } }],
    ["it would start with --force-new-cluster", { installation: { forces_new_cluster: true } }],
    ["it takes two other members", { last: { learner: true } }],
    ["has no etcdctl", { client: { etcdctl: null } }],
    ["its disk is too full", { room: 1000 }],
  ])("refuses, even if it is forced: %s", (message, differences) => {
    expect(() => plan(differences, true)).toThrow(message);
  });

  test("leaves a member that serves, even if it is forced", () => {
    expect(plan({ own: {}, run: undefined }, true).changes).toBeUndefined();
  });

  test.each([
    ["is stopped", { state: "stopped" }],
    ["was killed", { state: "crashed" }],
    ["has crashed on a setting", crashed("setting")],
  ])("keeps the data of a member that the cluster has not seen start, and that %s", (_, run) => {
    const differences = { own: { ...DOWN, started: false }, run, held: { path: "/data", cluster: "c1" } };
    expect(() => plan(differences)).toThrow(/may hold data that the cluster lacks.*Do not start it/);
    expect(judge(clusterOf(differences)).remedy).toBe("other");
    expect(plan(differences, true).changes).toHaveLength(5);
  });

  test("takes a host that is not listed for removed only if its data is of this cluster", () => {
    const remedy = (cluster) =>
      judge(clusterOf({ own: null, run: { state: "stopped" }, held: { path: "/data", cluster } })).remedy;
    expect(["c1", "c2", undefined].map(remedy)).toEqual(["replace", "other", "other"]);
  });

  test("does not add a removed member that could not start", () => {
    const removed = { ...clusterOf({ run: crashed("setting") }), own: undefined };
    expect(judge(removed).remedy).toBe("other");
    expect(judge({ ...removed, run: { state: "stopped" } }).remedy).toBe("replace");
  });
});

describe("the judgement of a member", () => {
  test.each([
    ["serves", {}],
    ["is stopped", { own: DOWN, run: { state: "stopped" } }],
  ])("names --force-new-cluster on one that %s, and starts nothing", (_, differences) => {
    expect(judge(clusterOf({ ...differences, installation: { forces_new_cluster: true } }))).toEqual({
      fault: expect.stringContaining("--force-new-cluster"),
      remedy: "other",
    });
  });

  test("keeps one that a cluster of one has dropped", () => {
    const { fault, remedy } = judge(clusterOf({ names: ["b"], own: null, run: crashed("removed") }));
    expect(remedy).toBe("other");
    expect(fault).toContain("b is a cluster of its own, as after a start with --force-new-cluster");
  });

  test("offers a replacement by name only where the data may be the cause", () => {
    const fault = (kind) => judge(clusterOf({ own: DOWN, run: crashed(kind) })).fault;
    expect(fault("unknown")).toContain("-e replace=HOST");
    expect(fault("full disk")).not.toContain("-e replace=HOST");
  });

  test("advises no restore on one host's view", () => {
    const own = { answers: true, state: "answers, but serves no reads" };
    const { fault } = judge(clusterOf({ all: DOWN, own, run: { state: "running" } }));
    expect(fault).toContain("or this host is cut off");
    expect(fault).not.toContain("restore");
  });
});

describe.each([
  ["etcd_compact", (cluster) => etcdCompact.plan({ revision: 5, wait: 9, alarm: "NOSPACE" }, { cluster })],
  ["etcd_defrag", (cluster) => etcdDefrag.plan({ wait: 9, alarm: "NOSPACE" }, cluster)],
  ["etcd_disarm", (cluster) => etcdDisarm.plan({}, cluster)],
])("%s", (name, plan) => {
  const all = { alarms: ["NOSPACE"] };

  test("looks at the alarms again as it acts", () => {
    expect(plan(clusterOf({ all })).changes[0].script.text).toMatch(/\nonly_alarm \S+ \d+ NOSPACE && /);
  });

  test("does nothing once the alarm has gone", () => {
    if (name === "etcd_disarm") expect(plan(clusterOf()).changes).toBeUndefined();
    else expect(() => plan(clusterOf())).toThrow("the NOSPACE alarm is not raised");
  });

  test.each([
    ["CORRUPT and NOSPACE", { last: { alarms: ["CORRUPT"] } }],
    ["not a member", { own: null }],
    ["a takes no connections", { own: DOWN }],
    ["unless all the others serve", { last: DOWN }],
    ["has no etcdctl", { client: { etcdctl: null } }],
  ])("refuses: %s", (message, differences) => {
    expect(() => plan(clusterOf({ all, ...differences }))).toThrow(message);
  });
});

test("a database at its quota is evidence for a compaction with no alarm, and is looked at again", () => {
  const plan = (last) =>
    etcdCompact.plan({ revision: 5, wait: 9, alarm: "NOSPACE" }, { cluster: clusterOf({ last }) });
  expect(plan({ quota: 9 }).changes[0].script.text).toMatch(/\nstill_full https:..c:2379 30 9 && /);
  for (const quota of [10, -1, null]) expect(() => plan({ quota })).toThrow("alarm is not raised");
  expect(() => plan({ quota: 9, alarms: ["CORRUPT"] })).toThrow("not NOSPACE alone");
});

test("a snapshot leaves room on etcd's own volume for its log", () => {
  const cluster = clusterOf();
  const plan = (target) => etcdSnapshot.plan({}, { cluster, snapshot: snapshotOf(cluster, target) });
  expect(() => plan({ room: 2 ** 20 })).toThrow("too little room");
  expect(plan({ room: 2 ** 20, isGiven: true }).changes).toHaveLength(1);
  expect(plan({ room: 2 ** 40 }).changes[0].evidence.text).not.toContain("could not be read");
  expect(plan({ room: undefined }).changes[0].evidence.text).toContain(
    "free space on its disk could not be read",
  );
});

test("etcd_defrag looks at the other members again as it acts", () => {
  const [{ script }] = etcdDefrag.plan({ wait: 9 }, clusterOf()).changes;
  expect(script.text).toMatch(
    /must_serve https:..b:2379 b && must_serve https:..c:2379 c && ctl \S+ 9 defrag$/,
  );
});
