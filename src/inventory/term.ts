import { messageOf, Refusal } from "../base/errors/problem.ts";
import { withinSeconds } from "../base/time-limit.ts";
import { foldHosts } from "./fold.ts";
import { type Inventory, LOCAL_NAMES } from "./inventory.ts";
import { expandRange } from "./range.ts";
import { hostsInRole } from "./roles.ts";

interface Match {
  hosts: readonly string[];
  /** The part of the term that names nothing. */
  unmatched?: string;
}

// `web[1-3]` and `web[01:03]` are ranges of names even beside a group `web`, so folded names read back.
const SUBSCRIPT = /^(.+)\[(?:(-?(?:0|[1-9]\d*))|(0|[1-9]\d*):(0|[1-9]\d*)?)\]$/;
const WILDCARD = /[*?]|\[!|\[[a-z]{2,}\]/i;
const MATCH_SECONDS = 2;

function compile(term: string, source: string, flags = ""): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    const cause = messageOf(error).split(": ").at(-1);
    throw new Refusal({ message: `"${term}" is not a valid pattern: ${cause}` });
  }
}

function regexOf(term: string): RegExp {
  const [, ignoreCase, source] = /^~(\(\?i\))?(.*)$/s.exec(term) ?? [];
  return compile(term, `^(?:${source})`, ignoreCase ? "i" : "");
}

function globOf(term: string): RegExp {
  const source = term.replace(/\*+|\[[^\]]+\]|[^\w]/g, (piece) => {
    if (piece.startsWith("*")) return ".*";
    if (piece === "?") return ".";
    if (piece.length === 1) return `\\${piece}`;
    return /^\[\d+[-:,]\d/.test(piece) ? `(?:${expandRange(piece).join("|")})` : piece.replace("[!", "[^");
  });
  return compile(term, `^${source}$`);
}

export function withinMatchLimit<T>(pattern: string, match: () => T): T {
  return withinSeconds(MATCH_SECONDS, match, () => {
    throw new Refusal({
      message: `matching the pattern "${pattern}" passed the limit of ${MATCH_SECONDS} seconds`,
      hint: "avoid a repeat inside a repeat, and long rows of wildcards",
    });
  });
}

function search({ hosts, groups }: Inventory, term: string, regex: RegExp): Match {
  const match = () => ({
    named: [...groups].filter(([name]) => regex.test(name)).map(([, members]) => members),
    found: [...hosts.keys()].filter((name) => regex.test(name)),
  });
  const { named, found } = withinMatchLimit(term, match);
  if (named.length + found.length === 0) return { hosts: [], unmatched: term };
  return { hosts: [...new Set([...named.flat(), ...found])] };
}

const groupNamed = ({ groups, runGroups }: Inventory, name: string) =>
  groups.get(name) ?? runGroups?.get(name) ?? hostsInRole(groups, name);

function lookUp(inventory: Inventory, name: string): readonly string[] | undefined {
  if (inventory.hosts.has(name)) return [name];
  return groupNamed(inventory, name) ?? (LOCAL_NAMES.has(name) ? [name] : undefined);
}

/** Ansible's `group[0]`, `group[-1]`, `group[1:3]` and `group[2:]`; both ends count. */
function subscript(inventory: Inventory, term: string): Match | undefined {
  const [, base, index, first, last] = SUBSCRIPT.exec(term) ?? [];
  if (base === undefined) return undefined;
  const all = WILDCARD.test(base) ? search(inventory, base, globOf(base)).hosts : groupNamed(inventory, base);
  if (!all) return undefined;
  if (index === undefined) return { hosts: all.slice(Number(first), last ? Number(last) + 1 : undefined) };
  const host = all.at(Number(index));
  return host === undefined ? { hosts: [], unmatched: term } : { hosts: [host] };
}

function listed(inventory: Inventory, term: string): Match {
  const names = expandRange(term);
  const found = names.map((name) => lookUp(inventory, name));
  const missing = names.filter((_, index) => !found[index]);
  return { hosts: found.flatMap((hosts) => hosts ?? []), unmatched: foldHosts(missing) || undefined };
}

/** One term of a pattern, without its `!` or `&`: a name, range, subscript, wildcard or `~regex`. */
export function matchTerm(inventory: Inventory, term: string): Match {
  if (term.startsWith("~")) return search(inventory, term, regexOf(term));
  return (
    subscript(inventory, term) ??
    (WILDCARD.test(term) ? search(inventory, term, globOf(term)) : listed(inventory, term))
  );
}
