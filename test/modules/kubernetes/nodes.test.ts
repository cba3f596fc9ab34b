import { expect, test } from "vitest";
import { dict } from "../../../src/changes/object/metadata.ts";
import { parseMachine } from "../../../src/modules/kubernetes/nodes/kubelet.ts";
import { matchNodes } from "../../../src/modules/kubernetes/nodes/match.ts";
import { parseNode } from "../../../src/modules/kubernetes/nodes/node.ts";
import { fullDisks } from "../../../src/modules/kubernetes/nodes/obstacles.ts";
import { powerOf } from "../../../src/modules/system/bmc-power.ts";

const machine = (hostname, machine_id, addresses, more = {}) => ({
  ...{ hostname, machine_id, addresses, uuid: "", boot_id: hostname, started: "1" },
  ...more,
});
const node = (name, machine_id, addresses, uuid = "") => ({ name, machine_id, addresses, uuid });

test.each([
  [
    "by address and ID, whatever the names",
    machine("b", "1", ["A"]),
    [node("a", "1", ["A"]), node("b", "2", ["B"])],
    "a",
  ],
  ["among clones by address", machine("x", "1", ["B"]), [node("a", "1", ["A"]), node("b", "1", ["B"])], "b"],
  [
    "among clones behind NAT by name",
    machine("B.site", "1", ["A"]),
    [node("a", "1", ["A"]), node("b", "1", ["A"])],
    "b",
  ],
  [
    "not among clones with no name to tell",
    machine("x", "1", ["A"]),
    [node("a", "1", ["A"]), node("b", "1", ["A"])],
    "doubt",
  ],
  ["not by name alone", machine("a", "1", ["B"]), [node("a", "1", ["A"])], "doubt"],
  ["not by an address that has passed on", machine("x", "2", ["A"]), [node("a", "1", ["A"])], "doubt"],
  ["not with another UUID", machine("a", "1", ["A"], { uuid: "u" }), [node("a", "1", ["A"], "v")], "doubt"],
  ["not with no ID at all", machine("a", "", ["A"]), [node("a", "", ["A"])], "doubt"],
  ["not by a clone's ID alone", machine("x", "1", ["X"]), [node("a", "1", ["A"])], undefined],
])("a host is matched %s", (_, host, nodes, expected) => {
  const matches = matchNodes({ host, silent: null }, nodes);
  expect(matches.doubts.has("host") ? "doubt" : matches.nodes.get("host")?.name).toBe(expected);
});

test("two machines cannot both be one node, but two names of one machine can", () => {
  const [one, nodes] = [machine("a", "1", ["A"]), [node("a", "1", ["A"])]];
  expect(matchNodes({ one, other: machine("b", "1", ["A"]) }, nodes).nodes.size).toBe(0);
  expect(matchNodes({ one, other: one }, nodes).nodes.size).toBe(2);
});

test("addresses have one spelling, and those of every host are left out", () => {
  const lines = ["10.252.1.22", "127.0.0.1", "fd00:0000:0000:0000:0000:0000:0000:0002", "10.252.1.22"];
  expect(parseMachine(lines.map((line) => `address ${line}\n`).join("")).addresses).toEqual([
    "10.252.1.22",
    "fd00::2",
  ]);
});

test.each([
  ["node.kubernetes.io/unreachable", "NoExecute", ""],
  ["node-role.kubernetes.io/master", "NoSchedule", ""],
  ["repair", "PreferNoSchedule", ""],
  ["gpu", "NoSchedule", ""],
  ["repair", "NoSchedule", "the taint repair"],
  ["node.kubernetes.io/out-of-service", "NoExecute", "the taint node.kubernetes.io/out-of-service"],
])("the taint %s:%s sets a node aside as %j", (key, effect, words) => {
  const object = dict({ metadata: { name: "a" }, spec: { taints: [{ key, effect }] } });
  expect(parseNode(object, ["gpu"])).toMatchObject({ set_aside: words, ready: false });
});

test.each([
  ["True", false],
  ["False", false],
  ["Unknown", true],
])("a node whose Ready is %s is silent: %s", (status, silent) => {
  const object = dict({ metadata: { name: "a" }, status: { conditions: [{ type: "Ready", status }] } });
  expect(parseNode(object)).toMatchObject({ silent });
});

test("a disk is full by what is left, and one that counts no inodes is not", () => {
  const table = `Filesystem     1024-blocks   Used Available Capacity Mounted on
overlay            4390912 138860   4252052       4% /var/lib/kubelet
small                   64     64         0     100% /var/my log
/dev/sda1       1000000000 995000000 5000000    100% /var/lib/containerd
/dev/sda2                0      0         0        - /run
`;
  expect(fullDisks(table, 262_144)).toEqual(["/var/my log"]);
});

test.each([
  [0, "Chassis Power is on\n", "Unable to Get Channel Cipher Suites\n", "on"],
  [0, "Chassis Power is off\n", "", "off"],
  [124, "Chassis Power is off\n", "", "unknown"],
  [1, "", "Error: Unable to establish IPMI v2 / RMCP+ session\n", "unknown"],
  [0, "", "", "unknown"],
])("ipmitool's exit code %d with %j and %j means %s", (code, stdout, stderr, state) => {
  expect(powerOf({ code, stdout: Buffer.from(stdout), stderr: Buffer.from(stderr), cut: [] }).state).toBe(
    state,
  );
});

test("20,000 hosts each find their node", () => {
  const names = Array.from({ length: 20_000 }, (_, n) => `n${n}`);
  const machines = Object.fromEntries(names.map((name) => [name, machine(name, name, [`at ${name}`])]));
  const { nodes, doubts } = matchNodes(
    machines,
    names.map((name) => node(name, name, [`at ${name}`])),
  );
  expect([...nodes].filter(([host, { name }]) => host === name)).toHaveLength(20_000);
  expect(doubts.size).toBe(0);
});
