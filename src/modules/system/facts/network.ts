const dotted = (bits: number) => [24, 16, 8, 0].map((shift) => (bits >>> shift) & 255).join(".");

function subnet(address: string, prefix: string) {
  const mask = 2 ** 32 - 2 ** (32 - Number(prefix));
  const bits = address.split(".").reduce((all, octet) => all * 256 + Number(octet), 0);
  return { prefix, netmask: dotted(mask), network: dotted(bits & mask) };
}

/** From the output of `ip -o address`. `alias` is the address's label, which is mostly the device's name. */
export function ipv4Addresses(rows: string) {
  const found = rows.matchAll(/^\d+: (\S+) +inet ([\d.]+)(?:\/(\d+))?(.*?) (\S+?) *(?:\\.*)?$/gm);
  return [...found].map(([, device = "", address = "", prefix = "32", details = "", alias = ""]) => ({
    device,
    alias,
    isSecondary: details.includes(" secondary"),
    address,
    broadcast: / brd (\S+)/.exec(details)?.[1] ?? "",
    ...subnet(address, prefix),
  }));
}

/** From the output of `ip route show default`, `ip -o address` and `ip -o link`. */
export function network(routes: string, addressRows: string, linkRows: string) {
  const addresses = ipv4Addresses(addressRows).map(({ device, isSecondary: _, ...rest }) => ({
    interface: device,
    ...rest,
  }));
  const links = [...linkRows.matchAll(/^\d+: ([^:@]+).*? mtu (\d+).*? link\/(\w+) ?(\S*)/gm)].map(
    ([, name = "", mtu, type, macaddress]) => ({ interface: name, mtu: Number(mtu), type, macaddress }),
  );
  const route = (word: string) => new RegExp(` ${word} (\\S+)`).exec(routes.split("\n", 1)[0] ?? "")?.[1];
  const [device, source] = [route("dev"), route("src")];
  const main = addresses.find((one) => (source ? one.address === source : one.interface === device));
  return {
    default_ipv4: main
      ? { ...links.find((link) => link.interface === device), ...main, gateway: route("via") }
      : {},
    all_ipv4_addresses: addresses
      .map(({ address }) => address)
      .filter((address) => !address.startsWith("127.")),
    interfaces: [
      ...new Set([
        ...links.map((link) => link.interface),
        ...addresses.map(({ alias }) => alias.replaceAll(":", "_")),
      ]),
    ],
  };
}
