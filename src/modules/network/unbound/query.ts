import { randomInt } from "node:crypto";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { HostReader } from "../../../host/reader.ts";

const CODES = ["NOERROR", "FORMERR", "SERVFAIL", "NXDOMAIN", "NOTIMP", "REFUSED"];
const HEADER_BYTES = 12;

export interface Reply {
  code: string;
  answers: number;
}

/** A query for a name's IPv4 address. */
function queryFor(id: number, name: string, recurse: boolean): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt16BE(id, 0);
  header.writeUInt16BE(recurse ? 0x100 : 0, 2);
  header.writeUInt16BE(1, 4);
  const labels = name
    .split(".")
    .filter(Boolean)
    .flatMap((label) => [Buffer.of(Buffer.byteLength(label)), Buffer.from(label)]);
  return Buffer.concat([header, ...labels, Buffer.of(0, 0, 1, 0, 1)]);
}

/**
 * Asks one server, which is `ADDRESS` or `ADDRESS@PORT`, past /etc/hosts and any cache of the host's.
 * Undefined if two tries get no reply.
 */
export async function ask(
  host: HostReader,
  server: string,
  name: string,
  { recurse = true } = {},
): Promise<Reply | undefined> {
  const [address = "", port = "53"] = server.split("@");
  const id = randomInt(0x10000);
  // bash's own printf would send a datagram for each line.
  const once = 'exec 3<>"/dev/udp/$1/$2" && echo "$3" | base64 -d >&3 && exec dd bs=4096 count=1 <&3';
  const query = queryFor(id, name, recurse).toString("base64");
  const send = sh`timeout 2 bash -c ${once} ask ${address} ${port} ${query}`;
  const { code, stdout } = await host.run(sh`${send} || ${send}`);
  if (code === 127) throw new TaskFailure("cannot ask a name server: the host has no bash");
  if (stdout.length < HEADER_BYTES || stdout.readUInt16BE(0) !== id) return undefined;
  const status = stdout.readUInt16BE(2) & 0xf;
  return { code: CODES[status] ?? `code ${status}`, answers: stdout.readUInt16BE(6) };
}

/** Whether the server can tell about a name in the zone that no cache has. */
export async function resolvesIn(host: HostReader, server: string, zone: string): Promise<boolean> {
  const reply = await ask(host, server, `runbook-${randomInt(2 ** 40)}.${zone}`);
  return reply?.code === "NOERROR" || reply?.code === "NXDOMAIN";
}
