import { posix } from "node:path";
import { groupBy } from "../../../base/group.ts";
import type { Data } from "../../../base/values/value.ts";
import { factOfInterface } from "./names.ts";
import { ipv4Addresses } from "./network.ts";
import type { Sections } from "./sections.ts";

/** By the kernel's ARPHRD number. */
const TYPES: Record<string, string> = {
  1: "ether",
  32: "infiniband",
  512: "ppp",
  772: "loopback",
  65534: "tunnel",
};

function ipv6Addresses(rows: string) {
  const found = rows.matchAll(/^\d+: (\S+) +inet6 ([\da-f:.]+)(?: peer [\da-f:.]+)?\/(\d+) .*?scope (\S+)/gm);
  return [...found].map(([, device = "", address = "", prefix, scope]) => ({
    device,
    address,
    prefix,
    scope,
  }));
}

function offloads(host: Sections, device: string) {
  const [features, clock] = [host.text(`ethtool ${device}`), host.text(`clock ${device}`)];
  const listed = (pattern: RegExp) => [...clock.matchAll(pattern)].map(([, name = ""]) => name.toLowerCase());
  const rows = [...features.matchAll(/^\s*([\w-]+): (.+)$/gm)];
  const index = /PTP Hardware Clock: (\d+)/.exec(clock)?.[1];
  return {
    features: features
      ? new Map(rows.map(([, name = "", value = ""]) => [name.replaceAll("-", "_"), value]))
      : undefined,
    timestamping: clock ? listed(/SOF_TIMESTAMPING_(\w+)/g) : undefined,
    hw_timestamp_filters: clock ? listed(/HWTSTAMP_FILTER_(\w+)/g) : undefined,
    phc_index: index && Number(index),
  };
}

function link(host: Sections, device: string) {
  const file = (name: string) => host.file(`${device}/${name}`);
  const [module, pciid] = ["device/driver/module", "device"].map((name) =>
    host.links.get(`${device}/${name}`),
  );
  const [mode, miimon, lacp_rate] = ["mode", "miimon", "lacp_rate"].map(
    (name) => file(`bonding/${name}`)?.split(" ")[0],
  );
  const [speed, id, primary] = [file("speed"), file("bridge/bridge_id"), file("bonding/primary")];
  return {
    device,
    macaddress: file("address") === "00:00:00:00:00:00" ? undefined : file("address"),
    mtu: Number(file("mtu")),
    active: file("operstate") !== "down",
    type: TYPES[file("type") ?? ""] ?? "unknown",
    module: module && posix.basename(module),
    pciid: pciid && posix.basename(pciid),
    speed: speed && Number(speed),
    promisc: (Number(file("flags")) & 0x100) !== 0,
    perm_macaddress: file("bonding_slave/perm_hwaddr"),
    ...(id && {
      type: "bridge",
      id,
      interfaces: host.linksIn(`${device}/brif`),
      stp: file("bridge/stp_state") === "1",
    }),
    ...(mode && {
      type: "bonding",
      slaves: file("bonding/slaves")?.split(" ") ?? [],
      mode,
      miimon,
      lacp_rate,
    }),
    ...(primary && { primary, all_slaves_active: file("bonding/all_slaves_active") === "1" }),
    ...offloads(host, device),
  };
}

/** An address with a label, such as eth0:1, counts as an interface of its own. */
function ipv4Of(name: string, all: ReturnType<typeof ipv4Addresses>) {
  const fields = ({ address, broadcast, netmask, network, prefix }: (typeof all)[number]) => ({
    address,
    broadcast,
    netmask,
    network,
    prefix,
  });
  const [first, ...others] = all.filter(({ alias, isSecondary }) => alias === name && !isSecondary);
  const more = [...others, ...all.filter((one) => one.isSecondary && [one.alias, one.device].includes(name))];
  return { ipv4: first && fields(first), ipv4_secondaries: more.length > 0 ? more.map(fields) : undefined };
}

function defaultIpv6(host: Sections, addresses: ReturnType<typeof ipv6Addresses>): Data {
  const route = (word: string) => new RegExp(` ${word} (\\S+)`).exec(host.lines("route")[0] ?? "")?.[1];
  const own = addresses.filter(
    ({ device, address }) => device === route("dev") && address === (route("src") ?? address),
  );
  const main = own.find(({ scope }) => scope === "global") ?? own[0];
  if (!main) return {};
  const { device, ...address } = main;
  const { macaddress, mtu, type } = link(host, device);
  return { interface: device, gateway: route("via"), ...address, macaddress, mtu, type };
}

/** Each interface under its own name, and the facts of IPv6. */
export function interfaces(host: Sections): Record<string, Data | undefined> {
  const [v4, v6] = [ipv4Addresses(host.text("addresses")), ipv6Addresses(host.text("addresses"))];
  const devices = new Set(host.paths.filter((path) => path.endsWith("/mtu")).map(posix.dirname));
  // An address's label is its device's name, or that and more after a colon.
  const stem = (name: string) => name.split(":", 1)[0];
  const [v4ByStem, v6ByDevice] = [
    groupBy(v4, ({ alias }) => stem(alias)),
    groupBy(v6, ({ device }) => device),
  ];
  const described = [...new Set([...devices, ...v4.map(({ alias }) => alias)])].map((name) => {
    const ipv6 = (v6ByDevice.get(name) ?? []).map(({ device: _, ...address }) => address);
    const fields = {
      ...(devices.has(name) && link(host, name)),
      ...ipv4Of(name, v4ByStem.get(stem(name)) ?? []),
      ipv6: ipv6.length > 0 ? ipv6 : undefined,
    };
    return [factOfInterface(name), fields];
  });
  const local = [...new Set(host.lines("local").flatMap((row) => /^local (\S+)/.exec(row)?.[1] ?? []))];
  return host.from("addresses", {
    ...Object.fromEntries(described),
    default_ipv6: defaultIpv6(host, v6),
    all_ipv6_addresses: v6.map(({ address }) => address).filter((address) => address !== "::1"),
    locally_reachable_ips: {
      ipv4: local.filter((address) => !address.includes(":")),
      ipv6: local.filter((address) => address.includes(":")),
    },
  });
}
