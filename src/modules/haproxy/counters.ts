import { sectionsNamed } from "./config/parse.ts";
import {
  type ApiProxies,
  accepts,
  addressesOf,
  bindsOf,
  type FileSection,
  type Names,
  serverAddress,
} from "./config/proxies.ts";
import { sectionSlot, serverLines, serverName, serverSlots } from "./config/slots.ts";
import { type Connections, countsByServer, spell, total } from "./connections.ts";
import { ROW_TYPES, type StatRow } from "./stat-rows.ts";

/** What the newest worker carries, as its socket tells it or as worked out without one. */
export interface Counters {
  rows: StatRow[];
  /** Over all its frontends. */
  clients: number;
  maxconn: number;
}

/** 0 and nothing both mean no limit. */
export const limitIn = (value: string | undefined) => Number(value) || undefined;

export const configuredMaxconn = (section: FileSection) => limitIn(sectionSlot(section, "maxconn", "").value);

export const globalWithMaxconn = (sections: FileSection[]) =>
  sectionsNamed(sections, "global").findLast(configuredMaxconn);

export const clientsOf = (binds: ReturnType<typeof bindsOf>, connections: Connections[], names: Names) =>
  total(connections.filter((some) => some.kind === "in" && binds.some((bind) => accepts(bind, some, names))));

/** A backend's servers as its configuration has them, in the columns of `show stat`. */
export function configuredServers(backend: FileSection, { frontends }: ApiProxies, names: Names): StatRow[] {
  const option = (name: string, takesValue = false) => serverSlots(backend, "*", name, takesValue);
  const [limits, disabled, backup, check] = [
    option("maxconn", true),
    option("disabled"),
    option("backup"),
    option("check"),
  ];
  return serverLines(backend).map((line, index) => {
    const { host, ports } = serverAddress(line);
    const [address] = addressesOf(host, names);
    const port = (ports ?? frontends.flatMap(bindsOf)[0]?.ports)?.[0];
    const checked = check[index]?.value !== undefined;
    return {
      type: ROW_TYPES.server,
      pxname: backend.name,
      svname: serverName(line),
      addr: address && port ? spell({ address, port }) : undefined,
      status: disabled[index]?.value !== undefined || !address ? "MAINT" : checked ? "UP?" : "no check",
      act: Number(backup[index]?.value === undefined),
      slim: limitIn(limits[index]?.value),
    };
  });
}

/** The counters of an HAProxy that has no socket, from its configuration and the connections that it holds. */
export function countedRows(
  proxies: ApiProxies,
  held: Connections[],
  names: Names,
  maxconn: number,
): StatRow[] {
  const frontends = proxies.frontends.map((frontend) => ({
    type: ROW_TYPES.frontend,
    pxname: frontend.name,
    scur: clientsOf(bindsOf(frontend), held, names),
    slim: configuredMaxconn(frontend) ?? maxconn,
  }));
  const heldBy = countsByServer(held);
  const servers = proxies.backends
    .flatMap((backend) => configuredServers(backend, proxies, names))
    .map((row) => ({ ...row, scur: heldBy(row.addr) }));
  const totals = proxies.backends.map(({ name }) => ({ type: ROW_TYPES.backend, pxname: name }));
  return [...frontends, ...servers, ...totals];
}
