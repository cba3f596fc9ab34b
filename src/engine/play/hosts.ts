import { createHash } from "node:crypto";
import { type Problem, Refusal } from "../../base/errors/problem.ts";
import { didYouMean } from "../../base/errors/suggest.ts";
import { compareText } from "../../base/order.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import { absentRolesIn, matchHosts, unknownNames } from "../../inventory/pattern.ts";
import { howToMap } from "../../inventory/roles.ts";
import type { Play } from "../../playbook/model.ts";
import { isTemplate } from "../../template/index.ts";
import { hostErrorOf, ifKnown } from "../host-error.ts";
import { type PlayKeywords, patternOf } from "../keywords/play.ts";
import type { Site } from "../variables/site.ts";
import { Variables } from "../variables/variables.ts";
import { asTypo, mayBeAdded } from "./missing-groups.ts";

interface PlayHosts {
  /** Before and after `--limit`. */
  matched: string[];
  hosts: string[];
  /** The roles in its pattern that the inventory has no group for. */
  absentRoles: string[];
  /** The names in its pattern that the inventory lacks, and that count as empty groups. */
  missing: string[];
  /** In a dry run: why its hosts cannot be known. */
  unknown?: string;
  /** Its pattern reads a lookup, and so may match others next time. */
  volatile?: boolean;
}

const NO_HOSTS: PlayHosts = { matched: [], hosts: [], absentRoles: [], missing: [] };

/** The plays have hosts in the inventory, but none within `--limit`. */
export class LimitedOut extends Refusal {}

/** A play's `hosts` is worked out on this machine, before the play has any. */
export const patternScope = (site: Site, play: Play) => new Variables(site, "localhost", { play });

/** Throws a `Refusal` if the play's pattern names nothing known. */
export function hostsOf(site: Site, play: Play): PlayHosts {
  const { inventory, limitHosts } = site;
  const chosen = site.chosenHosts.get(play.id);
  if (chosen) return { ...NO_HOSTS, matched: chosen, hosts: chosen, volatile: true };
  const scope = patternScope(site, play);
  let found: ReturnType<typeof matchHosts>;
  let absentRoles: string[];
  let missing: string[];
  try {
    const pattern = patternOf(play, scope);
    if (pattern === undefined) return NO_HOSTS;
    absentRoles = absentRolesIn(inventory, pattern);
    found = matchHosts({ ...inventory, runGroups: site.runGroups }, pattern);
    missing = unknownNames({ ...inventory, runGroups: site.runGroups }, pattern);
  } catch (error) {
    const { kind, message, hint } = hostErrorOf(error);
    if (kind === "unknown") return { ...NO_HOSTS, unknown: message };
    throw new Refusal({ message: `the play's hosts: ${message}`, hint, place: play.place });
  }
  const [unmatched] = found.unmatched;
  const hasHosts = found.hosts.length > 0;
  // A verdict on a site must not pass over a group, and so has no empty ones. It may name one beside others.
  const isStrict = play.needsItsGroups || site.purpose === "diagnose";
  if (isStrict && !hasHosts && unmatched !== undefined && !play.addedBefore.includes(unmatched))
    throw new Refusal(noMatch(inventory, play, unmatched));
  if (isStrict) missing = [];
  const readsGiven = scope.reads.given === true;
  const readsHosts = scope.reads.hostvars === true;
  const [typo] = missing.flatMap(
    (name) => asTypo(site, play, name, { hasHosts, readsGiven, readsHosts }) ?? [],
  );
  if (typo)
    throw new Refusal(
      hasHosts || unmatched === undefined
        ? typo
        : { ...noMatch(inventory, play, unmatched), hint: typo.hint },
    );
  const limit = limitHosts && new Set(limitHosts);
  return {
    matched: found.hosts,
    hosts: found.hosts.filter((host) => !limit || limit.has(host)),
    absentRoles,
    missing,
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

/** Whether its pattern reads `hostvars`, its only way to what earlier plays find. */
function readsHostvars(site: Site, play: Play): boolean {
  const scope = patternScope(site, play);
  ifKnown(() => patternOf(play, scope));
  return scope.reads.hostvars === true;
}

/** Whether a play's hosts follow from what earlier plays find or add. */
export function choosesHostsLater(site: Site, play: Play): boolean {
  if (readsHostvars(site, play)) return true;
  if (play.addedBefore.length === 0) return false;
  const scope = patternScope(site, play);
  const names = ifKnown(() => unknownNames(site.givenInventory, patternOf(play, scope) ?? ""));
  const readsGroups = isTemplate(play.hosts) && /\bgroups\b/.test(play.hosts);
  return !names || readsGroups || names.some((name) => mayBeAdded(play, name));
}

/** A shuffle follows from `seed`, so that a resume cuts the same batches. */
export function inOrder(hosts: string[], order: PlayKeywords["order"], seed: string): string[] {
  if (order === "inventory") return hosts;
  if (order === "reverse_inventory") return hosts.toReversed();
  const keyOf = (host: string) =>
    order === "shuffle" ? createHash("sha256").update(`${seed} ${host}`).digest("hex") : host;
  const keyed = hosts.map((host) => ({ host, key: keyOf(host) })).sort((a, b) => compareText(a.key, b.key));
  return (order === "reverse_sorted" ? keyed.reverse() : keyed).map(({ host }) => host);
}

/** Refuses, before any host is contacted, a run that would have no host to work on. */
export function checkHosts(site: Site, plays: Play[]): void {
  const known = plays
    .filter((play) => !choosesHostsLater(site, play))
    .map((play) => ({ play, ...hostsOf(site, play) }));
  const [first] = known;
  if (
    !first ||
    plays.some((play) => readsHostvars(site, play)) ||
    known.some(({ hosts }) => hosts.length > 0)
  )
    return;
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
