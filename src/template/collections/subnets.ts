import type { Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import { type Builtins, builtin } from "../library/builtin.ts";
import { asList, members } from "../python/kinds.ts";
import { toText } from "../python/text.ts";
import { readAddress } from "./ipaddr.ts";
import { Network } from "./network.ts";

const whole = (value: Value) =>
  /^-?\d+$/.test(toText(value)) ? BigInt(toText(value)) : fail("expected an integer");
const lenient = (value: Value) => readAddress(toText(value))?.network;
const networkOf = (value: Value) =>
  Network.parse(toText(value)) ?? fail("expected an IP address or a network");
const ascending = (a: bigint, b: bigint) => Number(a > b) - Number(a < b);

/** The network of that length around it. */
function around({ version, address }: Network, prefix: number): string {
  const wider = new Network(version, address, prefix);
  return wider.withPrefix(wider.first);
}

function subnet(value: Value, query: Value = "", index: Value = null): Value {
  const network = lenient(value);
  if (!network) return false;
  const { width, prefix, first, size, version } = network;
  if (query === "") return around(network, prefix);
  if (!/^\d+$/.test(toText(query))) {
    const outer = networkOf(query);
    return outer.holds(network)
      ? String((first - outer.first) / size + 1n)
      : fail("the network is not in that subnet");
  }
  const length = Number(query);
  if (length > width) return false;
  if (size === 1n) {
    const at = Number(whole(index ?? 0));
    if (index !== null && (2 * at > width + 1 || at < length - width)) return false;
    const wanted = at < 0 ? width + at : length + at;
    return wanted < width ? around(network, wanted) : fail("the address has no such network around it");
  }
  if (length < prefix) fail("the subnets cannot be larger than the network");
  const count = 1n << BigInt(length - prefix);
  if (index === null) return String(count);
  const at = whole(index) < 0n ? whole(index) + count : whole(index);
  return at >= 0n && at < count && new Network(version, first + at * (size / count), length).withPrefix();
}

const nthUsable = (direction: bigint) =>
  builtin("offset", (value, offset) => {
    const network = lenient(value);
    return network ? network.ifUsable(network.address + direction * whole(offset)) : false;
  });

function isUsableIn(outer: Network, inner: Network): boolean {
  const [first, last] = outer.usable ?? [outer.first, outer.last];
  return outer.holds(inner) && inner.first >= first && inner.last <= last;
}

/** The fewest networks that cover the same addresses. */
function merged(networks: Network[]): string[] {
  const kept: Network[] = [];
  const inOrder = networks.toSorted(
    (a, b) => a.version - b.version || ascending(a.first, b.first) || a.prefix - b.prefix,
  );
  for (let next of inOrder) {
    const outer = kept.at(-1);
    // A network that takes in no other keeps its address as written.
    if (outer?.holds(next)) {
      kept.splice(-1, 1, new Network(outer.version, outer.first, outer.prefix));
      continue;
    }
    for (let last = kept.at(-1); last?.prefix === next.prefix; last = kept.at(-1)) {
      const both = Network.of(last.version, last.first, last.prefix - 1);
      if (!both?.holds(next)) break;
      kept.pop();
      next = both;
    }
    kept.push(next);
  }
  return kept.map((network) => network.withPrefix());
}

function cidrMerge(list: Value, action: Value = "merge"): Value {
  const networks = members(asList(list)).map(networkOf);
  if (action === "merge") return merged(networks);
  if (action !== "span") fail("the action is merge or span");
  const [first] = networks;
  if (!first || networks.length === 1) return first?.withPrefix() ?? null;
  if (networks.some((outer) => networks.every((inner) => outer.holds(inner))))
    fail("one network holds all the others", "use the action merge");
  for (let { prefix } = first; prefix >= 0; prefix--) {
    const span = new Network(first.version, first.first, prefix);
    if (networks.every((network) => span.holds(network))) return around(span, prefix);
  }
  return fail("IPv4 and IPv6 have no span together");
}

export const subnetFilters: Builtins = {
  ipsubnet: builtin("query? index?", subnet),
  ipmath: builtin("amount", (value, amount) =>
    networkOf(value).spell(networkOf(value).address + whole(amount)),
  ),
  nthhost: builtin("query", (value, index) => {
    const network = lenient(value);
    const address = network?.nth(whole(index));
    if (network && address === undefined && whole(index) < 0n) fail("the network has no such host");
    return network && address !== undefined ? network.spell(address) : false;
  }),
  next_nth_usable: nthUsable(1n),
  previous_nth_usable: nthUsable(-1n),
  network_in_network: builtin("test", (outer, inner) => networkOf(outer).holds(networkOf(inner))),
  network_in_usable: builtin("test", (outer, inner) => isUsableIn(networkOf(outer), networkOf(inner))),
  reduce_on_network: builtin("network", (list, outer) =>
    members(asList(list)).filter((item) => networkOf(outer).holds(networkOf(item))),
  ),
  cidr_merge: builtin("action?", cidrMerge),
  ip4_hex: builtin("delimiter?", (value, delimiter = "") => {
    const { version, address } = networkOf(value);
    if (version !== 4 || toText(value).includes("/")) fail("expected an IPv4 address");
    return (address.toString(16).padStart(8, "0").match(/../g) ?? []).join(toText(delimiter));
  }),
};
