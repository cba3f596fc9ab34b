import type { Key, Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import { type Builtins, builtin } from "../library/builtin.ts";
import { asList, asString, isTrue, members } from "../python/kinds.ts";
import { ipaddr, ipwrap, LOOPBACK, MULTICAST } from "./ipaddr.ts";
import { jsonQuery } from "./json-query.ts";
import { hardwareAddress } from "./mac.ts";
import { Network } from "./network.ts";
import { subnetFilters } from "./subnets.ts";

const under = (prefixes: string[], builtins: Builtins): Builtins =>
  Object.fromEntries(
    prefixes.flatMap((prefix) => Object.entries(builtins).map(([name, one]) => [prefix + name, one])),
  );

function versionOf(value: Value): 4 | 6 | undefined {
  return value === 4 || value === 6 ? value : isTrue(value) ? fail("the version is 4 or 6") : undefined;
}

function entryOf(pair: Value): [Key, Value] {
  const [key, value, ...more] = members(asList(pair));
  if (value === undefined || more.length > 0) return fail("each item must be a key and a value");
  return typeof key === "string" || typeof key === "number"
    ? [key, value]
    : fail("a key must be text or a number");
}

/** The filters of collections, under each name that Ansible finds them by. */
export const collectionFilters: Builtins = {
  ...under(["", "community.general."], { json_query: jsonQuery }),
  ...under(["community.general."], {
    dict: builtin("", (pairs) => new Map(members(asList(pairs)).map(entryOf))),
    dict_kv: builtin("key", (value, key) => new Map([entryOf([key, value])])),
  }),
  ...under(["", "ansible.utils.", "ansible.netcommon."], {
    ipaddr: builtin("query? version?", (value, query, version = null) =>
      ipaddr(value, query, versionOf(version)),
    ),
    ipv4: builtin("query?", (value, query) => ipaddr(value, query, 4)),
    ipv6: builtin("query?", (value, query) => ipaddr(value, query, 6)),
    ipwrap: builtin("", ipwrap),
    hwaddr: builtin("query?", hardwareAddress),
    macaddr: builtin("query?", hardwareAddress),
    ...subnetFilters,
  }),
};

/** The tests are stricter than the filters: a network has no bits set after its prefix. */
function strictNetwork(value: Value): Network | undefined {
  const text = asString(value).replace(/(?<=:[\da-f]*)%[^%/]+/i, "");
  const network = /\/.*[\s+:]/.test(text) ? undefined : Network.parse(text);
  return network?.address === network?.first ? network : undefined;
}

function isInside(inner: Value, outer: Value): boolean {
  const network = strictNetwork(inner);
  return network !== undefined && strictNetwork(outer)?.holds(network) === true;
}

const onNetwork = (test: (network: Network) => boolean, needsAddress = false) =>
  builtin("", (value) => {
    const network = strictNetwork(value);
    return network !== undefined && !(needsAddress && asString(value).includes("/")) && test(network);
  });

const holders = (value: Value, networks: Value) =>
  members(asList(networks)).filter((one) => isInside(value, one)).length;

/** An IPv4 address that is written as IPv6 counts as what it stands for. */
const inRanges = (ranges: string) =>
  onNetwork(
    (one) => (one.isIn("::ffff:0:0/96") ? new Network(4, one.address & 0xffffffffn) : one).isIn(ranges),
    true,
  );

export const collectionTests = under(["ansible.utils."], {
  ip: onNetwork(() => true),
  ipv4: onNetwork(({ version }) => version === 4),
  ipv6: onNetwork(({ version }) => version === 6),
  ip_address: onNetwork(() => true, true),
  ipv4_address: onNetwork(({ version }) => version === 4, true),
  ipv6_address: onNetwork(({ version }) => version === 6, true),
  loopback: inRanges(LOOPBACK),
  multicast: inRanges(MULTICAST),
  in_network: builtin("network", isInside),
  subnet_of: builtin("network", isInside),
  supernet_of: builtin("network", (outer, inner) => isInside(inner, outer)),
  in_any_network: builtin("networks", (value, networks) => holders(value, networks) > 0),
  in_one_network: builtin("networks", (value, networks) => holders(value, networks) === 1),
  mac: builtin("", (value) =>
    /^(?:(?:[\da-f]{2}[:-]){5}[\da-f]{2}|(?:[\da-f]{4}\.){2}[\da-f]{4}|[\da-f]{12})$/i.test(asString(value)),
  ),
});
