import type { Reroute, Site } from "../../engine/variables/site.ts";
import { LOCAL_NAMES } from "../../inventory/inventory.ts";
import type { Route } from "../../journal/events.ts";
import type { RunState } from "../../journal/state.ts";
import type { RunSite } from "./history.ts";
import { loginAt } from "./keeper-hosts.ts";

// A route holds one machine's way to a host: its address from there, its login and the path of its key.

interface Viewpoint extends RunSite {
  /** The run's own copy of the site, which gave the first machine its routes. */
  saved: Site;
  state: RunState;
  /** This machine's name. */
  here: string;
  /** Login flags were given, which take the place of the run's. */
  hasFlags: boolean;
}

/** Backups and receipts are each user's own, so another login must lead to the user that the run worked as. */
function userOf(route: Route, ours: Route, account: string | undefined): Pick<Route, "user" | "become"> {
  if (route.become) return { user: ours.user, become: route.become };
  if (!ours.become) return { user: ours.user ?? route.user, become: undefined };
  return { user: ours.user, become: route.user ?? account ?? "root" };
}

/** Turns the routes of a run that other machines have driven into this machine's. */
export function rerouteFor({ own, fetched, saved, state, here, hasFlags }: Viewpoint): Reroute {
  const { machine: first = here, user: firstUser } = state.firstCommand ?? {};
  const account = firstUser?.split(" as ").at(-1);
  const loginTo = (name: string) => (own.inventory.hosts.has(name) ? loginAt(own, name)?.route : undefined);
  const bySsh = (name: string): Route => {
    const known = loginTo(name);
    const { user, privateKey, become } = own.options;
    if (known && (!known.local || name === here)) return known;
    return { name, address: name, local: false, user, privateKey, become: become ? "root" : undefined };
  };

  return (route, isRecorded) => {
    const viewer = route.from ?? first;
    const stamp = here === first && !fetched && !hasFlags ? {} : { from: here };
    if (route.local) {
      // "Local" is the machine that drove the run. Only where the playbook says so does it follow the driver.
      const followsDriver = LOCAL_NAMES.has(route.name) || !loginAt(saved, route.name)?.route.local;
      if (viewer === here || (followsDriver && !isRecorded)) return { ...route, ...stamp };
      const [short = viewer] = viewer.split(".");
      const ours = bySsh(loginTo(viewer) || !loginTo(short) ? viewer : short);
      return { ...ours, ...userOf(route, ours, account), name: route.name, ...stamp };
    }
    if (!route.from && !stamp.from) return route;
    const ours = loginTo(route.name) ?? { ...bySsh(route.name), address: route.address, port: route.port };
    // Where a play set the address or the port itself, the inventory's would lead elsewhere.
    const theirs = route.from ? route : (loginAt(saved, route.name)?.route ?? route);
    return {
      ...ours,
      ...userOf(route, ours, account),
      ...(route.address !== theirs.address && { address: route.address, local: false }),
      ...(route.port !== theirs.port && { port: route.port }),
      ...stamp,
    };
  };
}
