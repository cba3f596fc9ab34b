import { isIP } from "node:net";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { plainAddress } from "../address.ts";

/** One address of a `vrrp_instance`. */
export interface VirtualAddress {
  address: string;
  device: string;
  routerId: number;
  priority: number;
  /** How many seconds a backup waits for a silent holder, and one advertisement more. */
  takeover: number;
}

interface Statement {
  words: string[];
  inner: Statement[];
}

/** Less comments and the lines for other hosts, and with `$NAME=` definitions put in. */
function linesOf(text: string, hostname: string): string[] {
  const definitions = new Map([["_INSTANCE", hostname]]);
  return text.split("\n").flatMap((whole) => {
    const bare = /^(?:[^"#!]|"[^"]*"?)*/.exec(whole)?.[0].trim() ?? "";
    const [, not, id, line = bare] = /^@(\^?)(\S+)\s*(.*)/.exec(bare) ?? [];
    if (id && (id === hostname) === Boolean(not)) return [];
    const [, name, value = ""] = /^\$(\w+)=(.*)/.exec(line) ?? [];
    const expand = (some: string) =>
      some.replace(/\$\{?(\w+)\}?/g, (written, used) => definitions.get(used) ?? written);
    if (!name) return expand(line);
    definitions.set(name, expand(value));
    return [];
  });
}

function statementsOf(lines: string[]): Statement[] {
  const top: Statement[] = [];
  const open = [top];
  for (const line of lines) {
    let current: Statement | undefined;
    for (const word of line.match(/"[^"]*"|[{}]|[^\s{}]+/g) ?? []) {
      const block = open.at(-1) ?? top;
      if (word === "{") open.push(block.at(-1)?.inner ?? []);
      else if (word === "}") open.pop();
      else if (current) current.words.push(word.replaceAll('"', ""));
      else {
        current = { words: [word.replaceAll('"', "")], inner: [] };
        block.push(current);
      }
      if (word === "{" || word === "}") current = undefined;
    }
  }
  return top;
}

const named = (block: Statement[], name: string) => block.filter(({ words }) => words[0] === name);
const setting = (block: Statement[], name: string) => named(block, name).at(-1)?.words[1];

/** `text` has its includes put in. */
export function virtualAddresses(text: string, hostname: string): VirtualAddress[] {
  const top = statementsOf(linesOf(text, hostname.split(".")[0] ?? ""));
  return named(top, "vrrp_instance").flatMap(({ words: [, instance], inner }) => {
    const number = (name: string, fallback: number) => Number(setting(inner, name)) || fallback;
    const lines = ["virtual_ipaddress", "virtual_ipaddress_excluded"].flatMap((name) => named(inner, name));
    return lines
      .flatMap((list) => list.inner)
      .map(({ words }) => {
        const [written = ""] = words[0]?.split("/") ?? [];
        if (!isIP(written))
          throw new TaskFailure(`keepalived's instance ${instance} has "${written}" in place of an address`);
        return {
          address: plainAddress(written),
          device:
            (words.includes("dev") ? words[words.indexOf("dev") + 1] : setting(inner, "interface")) ?? "",
          routerId: number("virtual_router_id", 0),
          priority: number("priority", 100),
          takeover: Math.ceil(number("advert_int", 1) * (number("down_timer_adverts", 3) + 2)),
        };
      });
  });
}
