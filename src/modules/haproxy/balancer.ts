import { sharing } from "../../host/reader.ts";
import { integer, text, textList } from "../fields.ts";
import { defineModule } from "../module.ts";
import { parseApiAddress, statsSockets } from "./config/proxies.ts";
import { type Connections, countsByServer } from "./connections.ts";
import { configuredServers } from "./counters.ts";
import { type Inspection, inspectBalancer, OTHER_FILES } from "./inspection.ts";
import { type Limit, limitsOf } from "./limits.ts";
import { displayOf, UNCOUNTED } from "./server-table.ts";
import { backendRows, cell, type StatRow, takesTraffic } from "./stat-rows.ts";

/** Both times are read to a hundredth of a second. */
const CLOCK_TICKS = 3;

const fields = {
  address: text("Where the API's clients connect: a kubeconfig's `server`, or `HOST:PORT`.").default(""),
  server_port: integer("The port of the API servers themselves.").default(6443),
  raise_to: integer(
    "The limit that each server should have, from which each limit's `target` follows.",
  ).default(2500),
  backend: text("The API's backend, if it should not be learnt.").default(""),
  config: textList("The files and folders of the configuration, likewise.").default([]),
  socket: text("The stats socket, likewise.").default(""),
  master_socket: text("The master's socket, likewise.").default(""),
  unit: text("The systemd unit, likewise.").default(""),
};

/** Why a limit may be full although none is seen to be. */
function doubtOf({
  balancer: { files, instance, sections },
  open,
  refusals,
  connections = [],
}: Inspection): string | undefined {
  if (open.length === 0 && statsSockets(sections).length > 0) return refusals[0];
  const edited = files.find(({ changed }) => changed > instance.worker.start + CLOCK_TICKS);
  if (edited && open.length === 0)
    return `${edited.path} has changed since HAProxy read it, and no socket tells the limits in force`;
  const listeners = new Set(connections.filter(({ kind }) => kind === "listen").map(({ pid }) => pid));
  return listeners.size > 1 ? "HAProxy has several workers, each with its own limits" : undefined;
}

/** What to raise a limit to, or why it cannot be raised. */
function targetOf({ kind, limit }: Limit, wanted: number, { balancer, control }: Inspection) {
  const target =
    kind === "global" ? Math.min(wanted, Math.floor((control.openFiles.hard - OTHER_FILES) / 2)) : wanted;
  const reasons = [
    limit >= wanted && `the limit is already ${limit}`,
    control.unchangeable,
    kind === "global" && balancer.instance.maxconn && "it is set with -n on HAProxy's command line",
    target <= limit && `HAProxy may open only ${control.openFiles.hard} files`,
  ];
  return { target, already: limit >= wanted, obstacle: reasons.find(Boolean) || null };
}

/** The API's servers. `old` is what old workers hold. */
function serversOf({ balancer: { proxies, names }, counters, connections }: Inspection, old: Connections[]) {
  const inOldWorkers = countsByServer(old);
  return proxies.backends.flatMap((backend) => {
    const written = new Map(configuredServers(backend, proxies, names).map((row) => [row.svname, row.addr]));
    return backendRows(counters.rows, backend.name).servers.map((live) => {
      // A socket at level user does not tell addresses.
      const row: StatRow = { ...live, addr: live.addr ?? written.get(live.svname) };
      const name = proxies.backends.length > 1 ? `${backend.name}/${live.svname}` : String(live.svname);
      return {
        row,
        name,
        path: backend.path,
        held: connections && cell(row, "scur") + inOldWorkers(row.addr),
      };
    });
  });
}

export const haproxyBalancer = defineModule({
  name: "haproxy_balancer",
  summary: "Finds the HAProxy in front of a Kubernetes API, and every limit on the way through it.",
  notes: `It starts from the running processes, those in containers too, and reads each \`-f\` file and folder. \
The API's proxy is the one that listens at \`address\`, or else the one whose servers are on \`server_port\`. \
Counters come from a stats socket or the master's. With neither, it counts the process's connections, which takes \
root and \`awk\`; a server then has the status \`UP?\` if its port is open. It fails if such an HAProxy is set up \
and does not run, or cannot be read.

Returns \`found\`, and then:

| Field | Is |
|---|---|
| \`limits\` | By name, each \`maxconn\` of servers, a \`bind\` line, a frontend (its own or from \`defaults\`) and \`global\` |
| \`full\` | The names of those that are reached |
| \`full_of_api\` | Those of them where the API has at least half of the connections |
| \`server\` | The URL that the proxy listens at, if \`address\` goes round it. Otherwise empty |
| \`has_address\` | Whether this host holds the proxy's address now |
| \`doubt\` | Why one may be full although none is seen to be, or none |
| \`servers\` | As from \`haproxy_stats\`, each with the \`path\` of its file |
| \`unit\`, \`pid\`, \`socket\`, \`master\` | What \`haproxy_setting\` and \`haproxy_reload\` take |
| \`admin_socket\`, \`master_socket\` | What \`haproxy_server\` takes, or empty |
| \`files\`, \`unchangeable\` | The configuration, and why an edit of it could not be put in force, or none |

A limit has its \`name\`, \`kind\`, \`limit\`, \`configured\` (what the file says now), \`full\`, \`usage\` (in words), \
\`held\` (with old workers' connections) and \`relieved\` (what \`held\` is once half of the API's have gone). To \
raise it there are \`target\`, \`obstacle\` (why it cannot or need not be, or none), and the \`path\`, \`section\`, \
\`server\` and \`bind\` for \`haproxy_setting\`. The target is \`raise_to\` for a server and their sum for a limit \
that they share, within the process's limit on open files.`,
  example: `- haproxy_balancer: { address: "https://10.252.1.2:6442" }
  register: balancer`,
  fields,
  effect: "reads",
  inspect(args, { host }) {
    const api = args.address ? parseApiAddress(args.address) : undefined;
    const wanted = { api, serverPort: args.server_port, backend: args.backend || undefined };
    return inspectBalancer(sharing(host), wanted, { ...args, config: args.config.filter(Boolean) });
  },
  plan(args, facts) {
    if (!facts) {
      const result = {
        found: false,
        has_address: false,
        limits: {},
        full: [],
        full_of_api: [],
        servers: [],
        doubt: null,
      };
      return { result, display: { text: "No HAProxy carries the Kubernetes API here" } };
    }
    const { balancer, open, control, connections, current, counters } = facts;
    const old = connections?.filter(({ pid }) => pid !== balancer.instance.worker.pid) ?? [];
    const servers = serversOf(facts, old);
    const keyOf = ({ pxname, svname }: StatRow) => `${pxname}/${svname}`;
    const withAddress = new Map(servers.map(({ row }) => [keyOf(row), row]));
    const rows = counters.rows.map((row) => withAddress.get(keyOf(row)) ?? row);
    const limits = limitsOf({
      ...balancer,
      counters: { ...counters, rows },
      counted: open.length === 0,
      current,
      old,
    });
    const described = limits.map((limit) => ({
      ...limit,
      ...targetOf(limit, args.raise_to * (limit.kind === "server" ? 1 : servers.length), facts),
      held: connections ? limit.held : UNCOUNTED,
      relieved: Math.floor(Math.max(limit.limit / 2, limit.held - limit.api / 2)),
    }));
    const display = displayOf(servers);
    const shared = limits.filter(({ kind }) => kind !== "server");
    const source = open[0]?.socket ?? "its connections, as no socket answers";
    return {
      result: {
        found: true,
        has_address: facts.hasAddress,
        server: facts.server,
        full_of_api: limits.filter(({ full, api, held }) => full && api * 2 >= held).map(({ name }) => name),
        limits: Object.fromEntries(described.map((limit) => [limit.name, limit])),
        full: limits.filter(({ full }) => full).map(({ name }) => name),
        doubt: doubtOf(facts) ?? null,
        servers: servers.map(({ row, path, held }) => ({
          ...row,
          slim: row.slim ?? null,
          addr: row.addr ?? null,
          path,
          up: takesTraffic(row),
          held: held ?? UNCOUNTED,
        })),
        files: balancer.files.map(({ path }) => path),
        unchangeable: control.unchangeable ?? null,
        unit: control.unit ?? "",
        pid: balancer.instance.main.pid,
        socket: open[0]?.socket ?? "",
        master: open[0]?.master ?? false,
        admin_socket: open.find(({ master, level }) => !master && level === "admin")?.socket ?? "",
        master_socket: open.find(({ master }) => master)?.socket ?? "",
      },
      display: {
        ...display,
        text: `${shared.map(({ name, held, limit }) => `${name}: ${held} of ${limit}`).join(", ")}; read from ${source}`,
      },
    };
  },
});
