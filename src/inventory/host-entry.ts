import { isIPv6 } from "node:net";
import { type Place, Refusal } from "../base/errors/problem.ts";
import type { Value } from "../base/values/value.ts";
import type { Variables } from "./inventory.ts";
import { expandRange } from "./range.ts";

// With no leading dash and no shell syntax, a name is safe as an argument of ssh and in a ProxyCommand.
const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.+-]{0,252}$/u;
const WITH_PORT = /^((?:[^:[\]]|\[[^\]]*\])+):(\d+)$/;

interface HostEntry {
  name: string;
  /** Variables from the entry itself, as in `user@name:2222`. */
  implied?: Variables;
}

function checked(name: string, place: Place): string {
  if (NAME.test(name) || isIPv6(name)) return name;
  // A misplaced `key=value` may hold a password, so the error leaves the value out.
  const shown = name.replace(/([=:\s]).+/s, "$1...").slice(0, 80);
  throw new Refusal({
    message: `"${shown}" is not a host name`,
    place,
    hint: 'a name starts with a letter, a digit or "_", and holds those and ". + -"',
  });
}

function portOf(digits: string, place: Place): number {
  const port = Number(digits);
  if (port >= 1 && port <= 65_535) return port;
  throw new Refusal({ message: `${digits} is not a port`, place, hint: "ports run from 1 to 65535" });
}

/** The hosts in `name`, `name[1:3]`, `name:2222`, `[fd00::1]:2222` or `user@name`. */
export function parseHostEntry(text: string, place: Place): HostEntry[] {
  if (NAME.test(text)) return [{ name: text }];
  const [, address = text, port] = WITH_PORT.exec(text) ?? [];
  const implied = new Map<string, Value>(port ? [["ansible_port", portOf(port, place)]] : []);
  const bare = address.replace(/^\[(.*)\]$/, "$1");
  const names = isIPv6(bare) ? [bare] : address.includes("=") ? [address] : expandRange(address, place);
  return names.map((name) => {
    const [, user, host] = /^([\w.-]+)@(.*)$/.exec(name) ?? [];
    if (user === undefined || host === undefined) return { name: checked(name, place), implied };
    const login = Object.entries({ ansible_user: checked(user, place), ansible_host: checked(host, place) });
    return { name, implied: new Map([...implied, ...login]) };
  });
}
