import { foldHosts } from "../../inventory/fold.ts";
import { hostsInNoRole, howToMap } from "../../inventory/roles.ts";
import type { Gap } from "../../journal/diagnosis.ts";
import type { Play } from "../../playbook/model.ts";
import { ifKnown } from "../host-error.ts";
import type { Site } from "../variables/site.ts";
import { choosesHostsLater, hostsOf } from "./hosts.ts";

export const NOT_ALL_CHECKED = "Nothing was found, but not every host was checked.";

/** A play whose hosts cannot be worked out fails by itself, when its turn comes. */
function placed(site: Site, plays: Play[]) {
  return plays
    .filter((play) => !choosesHostsLater(site, play))
    .flatMap((play) => ifKnown(() => hostsOf(site, play)) ?? []);
}

/** The roles that the plays ask for and the inventory lacks, while it has hosts that may be in them. */
export function passedOver(site: Site, plays: Play[]): Gap[] {
  const { inventory, options } = site;
  const asking = placed(site, plays).filter(({ absentRoles }) => absentRoles.length > 0);
  if (asking.length === 0) return [];
  const limit = options.limitHosts && new Set(options.limitHosts);
  const reached = new Set(asking.flatMap(({ matched }) => matched));
  const hosts = hostsInNoRole(inventory).filter((host) => !reached.has(host) && (!limit || limit.has(host)));
  if (hosts.length === 0) return [];
  return [...new Set(asking.flatMap(({ absentRoles }) => absentRoles))].map((role) => ({
    kind: "group",
    // Outside CSM, few sites have storage nodes.
    minor: (role === "storage" && reached.size > 0) || undefined,
    message: `The inventory has no group "${role}", so these hosts in no known role are passed over: ${foldHosts(hosts)}.`,
    advice: `If the site has no ${role}, add an empty group [${role}]; ${howToMap(role)}.`,
  }));
}

/** The hosts that `--limit` keeps from the plays. */
export function outsideLimit(site: Site, plays: Play[]): string[] {
  const { limitHosts } = site.options;
  if (!limitHosts) return [];
  const within = new Set(limitHosts);
  return [...new Set(placed(site, plays).flatMap(({ matched }) => matched))].filter(
    (host) => !within.has(host),
  );
}

/** Why a `detect` that found nothing does not show that there is nothing to fix, though no host failed. */
export function whyNotAllClear(site: Site, detect: Play[], anyPlayRan: boolean): string | undefined {
  const gap = passedOver(site, detect).find(({ minor }) => !minor);
  if (gap) return gap.message;
  return !anyPlayRan && outsideLimit(site, detect).length > 0
    ? "--limit leaves no host for the plays that look."
    : undefined;
}
