import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { verdictsOf } from "../../../src/modules/network/vip/holders.ts";
import { virtualAddresses } from "../../../src/modules/network/vip/keepalived-config.ts";
import { parseSurvey, type Share, type Survey } from "../../../src/modules/network/vip/survey.ts";
import { namesOf } from "../../../src/modules/network/vip/verdict.ts";

/** The parts that survey.sh printed on three hosts of the lab. */
const recorded: Record<"holder" | "backup" | "gateway", string[]> = JSON.parse(
  readFileSync(new URL("recorded.json", import.meta.url), "utf8"),
);
const read = (host: keyof typeof recorded, edit = (text: string) => text) =>
  parseSurvey(edit(recorded[host].join("\0"))).survey;

describe("a host's survey", () => {
  test("has the address, its holder and the URL behind it", () => {
    expect(read("holder").addresses).toMatchObject([
      {
        address: "10.252.1.2",
        held: true,
        mac: "02:00:0a:fc:01:15",
        haproxy: "live",
        url: "https://10.252.1.2:6442/",
      },
    ]);
    expect(read("backup").addresses).toMatchObject([{ held: false, priority: 190, takeover: 12 }]);
    expect(read("gateway").addresses).toMatchObject([
      { address: "10.252.1.3", url: "http://10.252.1.3:80/" },
    ]);
  });

  test.each<[string, string, (text: string) => string]>([
    ["a worker that a signal stopped", "frozen", (text) => text.replace("80 (haproxy) S", "80 (haproxy) T")],
    [
      "another program on the port",
      "deaf",
      (text) => text.replace('"haproxy",pid=80,fd=7', '"nc",pid=9,fd=3'),
    ],
    ["a user who is not told whose a socket is", "live", (text) => text.replace(/users:.*/g, "")],
    ["no frontend for the address", "none", (text) => text.replace("bind 10.252.1.2:", "bind 10.252.1.9:")],
  ])("with %s, HAProxy is %s", (_, state, edit) => {
    expect(read("holder", edit).addresses[0].haproxy).toBe(state);
  });

  describe("with no HAProxy listening", () => {
    const stateWith = (unit: string, edit = (config: string) => config, sockets = "") => {
      const parts = recorded.holder.with(5, sockets).with(7, unit).with(9, edit(recorded.holder[9]));
      return parseSurvey(parts.join("\0")).survey.addresses[0].haproxy;
    };

    test("one that has failed on an emptied file is stopped, and one for other addresses is none", () => {
      const failed = "LoadState=loaded\nActiveState=failed";
      expect(stateWith(failed, () => "")).toBe("stopped");
      expect(stateWith(failed, (config) => config.replace("bind 10.252.1.2:", "bind 10.252.1.9:"))).toBe(
        "none",
      );
      expect(stateWith("LoadState=loaded\nActiveState=inactive", () => "")).toBe("none");
    });

    test("one with no unit is missing, unless another program has its port", () => {
      const unit = "LoadState=not-found\nActiveState=inactive";
      expect(stateWith(unit)).toBe("missing");
      expect(stateWith(unit, undefined, recorded.holder[5].replaceAll('"haproxy"', '"nginx"'))).toBe("none");
    });
  });

  test("an address on the loopback is not held", () => {
    const moved = (text: string) =>
      text.replace("2: eth0    inet 10.252.1.2/16", "1: lo    inet 10.252.1.2/32");
    expect(read("holder", moved).addresses[0].held).toBe(false);
  });

  test("the sample file of a keepalived that is not in use has no addresses", () => {
    const unused = (text: string) => text.replace(/.*\(keepalived\).*/g, "").replace("=enabled", "=disabled");
    expect(read("backup", unused)).toMatchObject({ keepalived: "disabled", addresses: [{}] });
    expect(
      read("backup", (text) => unused(text).replace("10.252.1.2/", "192.168.200.16/")).addresses,
    ).toEqual([]);
  });
});

test("keepalived's comments, definitions, conditions and braces are read as it reads them", () => {
  const config = `$NET=10.0.0
vrrp_instance one
{
  interface bond0.nmn0 ! the node network
  @a priority 101
  @^a priority 50
  advert_int 3
  unicast_peer {
    10.0.0.22
  }
  virtual_ipaddress {
    \${NET}.2
    # 10.0.0.3
    FD00:0::2/64 dev eth1 }
}`;
  expect(virtualAddresses(config, "a.example")).toMatchObject([
    { address: "10.0.0.2", device: "bond0.nmn0", priority: 101, takeover: 15 },
    { address: "fd00::2", device: "eth1" },
  ]);
  expect(virtualAddresses(config, "b")[0].priority).toBe(50);
  expect(() => virtualAddresses(config.replace("$NET=", "$OTHER="), "a")).toThrow("in place of an address");
});

describe("the next step", () => {
  const [share] = read("holder").addresses;
  const host = (own: Partial<Share> = {}, rest: Partial<Survey> = {}): Survey => ({
    ...read("holder"),
    addresses: [{ ...share, priority: 100, ...own }],
    ...rest,
  });
  const verdict = (hosts: Record<string, Survey>, keep: string[] = []) =>
    verdictsOf(hosts, [["a", "b", "c"]], keep)[0];
  const stopped = { keepalived: "stopped" } as const;

  test.each<[string, Record<string, Survey>, string]>([
    ["the lower priority", { a: host(), b: host({ priority: 200 }) }, "a"],
    ["a dead HAProxy", { a: host(), b: host({ priority: 200, haproxy: "stopped" }) }, "b"],
    ["a frozen keepalived", { a: host(), b: host({ priority: 200 }, { keepalived: "frozen" }) }, "b"],
    [
      "the odd router ID",
      { a: host({ priority: 200, router_id: 9 }), b: host(), c: host({ held: false }) },
      "a",
    ],
  ])("takes the address from the holder with %s", (_, hosts, loser) => {
    expect(namesOf(verdict(hosts).extra)).toBe(loser);
  });

  test("keeps the holder that is named, and no host that is none", () => {
    const hosts = { a: host(), b: host({ priority: 200 }), c: host({ held: false }) };
    expect(namesOf(verdict(hosts, ["a"]).extra)).toBe("b");
    expect(verdict(hosts, ["c"])).toMatchObject({
      extra: [],
      obstacle: expect.stringContaining("cannot be kept"),
    });
  });

  test("never starts keepalived on the last holder", () => {
    const alone = verdict({ a: host({}, stopped) });
    expect([alone.fault, alone.startKeepalived]).toEqual([undefined, []]);
    expect(
      namesOf(verdict({ a: host({}, stopped), b: host({ held: false }, stopped) }).startKeepalived),
    ).toBe("b");
  });

  test("leaves a stopped backup alone", () => {
    expect(
      verdict({ a: host(), b: host({ held: false, haproxy: "stopped" }, stopped) }).fault,
    ).toBeUndefined();
  });

  test.each<[RegExp, Record<string, Survey>]>([
    [
      /would also drop 10.0.0.9/,
      {
        a: host(
          {},
          {
            addresses: [
              { ...share, priority: 1 },
              { ...share, address: "10.0.0.9" },
            ],
          },
        ),
        b: host(),
      },
    ],
    [/no systemd unit/, { a: host(), b: host({ priority: 1 }, { has_unit: false }) }],
    [/would keep it, but its HAProxy is masked/, { a: host({ haproxy: "masked" }), b: host({}, stopped) }],
    [/last holder is never dropped/, { a: host({ haproxy: "missing" }), b: host({ held: false }) }],
    [/No start of a service/, { a: host({ held: false }), b: host({ held: false }) }],
    [/c, which this run cannot see/, { a: host(), b: host({ held: false, neighbour: "02:00:00:00:00:01" }) }],
  ])("is refused: %s", (obstacle, hosts) => {
    expect(verdict(hosts)).toMatchObject({
      obstacle: expect.stringMatching(obstacle),
      extra: [],
      startKeepalived: [],
    });
  });
});
