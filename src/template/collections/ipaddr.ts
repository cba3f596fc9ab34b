import { integer, type Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import { expected, isTrue, members, read } from "../python/kinds.ts";
import { toText } from "../python/text.ts";
import { Network, type Version } from "./network.ts";

export interface Given {
  network: Network;
  /** Whether it was written with a prefix. */
  hasPrefix: boolean;
  /** As it was written, unless that was as a number. */
  text: string;
}

/** What the filters take for an address: also a number, with a prefix or without. */
export function readAddress(value: Value, version?: Version): Given | undefined {
  if (!isTrue(value) || read(value) === true) return undefined;
  const text = toText(value);
  const [, number, prefix] = /^(\d{1,39})(?:\/(\d+))?$/.exec(text) ?? [];
  const numbered = (one: Version) =>
    Network.of(one, BigInt(number ?? 0), prefix ? Number(prefix) : undefined);
  const network = number ? (numbered((!prefix && version) || 4) ?? numbered(6)) : Network.parse(text);
  return network && { network, hasPrefix: text.includes("/"), text: number ? network.withPrefix() : text };
}

/** What IANA's registries of special addresses call not globally reachable, and the exceptions within that. */
const LOCAL = [
  "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24",
  "192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4",
  "::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10",
].join(" ");
const GLOBAL =
  "192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28";
export const LOOPBACK = "127.0.0.0/8 ::1";
export const MULTICAST = "224.0.0.0/4 ff00::/8";

const isPrivate = (network: Network) => network.isIn(LOCAL) && !network.isIn(GLOBAL);
const isMulticast = (network: Network) =>
  MULTICAST.split(" ").some((range) => Network.parse(range)?.holds(network));

/** A network's own address, which no host has. */
const namesNetwork = ({ address, first, size }: Network) => size > 1n && address === first;

type Query = (network: Network, given: Given) => Value;

const keeping =
  (test: (network: Network) => boolean): Query =>
  (network, { text }) =>
    test(network) ? text : null;

const ofNetwork =
  (query: Query): Query =>
  (network, given) =>
    given.hasPrefix ? query(network, given) : fail("this needs a network, with its prefix");

const ofHost =
  (query: Query): Query =>
  (network, given) =>
    network.size === 2n || (network.size > 2n && !namesNetwork(network)) ? query(network, given) : null;

function peer(network: Network): string {
  const place = network.address - network.first;
  if (network.size === 2n) return network.spell(network.address ^ 1n);
  return network.size === 4n && place % 3n !== 0n
    ? network.spell(network.address ^ 3n)
    : fail("the address has no peer");
}

function toVersion4(network: Network, { text }: Given): Value {
  if (network.version === 4) return text;
  const converted =
    network.isIn("::/96 ::ffff:0:0/96") && Network.of(4, network.address & 0xffffffffn, network.prefix - 96);
  return converted ? converted.withPrefix() : false;
}

function reverseName(network: Network): string {
  return network.version === 4
    ? `${network.spell().split(".").reverse().join(".")}.in-addr.arpa.`
    : `${[...network.address.toString(16).padStart(32, "0")].reverse().join(".")}.ip6.arpa.`;
}

const SPELLINGS: Record<string, Query> = {
  "address ip": (one) => (one.version === 4 && one.size > 2n && namesNetwork(one) ? null : one.spell()),
  "address/prefix host/prefix gateway gw hostnet router": (one) =>
    one.size > 2n && (one.address === one.first || one.address === one.last) ? false : one.withPrefix(),
  bool: () => true,
  broadcast: (one) => (one.size > 2n ? one.spell(one.last) : null),
  cidr: (one) => one.withPrefix(),
  host: (one) => (one.size > 2n && namesNetwork(one) ? null : one.withPrefix()),
  "hostmask wildcard": (one) => one.spell(one.size - 1n),
  int: (one, { hasPrefix }) => (hasPrefix ? `${one.address}/${one.prefix}` : integer(one.address)),
  "ip/prefix": ofHost((one) => one.withPrefix()),
  ip_netmask: ofHost((one) => `${one.spell()} ${one.spell(one.netmask)}`),
  "ipv4 v4": toVersion4,
  "ipv6 v6": (one, { text }) =>
    one.version === 6 ? text : new Network(6, (0xffffn << 32n) + one.address, one.prefix + 96).withPrefix(),
  first_usable: ofNetwork((one) => (one.usable ? one.spell(one.usable[0]) : null)),
  last_usable: ofNetwork((one) => (one.usable ? one.spell(one.usable[1]) : null)),
  next_usable: ofNetwork((one) => one.ifUsable(one.address + 1n)),
  previous_usable: ofNetwork((one) => one.ifUsable(one.address - 1n)),
  range_usable: ofNetwork((one) => one.usable?.map((address) => one.spell(address)).join("-") ?? null),
  peer: ofNetwork(peer),
  "link-local": keeping((one) => one.isIn("169.254.0.0/16 fe80::/10")),
  "loopback lo": keeping((one) => one.isIn(LOOPBACK)),
  multicast: keeping(isMulticast),
  unicast: keeping((one) => !isMulticast(one)),
  private: keeping(isPrivate),
  public: keeping((one) => !one.isIn(MULTICAST) && !isPrivate(one) && one.prefixAsMask() === undefined),
  net: (one) => (namesNetwork(one) ? one.withPrefix() : null),
  netmask: (one) => one.spell(one.netmask),
  "network network_id": (one) => one.spell(one.first),
  "network/prefix subnet": (one) => one.withPrefix(one.first),
  network_netmask: (one) => `${one.spell(one.first)} ${one.spell(one.netmask)}`,
  network_wildcard: (one) => `${one.spell(one.first)} ${one.spell(one.size - 1n)}`,
  prefix: (one) => one.prefix,
  revdns: reverseName,
  size: (one) => integer(one.size),
  size_usable: ({ usable }) => (usable ? integer(usable[1] - usable[0] + 1n) : 0),
  type: (one) => (namesNetwork(one) ? "network" : "address"),
  version: (one) => one.version,
  wrap: (one, { hasPrefix, text }) =>
    one.version === 4 ? text : `[${one.spell()}]${hasPrefix ? `/${one.prefix}` : ""}`,
};

const QUERIES = new Map(
  Object.entries(SPELLINGS).flatMap(([names, query]) => names.split(" ").map((name) => [name, query])),
);

function answer(given: Given, query: string): Value {
  const { network, hasPrefix, text } = given;
  const named = QUERIES.get(query);
  if (named) return named(network, given);
  const isIndex = /^-?\d+$/.test(query);
  if (query === "" || (isIndex && network.size === 1n))
    return hasPrefix ? network.withPrefix() : network.spell();
  if (isIndex) {
    const address = network.nth(BigInt(query));
    return address === undefined ? false : network.withPrefix(address);
  }
  const range =
    Network.parse(query) ??
    fail(
      `there is no query "${query}"`,
      `give a range, a number, or one of ${[...QUERIES.keys()].join(", ")}`,
    );
  return range.holds(network) ? text : null;
}

function query(value: Value, wanted: string, version?: Version): Value {
  if (Array.isArray(value))
    return members(value)
      .map((item) => query(item, wanted, version))
      .filter(isTrue);
  const given = readAddress(value, version);
  return !given || (version && given.network.version !== version) ? false : answer(given, wanted);
}

export function ipaddr(value: Value, wanted: Value = "", version?: Version): Value {
  if (value === null || (typeof value === "object" && !Array.isArray(value)))
    expected("text, an integer or a list", value);
  return query(value, toText(wanted), version);
}

export function ipwrap(value: Value): Value {
  if (Array.isArray(value))
    return members(value).map((item) => (readAddress(item) ? query(item, "wrap") : item));
  if (typeof value !== "string" && typeof value !== "boolean") expected("text or a list", value);
  return readAddress(value) ? query(query(value, ""), "wrap") : value;
}
