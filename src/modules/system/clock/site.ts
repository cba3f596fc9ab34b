import { isIP } from "node:net";
import type { Clock } from "./status.ts";

// How the clocks of a site stand to each other.

const short = (name: string) => (isIP(name) ? name : name.split(".")[0]);

const follows = (client: Clock, server: Clock) =>
  client.host !== server.host &&
  client.servers.some((name) => [server.host, ...server.names].some((own) => short(own) === short(name)));

export const followersOf = (server: Clock, clocks: Clock[]) => clocks.filter((one) => follows(one, server));

/** How many of these hosts the time passes through on its way to this one. */
export function depthOf(clock: Clock, clocks: Clock[]): number {
  const seen = new Set([clock.host]);
  let depth = -1;
  for (let level = [clock]; level.length > 0; depth++) {
    const clients = level;
    level = clocks.filter((one) => !seen.has(one.host) && clients.some((client) => follows(client, one)));
    for (const { host } of level) seen.add(host);
  }
  return depth;
}

/** By how much the one is certainly ahead of the other, or behind it if negative. */
const certainLead = ({ lead: [least, most] }: Clock, { lead: other }: Clock) =>
  Math.max(0, least - other[1]) + Math.min(0, most - other[0]);

/** How far a clock is ahead of most others, if that is certainly more than `limit`. */
export function leadOverMost(clock: Clock, clocks: Clock[], limit: number): number | undefined {
  const leads = clocks.filter(({ host }) => host !== clock.host).map((other) => certainLead(clock, other));
  const wide = leads.filter((lead) => Math.abs(lead) > limit).sort((one, other) => one - other);
  return wide.length > leads.length / 2 ? wide[Math.floor(wide.length / 2)] : undefined;
}

/** The followers whose own daemons may step their clocks, once this server answers them. */
export function mayStepAlong(server: Clock, clocks: Clock[]): Clock[] {
  const corrections = server.answers?.length ? server.answers.map(({ behind }) => behind) : [0];
  const least = server.lead[0] + Math.min(...corrections);
  const most = server.lead[1] + Math.max(...corrections);
  return followersOf(server, clocks).filter(
    ({ steps_above, lead }) =>
      steps_above !== null && Math.max(most - lead[0], lead[1] - least) > steps_above,
  );
}
