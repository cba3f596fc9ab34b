import { type Command, sh, shellCode } from "../../base/shell.ts";
import type { HostReader } from "../../host/reader.ts";
import { outputOf } from "../../host/replies/output.ts";

// The kernel overwrites some parameters when another is written, and does not put them back with it.

const IPV4_FORWARDING = "net/ipv4/conf/*/forwarding net/ipv4/conf/all/accept_redirects";

/** Of each pair, one is in force and the other reads 0. */
const ALTERNATIVES = [
  ["vm/dirty_bytes", "vm/dirty_ratio"],
  ["vm/dirty_background_bytes", "vm/dirty_background_ratio"],
  ["vm/overcommit_kbytes", "vm/overcommit_ratio"],
];

/** Shell patterns below /proc/sys, by the parameter that overwrites them. */
const OVERWRITES: Record<string, string> = {
  "net/ipv4/ip_forward": IPV4_FORWARDING,
  "net/ipv4/conf/all/forwarding": IPV4_FORWARDING,
  ...Object.fromEntries(
    ["forwarding", "disable_ipv6", "addr_gen_mode", "ignore_routes_with_linkdown"].map((name) => [
      `net/ipv6/conf/all/${name}`,
      `net/ipv6/conf/*/${name}`,
    ]),
  ),
  ...Object.fromEntries(ALTERNATIVES.flatMap((pair) => [pair, pair.toReversed()])),
};

const ROOT = "/proc/sys/";

export type Coupled = { path: string; value: string }[];

/** The parameters that a write to `path` overwrites. `all` and `default` come before the interfaces that they reach. */
export async function readCoupled(host: HostReader, path: string): Promise<Coupled> {
  const patterns = OVERWRITES[path.slice(ROOT.length)];
  if (!patterns) return [];
  // An interface may go at any moment.
  const output = await host.run(sh`cd ${ROOT} && for file in ${shellCode(patterns)}; do
  if value=$(cat -- "$file" 2>/dev/null); then printf '%s %s\\n' "$file" "$value"; fi
done`);
  const rows = outputOf(output, `read the parameters that go with ${path}`).matchAll(/^(\S+) (.*)$/gm);
  const coupled = [...rows].map(([, file, value = ""]) => ({ path: ROOT + file, value }));
  const isInterface = (one: { path: string }) => Number(!/\/(all|default)\//.test(one.path));
  return coupled.filter((one) => one.path !== path).sort((a, b) => isInterface(a) - isInterface(b));
}

export const writeParameter = (path: string, value: string) => sh`printf '%s\\n' ${value} >${path}`;

/** Sets the parameter back, and then those that this overwrites, each of which it reads back. */
export function restoreParameter(path: string, value: string, coupled: Coupled): Command {
  if (coupled.length === 0) return writeParameter(path, value);
  // The kernel refuses 0 for some of these, and sets it when the other of the pair is written.
  const givesWay = value === "0" && ALTERNATIVES.flat().includes(path.slice(ROOT.length));
  const [other] = coupled;
  const first =
    givesWay && other && other.value !== "0"
      ? writeParameter(other.path, other.value)
      : writeParameter(path, value);
  return sh`${first} || exit
set -- ${coupled.flatMap((one) => [one.path, one.value])}
while [ $# -gt 0 ]; do
  if [ -e "$1" ] && [ "$(cat -- "$1")" != "$2" ]; then
    printf '%s\\n' "$2" >"$1"
    [ "$(cat -- "$1")" = "$2" ] || { echo "$1 could not be set back to $2" >&2; exit 1; }
  fi
  shift 2
done`;
}
