import type { Destination } from "../../engine/connection-pool.ts";
import { ifKnown } from "../../engine/host-error.ts";
import { destinationOf } from "../../engine/keywords/route.ts";
import { destinationsToChange } from "../../engine/play/destinations.ts";
import type { Site } from "../../engine/variables/site.ts";
import { Variables } from "../../engine/variables/variables.ts";
import type { Route } from "../../journal/events.ts";
import type { Playbook } from "../../playbook/model.ts";

/** The hosts that keep the site's history. With none, it stays on this machine. */
export function keeperNames({ inventory: { groups } }: Site): readonly string[] {
  return groups.get("runbook_history") ?? groups.get("masters") ?? [];
}

/** How to log in to a host, by the inventory and the flags alone. Undefined if that takes a play's variables. */
export function loginAt(site: Site, host: string): Destination | undefined {
  return ifKnown(() => destinationOf({}, new Variables(site, host)));
}

/** Tells a keeper from one of the same name at another site, as far as this machine's way to it does. */
export function addressOf({ address, port, sshArgs }: Route): string {
  return [address, port, sshArgs].filter(Boolean).join(" ");
}

/** Operators with different logins share root's history, so sudo always leads to root here. */
export function keeperLogins(site: Site, asRoot = false): Destination[] {
  return keeperNames(site).map((name) => {
    const login = loginAt(site, name) ?? { route: { name, address: name, local: false } };
    const become = asRoot || login.route.become ? "root" : undefined;
    return { route: { ...login.route, become }, passwords: login.passwords };
  });
}

/** Whether the playbook makes its changes through sudo, so that its run belongs in root's history. */
export function usesSudo(site: Site, { plays }: Playbook): boolean {
  return keeperNames(site).length > 0 && destinationsToChange(site, plays).some(({ route }) => route.become);
}
