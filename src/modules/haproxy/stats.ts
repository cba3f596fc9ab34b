import { groupBy } from "../../base/group.ts";
import { defineModule } from "../module.ts";
import { countsByServer, readConnections } from "./connections.ts";
import { displayOf, UNCOUNTED } from "./server-table.ts";
import { accessLevel, ask, identifier, socketFields } from "./socket.ts";
import { backendRows, cell, isFull, parseStatRows, sumOf, takesTraffic } from "./stat-rows.ts";

export const haproxyStats = defineModule({
  name: "haproxy_stats",
  summary: "Reads HAProxy's live counters, with the connections that its old workers still hold.",
  notes: `After a reload, \`scur\` starts again at 0 while the old worker keeps its connections. \`held\` is \
the sum of both. It takes root and \`awk\`; without them, reading \`held\` or \`busiest\` is an error.

Returns \`servers\`, each with the filled columns of \`show stat\` (\`svname\`, \`status\`, \`addr\`, \`scur\`, \
\`slim\`...), \`up\` and \`held\`. Over all of them: \`full\` (no server can take another connection), \
\`sessions\`, \`queued\`, \`held\`, \`busiest\` (the highest \`held\`) and \`limit\` (the lowest \`slim\`, or \
none). Also the worker's \`pid\` and \`version\`, and the socket's \`level\`.`,
  example: `- haproxy_stats: { backend: k8s-api }
  register: balancer`,
  fields: { backend: identifier("Only this backend's servers.").optional(), ...socketFields },
  effect: "reads",
  async inspect(args, { host }) {
    const [stat, info, level, connections] = await Promise.all([
      ask(host, args, "show stat"),
      ask(host, args, "show info"),
      accessLevel(host, args),
      readConnections(host),
    ]);
    return { stat, info, level, connections };
  },
  plan({ backend }, { stat, info, level, connections }) {
    const { totals, servers: rows } = backendRows(parseStatRows(stat), backend);
    const pid = Number(/^Pid: (\d+)/m.exec(info)?.[1]);
    const old = connections?.filter((connection) => connection.pid !== pid && connection.kind === "out");
    const inOldWorkers = countsByServer(old ?? []);
    const byBackend = groupBy(rows, ({ pxname }) => pxname);
    const servers = rows.map((row) => ({
      row,
      name: backend ? String(row.svname) : `${row.pxname}/${row.svname}`,
      held: old && (row.addr || old.length === 0) ? cell(row, "scur") + inOldWorkers(row.addr) : undefined,
    }));
    const held = servers.flatMap((server) => server.held ?? []);
    const counted = held.length === servers.length;
    const limits = rows.flatMap((row) => (row.slim === undefined ? [] : cell(row, "slim")));
    return {
      result: {
        pid,
        version: /^Version: (.*)/m.exec(info)?.[1],
        level: level ?? null,
        full: totals.some((total) => isFull(total, byBackend.get(total.pxname) ?? [])),
        sessions: sumOf(rows, "scur"),
        queued: sumOf([...totals, ...rows], "qcur"),
        limit: limits.length > 0 ? limits.reduce((a, b) => Math.min(a, b)) : null,
        held: counted ? held.reduce((sum, count) => sum + count, 0) : UNCOUNTED,
        busiest: counted ? held.reduce((a, b) => Math.max(a, b), 0) : UNCOUNTED,
        servers: servers.map(({ row, held }) => ({
          slim: null,
          ...row,
          up: takesTraffic(row),
          held: held ?? UNCOUNTED,
        })),
      },
      display: displayOf(servers),
    };
  },
});
