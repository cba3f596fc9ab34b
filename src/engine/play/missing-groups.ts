import type { Problem } from "../../base/errors/problem.ts";
import { distance } from "../../base/errors/suggest.ts";
import { roleNamesOf } from "../../inventory/roles.ts";
import type { Play } from "../../playbook/model.ts";
import { isTemplate, textsIn } from "../../template/index.ts";
import type { Site } from "../variables/site.ts";

// A group that a play names and the inventory lacks counts as empty, unless it is likely a typo.

/** Stricter than a hint has to be, since sibling groups such as `mons` and `mgrs` are alike by design. */
function isNearMiss(name: string, real: string): boolean {
  const most = name.length >= 8 ? 2 : 1;
  return (
    Math.abs(name.length - real.length) <= most && distance(name.toLowerCase(), real.toLowerCase()) <= most
  );
}

/** A pattern such as `kube-node:kube_node` is written for sites that have either. */
function namesBoth(pattern: string, name: string, real: string): boolean {
  const terms = pattern.split(/[\s,:]+/);
  return ["", "!"].some((sign) => terms.includes(sign + name) && terms.includes(sign + real));
}

const namesIn = (pattern: string) => pattern.split(/[\s,:!&[]+/);

const withoutNumbers = (name: string) => name.replace(/\d+/g, "0");

/** Whether an earlier play may add it. */
export const mayBeAdded = ({ addedBefore }: Play, name: string) =>
  addedBefore.some((added) => added === name || isTemplate(added));

interface Circumstances {
  /** The rest of the pattern matches hosts. */
  hasHosts: boolean;
  /** The pattern reads a variable of `-e`. */
  readsGiven: boolean;
  /** It reads `hostvars`, so a name may be what a host said. */
  readsHosts: boolean;
}

/** Why the name must not count as an empty group, if it must not. */
export function asTypo(
  site: Site,
  play: Play,
  name: string,
  { hasHosts, readsGiven, readsHosts }: Circumstances,
): Problem | undefined {
  if (play.addedBefore.includes(name)) return undefined;
  const { groups, hosts } = site.givenInventory;
  const real = [
    ...groups.keys(),
    ...roleNamesOf(groups),
    ...hosts.keys(),
    "localhost",
    ...play.addedBefore.filter((one) => !isTemplate(one)),
  ];
  // Beside hosts that are there, `rack3` is more likely one that this site lacks than a slip for `rack2`.
  const near = real.find(
    (one) => isNearMiss(name, one) && !(hasHosts && withoutNumbers(one) === withoutNumbers(name)),
  );
  const message = `"${name}" matches no host or group`;
  if (near !== undefined && !namesBoth(play.hosts, name, near))
    return {
      message,
      place: play.place,
      hint: `did you mean "${near}"? If not, add an empty group [${name}] to the inventory`,
    };
  if (site.options.config?.needsEveryGroup)
    return { message, place: play.place, hint: "host_pattern_mismatch is set to error" };
  const isSpeltOut = namesIn(play.hosts.replace(/\{\{.*?\}\}/gs, " ")).includes(name);
  if (readsHosts && !hasHosts && !isSpeltOut)
    return { message, place: play.place, hint: "the name comes from hostvars" };
  // An earlier play may have passed it on as a fact.
  const isPassedOn = readsHosts && textsIn(site.extraVars).flatMap(namesIn).includes(name);
  return (readsGiven || isPassedOn) && !isSpeltOut
    ? { message, place: play.place, hint: "the name comes from -e" }
    : undefined;
}

export const countsAsEmpty = (name: string) =>
  `The inventory has no group or host "${name}", so it counts as empty.`;
