import type { RequestStage } from "../../../base/request-stages.ts";
import { portOf } from "../../network/address.ts";
import type { Evidence } from "./request-evidence.ts";

/** The stage at which a request stopped, and what shows it. */
export type Stop = [stage: RequestStage, evidence: string];

export const TIMED_OUT = 124;

/** curl's times to the open connection and to the end of the handshake. */
export function handshakeSteps({ handshake }: Evidence): { opened: boolean; secured: boolean } | undefined {
  const times = /^([\d.,]+) ([\d.,]+)$/.exec(handshake?.said ?? "");
  if (!times) return undefined;
  return { opened: /[1-9]/.test(times[1] ?? ""), secured: /[1-9]/.test(times[2] ?? "") };
}

/** Undefined if the host has no tool to try a connection with. */
export function connectionOpens(evidence: Evidence): boolean | undefined {
  if (/TLS handshake|EOF|connection reset/.test(evidence.request.said)) return true;
  const byCurl = handshakeSteps(evidence)?.opened;
  return evidence.connect ? evidence.connect.status === 0 || byCurl === true : byCurl;
}

/** What shows that some host has the address now. */
function signOfHolder({ route, ping, neighbour, began, ended }: Evidence): string | undefined {
  if (route?.said.startsWith("local ")) return "is this host's own";
  if (ping?.status === 0) return "answers ping";
  if (route?.said.includes(" via ") || !neighbour?.said.includes("REACHABLE")) return undefined;
  const age = Number(/used \d+\/(\d+)\//.exec(neighbour.said)?.[1]);
  return age < Number(ended?.said) - Number(began?.said) ? "answers ARP" : undefined;
}

function noRoute(evidence: Evidence, address: string): string | undefined {
  const { resolve, route, neighbour, server } = evidence;
  if (resolve && !/^[\d.]+$|^\[/.test(server.hostname)) return `the name ${server.hostname} does not resolve`;
  // 1 is a word that `ip` did not understand, and 2 the kernel's answer.
  if (route?.status === 2) return `this host has no route to ${address} (${route.said})`;
  if (!/FAILED|INCOMPLETE/.test(neighbour?.said ?? "") || signOfHolder(evidence)) return undefined;
  const gateway = / via (?:inet6 )?(\S+)/.exec(route?.said ?? "")?.[1];
  if (gateway) return `the gateway to ${address}, ${gateway}, does not answer ARP`;
  return `no host holds ${address}: nothing on ${/ dev (\S+)/.exec(route?.said ?? "")?.[1]} answers ARP for it`;
}

/** Where a request stops before its connection is open. Undefined if it opens, or if nothing shows otherwise. */
export function networkStop(evidence: Evidence): Stop | undefined {
  const opens = connectionOpens(evidence);
  if (opens) return undefined;
  const { server, connect, request, neighbour, route } = evidence;
  const address = evidence.address?.said ?? server.hostname;
  const port = `port ${portOf(server)}`;
  const said = `${connect?.said} ${request.said}`;
  if (/connection refused|was refused/i.test(said)) {
    return [
      "port",
      `${address} refuses connections to ${port}: nothing listens there, or a firewall rejects them`,
    ];
  }
  const unrouted = noRoute(evidence, address);
  if (unrouted) return ["route", unrouted];
  if (/no such host|server misbehaving/.test(said))
    return ["route", `the name ${server.hostname} does not resolve`];

  const holder = signOfHolder(evidence);
  const rejected = /no route to host|is unreachable|not permitted|permission denied/i.exec(said)?.[0];
  if (opens === undefined && !/dial tcp/.test(said)) return undefined;
  if (holder) {
    const fate = rejected
      ? `are rejected (${rejected}), as by a firewall`
      : "get no reply: a firewall drops them, or the listener's queue is full";
    return ["port", `${address} ${holder}, but connections to ${port} ${fate}`];
  }
  const onLink = route !== undefined && !route.said.includes(" via ");
  const lately = onLink && neighbour?.said.includes("REACHABLE");
  if (rejected) {
    // A host that is gone sends no rejection, and the kernel makes none up while it counts it as reachable.
    if (lately)
      return ["port", `connections to ${address}, ${port}, are rejected (${rejected}), as by a firewall`];
    return [
      "route",
      `${address} cannot be reached (${rejected}): a route is missing, or a firewall rejects it`,
    ];
  }
  const other = lately ? "the address was given up in the last minute" : "no host holds the address";
  return ["port", `connections to ${address}, ${port}, get no reply: a firewall drops them, or ${other}`];
}
