import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { forwardZones, withServers } from "../../../src/modules/network/unbound/forwarders.ts";
import { readRecords } from "../../../src/modules/network/unbound/records.ts";

const config = `server:
    port: 5053
forward-zone:
    name: "."
    forward-addr: 192.0.2.1 # the site's
    # forward-addr: 192.0.2.9
    forward-addr: 192.0.2.2@5353
    forward-first: yes
stub-zone:
    name: system.example
    stub-addr: 10.92.100.85
forward-zone:
    name: other.example
    forward-addr: 192.0.2.3@853#dns.example
    forward-tls-upstream: yes`;

test("forward zones are told from stub zones, and from those that a plain query cannot judge", () => {
  expect(forwardZones(config)).toMatchObject([
    { name: ".", servers: ["192.0.2.1", "192.0.2.2@5353"], isPlain: true },
    { name: "other.example", isPlain: false },
  ]);
});

test("an edit of one zone leaves every other line", () => {
  const [root] = forwardZones(config);
  const lines = config.split("\n");
  expect(withServers(config, [root], []).split("\n")).toEqual([
    ...lines.slice(0, 2),
    lines[5],
    ...lines.slice(8),
  ]);
  expect(withServers(config, [root], ["192.0.2.7"]).split("\n")).toEqual(
    lines.with(4, "    forward-addr: 192.0.2.7").toSpliced(6, 1),
  );
});

test.each([
  // The chart's own value for a reset.
  ["H4sICLQ/Z2AAA3JlY29yZHMuanNvbgCLjuUCAETSaHADAAAA", true, "empty"],
  [undefined, true, "empty"],
  ["H4sICLQ/Z2AAA3JlY29y", true, "unreadable"],
  ["{}", false, "unreadable"],
  ['[{"hostname": "a"}]', false, "bad"],
  ['[{"hostname": "a", "ip-address": "10.0.0.1"}]', false, "good"],
])("the records %s (compressed: %s) are %s", (stored, isCompressed, state) => {
  expect(readRecords(stored, isCompressed).state).toBe(state);
});

test("cleaning keeps the good records whole", () => {
  const good = { hostname: "a", "ip-address": "10.0.0.1", more: 1 };
  expect(JSON.parse(readRecords(JSON.stringify([null, good]), false).cleaned)).toEqual([good]);
});

test("one bad entry among 100,000 records is found, and the others are all kept", () => {
  const entries = Array.from({ length: 100_000 }, (_, n) => ({
    hostname: `nid${n}`,
    "ip-address": "10.0.0.1",
  }));
  const stored = gzipSync(JSON.stringify([...entries, { hostname: "a..b", "ip-address": "10.0.0.2" }]));
  const { bad, cleaned } = readRecords(stored.toString("base64"), true);
  expect(bad).toEqual([expect.stringContaining("a..b")]);
  expect(readRecords(cleaned, true).names).toHaveLength(100_000);
});
