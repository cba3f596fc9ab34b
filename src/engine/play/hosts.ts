import { type Problem, Refusal } from "../../base/errors/problem.ts";
import { didYouMean } from "../../base/errors/suggest.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import { absentRolesIn, matchHosts } from "../../inventory/pattern.ts";
import { howToMap } from "../../inventory/roles.ts";
import type { Play } from "../../playbook/model.ts";
import { isTemplate } from "../../template/index.ts";
import { hostErrorOf, ifKnown } from "../host-error.ts";
import { patternOf } from "../keywords/play.ts";
import type { Site } from "../variables/site.ts";
import { Variables } from "../variables/variables.ts";

interface PlayHosts {
  /** Before and after `--limit`. */
  matched: string[];
  hosts: string[];
  /** The roles in its pattern that the inventory has no group for. */
  absentRoles: string[];
  /** In a dry run: why its hosts cannot be known. */
  unknown?: string;
  /** Its pattern reads a lookup, and so may match others next time. */
  volatile?: boolean;
}

const NO_HOSTS: PlayHosts = { matched: [], hosts: [], absentRoles: [] };

/** The plays have hosts in the inventory, but none within `--limit`. */
export class LimitedOut extends Refusal {}

/** A play's `hosts` is worked out on this machine, before the play has any. */
export const patternScope = (site: Site, play: Play) => new Variables(site, "localhost", { play });

/** Throws a `Refusal` if the play's pattern names nothing known. */
export function hostsOf(site: Site, play: Play): PlayHosts {
  const { inventory, options } = site;
  const chosen = site.chosenHosts.get(play.id);
  if (chosen) return { ...NO_HOSTS, matched: chosen, hosts: chosen, volatile: true };
  const scope = patternScope(site, play);
  let found: ReturnType<typeof matchHosts>;
  let absentRoles: string[];
  try {
    const pattern = patternOf(play, scope);
    if (pattern === undefined) return NO_HOSTS;
    absentRoles = absentRolesIn(inventory, pattern);
    found = matchHosts({ ...inventory, runGroups: site.runGroups }, pattern);
  } catch (error) {
    const { kind, message, hint } = hostErrorOf(error);
    if (kind === "unknown") return { ...NO_HOSTS, unknown: message };
    throw new Refusal({ message: `the play's hosts: ${message}`, hint, place: play.place });
  }
  const [unmatched] = found.unmatched;
  if (found.hosts.length === 0 && unmatched !== undefined)
    throw new Refusal(noMatch(inventory, play, unmatched));
  const limit = options.limitHosts && new Set(options.limitHosts);
  return {
    matched: found.hosts,
    hosts: found.hosts.filter((host) => !limit || limit.has(host)),
    absentRoles,
    volatile: scope.reads.volatile,
  };
}

function noMatch(inventory: Inventory, play: Play, pattern: string): Problem {
  const { groups, hosts, sources } = inventory;
  const known = [...groups.keys()].filter((group) => groups.get(group)?.length).slice(0, 12);
  const hint =
    didYouMean(
      pattern,
      [...groups.keys(), ...hosts.keys()].filter((name) => name !== pattern),
    ) ?? (known.length > 0 ? `its groups are: ${known.join(", ")}` : "give one with -i");
  const [role] = known.length > 0 && !isTemplate(pattern) ? absentRolesIn(inventory, pattern) : [];
  return {
    message: `"${pattern}" matches no host${sources.length > 0 ? ` in ${sources.join(", ")}` : ", as there is no inventory"}`,
    place: play.place,
    hint: role ? `${hint}\nit has no group of ${role}: ${howToMap(role)}` : hint,
  };
}

/** Whether a play's hosts follow from what earlier plays find, which its pattern can read only through `hostvars`. */
export function choosesHostsLater(site: Site, play: Play): boolean {
  const scope = patternScope(site, play);
  ifKnown(() => patternOf(play, scope));
  return scope.reads.hostvars === true;
}

/** Refuses, before any host is contacted, a run that would have no host to work on. */
export function checkHosts(site: Site, plays: Play[]): void {
  const known = plays
    .filter((play) => !choosesHostsLater(site, play))
    .map((play) => ({ play, ...hostsOf(site, play) }));
  const [first] = known;
  if (!first || known.length < plays.length || known.some(({ hosts }) => hosts.length > 0)) return;
  if (known.every(({ matched }) => matched.length === 0)) {
    throw new Refusal(noMatch(site.inventory, first.play, first.play.hosts));
  }
  const message = `--limit ${site.options.limit} leaves no host for any play`;
  throw new LimitedOut({
    message,
    hint: `the first play is for ${first.play.hosts}`,
    place: first.play.place,
  });
}
