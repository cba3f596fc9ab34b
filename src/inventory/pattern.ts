import { isIPv6 } from "node:net";
import { type Problem, Refusal } from "../base/errors/problem.ts";
import { didYouMean } from "../base/errors/suggest.ts";
import { LIMITS } from "../base/limits.ts";
import { readTextFile } from "../base/text/file.ts";
import type { Inventory } from "./inventory.ts";
import { splitOutsideBrackets } from "./range.ts";
import { absentRoles, roleNamed } from "./roles.ts";
import { matchTerm } from "./term.ts";

const SHOWN_GROUPS = 12;

function termsOf(pattern: string): string[] {
  return splitOutsideBrackets(pattern, /[,\s]/).flatMap((piece) =>
    isIPv6(piece.replace(/^[!&]/, "")) ? [piece] : splitOutsideBrackets(piece, /:/),
  );
}

/** The hosts of a pattern in Ansible's order, and the terms that name no known host or group. */
export function matchHosts(inventory: Inventory, pattern: string): { hosts: string[]; unmatched: string[] } {
  const terms = termsOf(pattern);
  const unmatched: string[] = [];
  const hostsOf = (term: string) => {
    const match = matchTerm(inventory, term);
    if (match.unmatched) unmatched.push(match.unmatched);
    return match.hosts;
  };
  const filters = terms.filter((term) => /^[!&]./.test(term));
  const unions = terms.filter((term) => !/^[!&]./.test(term));
  if (unions.length === 0 && filters.length > 0) unions.push("all");

  const hosts = new Set(unions.flatMap(hostsOf));
  for (const term of filters) {
    const named = new Set(hostsOf(term.slice(1)));
    if (term.startsWith("!")) for (const host of named) hosts.delete(host);
    else for (const host of hosts) if (!named.has(host)) hosts.delete(host);
  }
  return { hosts: [...hosts], unmatched };
}

/** The names in a pattern that are no host or group. `web[0]` names `web`, and counts only if that is not there. */
export function unknownNames(inventory: Inventory, pattern: string): string[] {
  return termsOf(pattern).flatMap((written) => {
    const term = written.replace(/^[!&](?=.)/, "");
    const { unmatched } = matchTerm(inventory, term);
    if (unmatched === undefined) return [];
    const [, group] = /^([^~].*)\[-?\d+(?::\d*)?\]$/.exec(term) ?? [];
    if (group === undefined) return unmatched;
    const base = matchTerm(inventory, group);
    // Beyond the end of a group that has hosts, the term as a whole is what is missing.
    return base.unmatched ?? (base.hosts.length > 0 ? unmatched : []);
  });
}

/** The roles that a pattern asks for, and that the inventory has no group for. */
export function absentRolesIn(inventory: Inventory, pattern: string): string[] {
  const asked = termsOf(pattern).filter((term) => !inventory.hosts.has(term));
  return absentRoles(inventory).filter((role) => asked.some((term) => roleNamed(term) === role));
}

/** Puts the lines of the file in place of each `@file`. */
function withFiles(pattern: string): string {
  const read = (path: string) => {
    const lines = readTextFile(path, LIMITS.inventoryBytes).replace(/#.*/g, "");
    if (lines.trim() !== "") return lines;
    throw new Refusal({ message: "the file names no host", place: { file: path }, hint: "write one a line" });
  };
  return splitOutsideBrackets(pattern, /,/)
    .map((piece) => (piece.startsWith("@") ? read(piece.slice(1)) : piece))
    .join();
}

function describeSite({ groups, sources }: Inventory): string {
  const names = [...groups].filter(([, hosts]) => hosts.length > 0).map(([name]) => name);
  if (names.length === 0) return "there is no inventory; name one with -i";
  const more = names.length > SHOWN_GROUPS ? ", ..." : "";
  return `${sources.join(" and ")} has the groups ${names.slice(0, SHOWN_GROUPS).join(", ")}${more}`;
}

/** Like `matchHosts`, but refuses a term that matches nothing. `what` names the pattern in errors. */
export function selectHosts(inventory: Inventory, pattern: string, what: string): string[] {
  const full = withFiles(pattern);
  if (termsOf(full).length === 0) {
    throw new Refusal({ message: `${what} is empty`, hint: 'name hosts or groups, or "all" for every host' });
  }
  const { hosts, unmatched } = matchHosts(inventory, full);
  const known = () => [...inventory.groups.keys(), ...inventory.hosts.keys()];
  const problems = unmatched.slice(0, 10).map(
    (term): Problem => ({
      message: `${what} names "${term}", which matches no host or group`,
      hint: didYouMean(term, known()) ?? describeSite(inventory),
    }),
  );
  if (problems.length > 0) throw new Refusal(problems);
  if (hosts.length > 0) return hosts;
  throw new Refusal({ message: `${what} "${pattern}" matches no host`, hint: describeSite(inventory) });
}

/** The hosts of a command's pattern, within its `--limit`. */
export function chosenHosts(inventory: Inventory, pattern: string, limit: string | undefined): string[] {
  const matched = selectHosts(inventory, pattern, "the pattern");
  if (limit === undefined) return matched;
  const allowed = new Set(selectHosts(inventory, limit, "--limit"));
  const hosts = matched.filter((host) => allowed.has(host));
  if (hosts.length > 0) return hosts;
  throw new Refusal({ message: `--limit ${limit} leaves none of the hosts of ${pattern}` });
}
