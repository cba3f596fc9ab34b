import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { certificatesIn, DAY, endOf, startOf } from "../../../src/modules/certificates/certificate.ts";
import { componentsIn } from "../../../src/modules/certificates/kubeadm/components.ts";
import { judge } from "../../../src/modules/certificates/kubeadm/control-plane.ts";
import { LEAVES } from "../../../src/modules/certificates/kubeadm/pki.ts";
import { parseRecords } from "../../../src/modules/certificates/records.ts";
import { servedBy } from "../../../src/modules/certificates/served.ts";

const recorded = (name) => readFileSync(new URL(`recorded/${name}`, import.meta.url));
const served = servedBy("127.0.0.1:6443", { code: 1, stdout: recorded("s_client.txt") });
const leaf = served.found.x509;
const [ca, otherCa] = ["ca.crt", "other-ca.crt"].map((name) => certificatesIn(recorded(name))[0]);
const PKI = "/etc/kubernetes/pki";

const pkiOf = ({ authority = ca, ...changed } = {}) => ({
  leaves: [{ ...LEAVES[0], x509: leaf, kind: "file", source: LEAVES[0].path }],
  authorities: [{ x509: authority, kind: "file", source: `${PKI}/ca.crt` }],
  has: [`${PKI}/ca.key`, "kubeadm"],
  now: endOf(leaf) + 1,
  within: 30 * DAY,
  skew: 0,
  ...changed,
});

test("a server that wants a client's certificate still shows its own", () => {
  expect(leaf.subject).toBe("CN=kube-apiserver");
});

test.each([
  [1, "connect:errno=111", "takes no connection"],
  [1, "CONNECTED(00000003)\nno peer certificate available", "shows no certificate"],
  [124, "CONNECTED(00000003)", "does not end a handshake"],
])("a port that gives %i and %j %s", (code, said, words) => {
  expect(servedBy("db:1", { code, stdout: Buffer.from(said) }).silence).toBe(`db:1 ${words}`);
});

test("a host without openssl is not taken for a closed port", () => {
  expect(() => servedBy("db:1", { code: 127, stdout: Buffer.alloc(0) })).toThrow("has no openssl");
});

test.each([
  [31 * DAY, []],
  [29 * DAY, [expect.stringContaining("apiserver.crt expires on")]],
  [-1, [expect.stringContaining("apiserver.crt expired on")]],
])("with %i seconds left, the findings are %j", (left, findings) => {
  expect(judge(pkiOf({ now: endOf(leaf) - left }), [], 120)).toMatchObject({ findings, obstacles: [] });
});

test.each([
  ["the clock is 10m ahead of", { skew: 600 }],
  ["the clock is 2m 1s behind", { skew: -121 }],
  ["so the clock is behind", { now: startOf(ca) - DAY }],
  ["ca.crt expired on", { now: endOf(ca) + 1 }],
  ["ca.key is missing", { has: ["kubeadm"] }],
  ["ca.crt is missing", { authorities: [] }],
  ["was not signed by", { authority: otherCa }],
  ["kubeadm is not in PATH", { has: [`${PKI}/ca.key`] }],
])("renewal is refused with %j", (words, changed) => {
  expect(judge(pkiOf(changed), [], 120).obstacles).toEqual([expect.stringContaining(words)]);
});

test("an external authority is no obstacle while its certificates are in date", () => {
  expect(judge(pkiOf({ has: [], now: startOf(leaf) + DAY }), [], 120).obstacles).toEqual([]);
});

describe("a program that started 100 seconds ago", () => {
  function component(name, words, written = "") {
    const records = [
      ["component", name, `unit\n${name}.service\nactive\n90000\n`],
      ["command", name, `${words.replaceAll(" ", "\n")}\n`],
      ["hostname", "", "ncn-m001\n"],
      ["written", "", written && `2026-12-30 ${written} +0100 /etc/kubernetes/scheduler.conf\n`],
      ["clock", "", `${Date.parse("2026-12-30T07:00:00Z") / 1000}.000000000\n1000.00 1500.00\n`],
    ];
    return componentsIn(parseRecords(`${records.flat().join("\0")}\0`))[0];
  }

  test.each([
    ["07:58:19.900000000", "scheduler.conf", 0],
    ["07:58:20.100000000", "scheduler.conf", 1],
    ["07:58:20.100000000", "its-own.conf", 0],
    ["09:00:00.000000000", "scheduler.conf", 0],
  ])("with kubeadm's file written at %s, and %s in use, gives %i findings", (written, file, count) => {
    const scheduler = component("kube-scheduler", `--kubeconfig=/etc/kubernetes/${file}`, written);
    expect(judge(pkiOf({ now: startOf(leaf) + DAY }), [scheduler], 120).findings).toHaveLength(count);
  });

  test.each([
    ["kube-apiserver", "", "127.0.0.1:6443", "ncn-m001:6443"],
    [
      "kube-apiserver",
      "--bind-address=:: --secure-port 443 --advertise-address=fd00::1",
      "127.0.0.1:443",
      "[fd00::1]:443",
    ],
    ["etcd", "--listen-client-urls=http://127.0.0.1:4001,https://10.0.0.1:2379", "10.0.0.1:2379", undefined],
    ["etcd", "--listen-client-urls=http://127.0.0.1:2379", undefined, undefined],
  ])("as %s %s is asked at %s", (name, words, endpoint, address) => {
    const found = component(name, words);
    expect([found.endpoint, found.address]).toEqual([endpoint, address]);
  });
});
