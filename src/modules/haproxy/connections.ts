import { SocketAddress } from "node:net";
import { groupBy } from "../../base/group.ts";
import { sh } from "../../base/shell.ts";
import type { HostReader } from "../../host/reader.ts";
import { listing } from "../../host/replies/output.ts";
import { hostAndPort } from "../network/address.ts";
import { atProcess } from "./process.ts";

export interface Endpoint {
  address: string;
  port: number;
}

/** Sockets of one process: those that listen at, came in to, or go out to one endpoint. */
export interface Connections extends Endpoint {
  pid: number;
  kind: string;
  count: number;
}

/** One spelling for each IP address. An IPv4 address in IPv6's form is that IPv4 address. */
export function canonical(address: string): string {
  if (!address.includes(":")) return address;
  return new SocketAddress({ address, family: "ipv6" }).address.replace(/^::ffff:(?=.*\.)/, "");
}

/** As `show stat` prints it. */
export const spell = ({ address, port }: Endpoint) => hostAndPort(address, port);

const ipv6Of = (hex: string) => canonical(hex.replace(/.{4}(?!$)/g, "$&:"));

/** The kernel prints an address as 32-bit words in the machine's byte order. */
function addressOf(hex: string): string {
  const bytes = Buffer.from(hex, "hex").swap32();
  return bytes.length === 4 ? bytes.join(".") : ipv6Of(bytes.toString("hex"));
}

/**
 * What these processes really hold, or with no `pids` every HAProxy on the host.
 * Undefined if that cannot be seen, as without root.
 */
export async function readConnections(host: HostReader, pids?: number[]): Promise<Connections[] | undefined> {
  const everyHaproxy = sh`self $(grep -ls '^[0-9]* (haproxy[^)]*) [^Z]' /proc/[0-9]*/stat | cut -d/ -f3)`;
  const { code, stdout, cut } = await host.run(
    listing(atProcess(sh`count_connections ${pids ? [...pids.slice(0, 1), ...pids] : everyHaproxy}`)),
  );
  if (code !== 0 || cut.includes("stdout")) return undefined;
  const lines = `${stdout}`.matchAll(/^(\d+) (\d+) (\w+) ([\dA-F]+):([\dA-F]+)$/gm);
  return [...lines].map(([, count, pid, kind = "", address = "", port = ""]) => ({
    count: Number(count),
    pid: Number(pid),
    kind,
    address: addressOf(address),
    port: Number.parseInt(port, 16),
  }));
}

export async function localAddresses(host: HostReader): Promise<string[]> {
  const { stdout } = await host.run(sh`grep -B1 'host LOCAL' /proc/net/fib_trie; cat /proc/net/if_inet6`);
  return [...`${stdout}`.matchAll(/-- ([\d.]+)$|^([\da-f]{32}) /gm)].map(
    ([, v4, v6 = ""]) => v4 ?? ipv6Of(v6),
  );
}

export const total = (connections: Connections[]) => connections.reduce((sum, { count }) => sum + count, 0);

/** Gives a function that says how many go out to the server at `address:port`. */
export function countsByServer(connections: Connections[]): (server: unknown) => number {
  const outgoing = groupBy(
    connections.filter(({ kind }) => kind === "out"),
    spell,
  );
  return (server) => total(outgoing.get(String(server)) ?? []);
}
