import { titleOf } from "./config/parse.ts";
import {
  type ApiProxies,
  addressesOnLine,
  bindsOf,
  type FileSection,
  linesOf,
  type Names,
} from "./config/proxies.ts";
import { bindSlots } from "./config/slots.ts";
import { type Connections, countsByServer, total } from "./connections.ts";
import {
  type Counters,
  clientsOf,
  configuredMaxconn,
  configuredServers,
  globalWithMaxconn,
  limitIn,
} from "./counters.ts";
import { atLimit, backendRows, cell, isFull, ROW_TYPES, sumOf } from "./stat-rows.ts";

/** One `maxconn` that the API's connections count against. */
export interface Limit {
  /** As in `servers of k8s-api`, `frontend api` or `global`. */
  name: string;
  kind: "server" | "bind" | "frontend" | "global";
  /** What the running worker holds to, and what its file says now. For servers, the lowest. */
  limit: number;
  configured: number;
  full: boolean;
  /** The connections that count against it, with those of old workers. For servers, the busiest one's. */
  held: number;
  /** How many of those are the API's. */
  api: number;
  /** For a finding. */
  usage: string;
  /** Where `haproxy_setting` changes it. */
  path: string;
  section: string;
  server?: string;
  bind?: string;
}

export interface Load {
  sections: FileSection[];
  proxies: ApiProxies;
  names: Names;
  counters: Counters;
  /** The rows were counted from outside, so they do not say which servers HAProxy takes for down. */
  counted: boolean;
  /** The connections of the newest worker, and of those before it. */
  current: Connections[];
  old: Connections[];
}

const placeOf = (section: FileSection) => ({ path: section.path, section: titleOf(section) });

function serverLimit(backend: FileSection, { counters, counted, old, proxies, names }: Load): Limit[] {
  const { totals, servers } = backendRows(counters.rows, backend.name);
  const lowest = (rows: typeof servers) =>
    rows.reduce((least, { slim }) => Math.min(least, Number(slim ?? Infinity)), Infinity);
  const limit = lowest(servers);
  if (limit === Infinity) return [];
  const configured = lowest(configuredServers(backend, proxies, names));
  const inOldWorkers = countsByServer(old);
  const held = servers.reduce((most, row) => Math.max(most, cell(row, "scur") + inOldWorkers(row.addr)), 0);
  // A server that stays idle while the others are at their limit is one that HAProxy sends nobody to.
  const busy = servers.filter((row) => cell(row, "scur") > 0);
  const waiting = counted ? "" : `, and ${sumOf([...totals, ...servers], "qcur")} waiting`;
  return [
    {
      name: `servers of ${backend.name}`,
      kind: "server",
      limit,
      configured: configured === Infinity ? limit : configured,
      full: counted ? busy.length > 0 && busy.every(atLimit) : totals.some((row) => isFull(row, servers)),
      held,
      api: held,
      usage: `${sumOf(servers, "scur")} connections to ${backend.name}, at a limit of ${limit} a server${waiting}`,
      ...placeOf(backend),
      server: "*",
    },
  ];
}

function sharedLimit(name: string, limit: number, used: number, inOldWorkers: number) {
  const held = used + inOldWorkers;
  return {
    name,
    limit,
    full: used >= limit,
    held,
    api: held,
    usage: `${used} connections, at the limit of ${limit} for ${name}`,
  };
}

function frontendLimits(frontend: FileSection, { counters, current, old, names }: Load): Limit[] {
  const slots = bindSlots(frontend, "*", "maxconn", true);
  const ofBinds = linesOf(frontend, "bind").flatMap((line, index): Limit[] => {
    const limit = limitIn(slots[index]?.value);
    const bind = line.words[1]?.text;
    // Each address of a line has the limit for itself.
    const most = (connections: Connections[]) =>
      Math.max(...addressesOnLine(line).map((address) => clientsOf([address], connections, names)));
    if (!limit) return [];
    const shared = sharedLimit(`bind ${bind}`, limit, most(current), most(old));
    return [{ ...shared, kind: "bind", configured: limit, ...placeOf(frontend), bind }];
  });
  const row = counters.rows.find(
    ({ type, pxname }) => type === ROW_TYPES.frontend && pxname === frontend.name,
  );
  const configured = configuredMaxconn(frontend);
  // A frontend with no limit of its own shows the global one.
  if (!row?.slim || (!configured && row.slim === counters.maxconn)) return ofBinds;
  const inOldWorkers = clientsOf(bindsOf(frontend), old, names);
  const shared = sharedLimit(`frontend ${frontend.name}`, cell(row, "slim"), cell(row, "scur"), inOldWorkers);
  return [
    ...ofBinds,
    { ...shared, kind: "frontend", configured: configured ?? shared.limit, ...placeOf(frontend) },
  ];
}

function globalLimit({ sections, proxies, counters, old, names }: Load): Limit {
  const { rows, clients, maxconn } = counters;
  const deciding = globalWithMaxconn(sections);
  const ofApi = rows.filter(
    ({ type, pxname }) =>
      type === ROW_TYPES.frontend && proxies.frontends.some(({ name }) => name === pxname),
  );
  const api = sumOf(ofApi, "scur") + clientsOf(proxies.frontends.flatMap(bindsOf), old, names);
  return {
    ...sharedLimit("global", maxconn, clients, total(old.filter(({ kind }) => kind === "in"))),
    kind: "global",
    configured: (deciding && configuredMaxconn(deciding)) ?? maxconn,
    api,
    usage: `${clients} connections, at the global limit of ${maxconn}; the API has ${api}`,
    path: (deciding ?? sections.find(({ kind }) => kind === "global") ?? sections[0])?.path ?? "",
    section: "global",
  };
}

/** Every limit on the API's way through HAProxy, the narrowest kind first. */
export function limitsOf(load: Load): Limit[] {
  return [
    ...load.proxies.backends.flatMap((backend) => serverLimit(backend, load)),
    ...load.proxies.frontends.flatMap((frontend) => frontendLimits(frontend, load)),
    globalLimit(load),
  ];
}
