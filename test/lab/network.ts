import { createHmac, randomBytes } from "node:crypto";

export interface Identity {
  /** 0 is the operator's host. */
  index: number;
  name: string;
  address: string;
  xname?: string;
}

/** The address that a site's masters share. No host has it until one takes it. */
export const virtualAddress = "10.252.1.2";

/** The address of Ceph's gateways, which the storage nodes share. */
export const gatewayAddress = "10.252.1.3";

export function identify(name: string, index: number): Identity {
  if (index === 0) return { index, name, address: "10.252.0.10" };
  const place = index - 1;
  const address = `10.252.${1 + Math.floor(place / 200)}.${21 + (place % 200)}`;
  return {
    index,
    name,
    address,
    xname: /^ncn-[mws]\d+$/.test(name) ? `x3000c0s${2 * place + 1}b0n0` : undefined,
  };
}

/** /etc/hosts as a CSM node has it, trailing spaces included. */
export function hostsFile(self: Identity, all: Identity[]): string {
  const line = (address: string, names: string) => `${address.padEnd(15)} ${names} `;
  const own = self.xname && `demo-${self.name}.local demo-${self.name} ${self.name} ${self.xname}`;
  const entries = all.flatMap(({ name, address, xname }) =>
    xname
      ? [
          line(address, `${name}.nmn ${name}`),
          line(address, xname),
          line(address.replace("10.252", "10.254"), `${name}.hmn`),
          line(address.replace("10.252", "10.253"), `${name}-mgmt`),
        ]
      : [line(address, name)],
  );
  return [
    "127.0.0.1 localhost",
    "::1 localhost",
    ...(own ? [`127.0.0.1 ${own}`, `::1 ${own}`] : []),
    ...entries,
    line(virtualAddress, "kubeapi-vip.nmn kubeapi-vip"),
    line(gatewayAddress, "rgw-vip.nmn rgw-vip"),
    line("10.252.1.4", "pit.nmn pit"),
    line("10.254.0.2", "sw-spine-001"),
    "",
  ].join("\n");
}

/** A host's lines of a hashed known_hosts. */
export function knownHostLines({ name, address, xname }: Identity, publicKey: string): string {
  const hashed = (alias: string) => {
    const salt = randomBytes(20);
    const hash = createHmac("sha1", salt).update(alias).digest("base64");
    return `|1|${salt.toString("base64")}|${hash} ${publicKey.trim()}\n`;
  };
  return [name, address, ...(xname ? [xname, `${name}.nmn`] : [])].map(hashed).join("");
}
