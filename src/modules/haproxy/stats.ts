import { sh } from "../../base/shell.ts";
import { Unreadable } from "../../base/value.ts";
import type { HostReader } from "../../host/reader.ts";
import { defineModule } from "../module.ts";
import { accessLevel, ask, identifier, socketFields } from "./socket.ts";
import { backendRows, parseStatRows, type StatRow } from "./stat-rows.ts";

const COUNTERS = ["qcur", "qmax", "scur", "smax", "slim", "stot"];
const UNCOUNTED = new Unreadable(
  "cut",
  "counting the connections of HAProxy's old workers takes root, ss, and a socket at level operator or above",
);

interface Connection {
  peer: string;
  pid: number;
}

/** What HAProxy's processes really hold. Undefined if that cannot be seen. */
async function readConnections(host: HostReader): Promise<Connection[] | undefined> {
  if ((await host.identity()).uid !== 0) return undefined;
  const { code, stdout, cut } = await host.run(
    sh`PATH=$PATH:/usr/sbin:/sbin; all=$(ss -tnp state established) || exit 2; printf '%s\\n' "$all" | grep '(("haproxy'`,
  );
  if (code > 1 || cut.includes("stdout")) return undefined;
  const lines = stdout.toString().matchAll(/(\S+)\s+users:\(\("[^"]*",pid=(\d+)/g);
  return [...lines].map(([, peer = "", pid]) => ({ peer, pid: Number(pid) }));
}

const count = (row: StatRow, column: string) => Number(row[column] ?? 0);
const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
const takesTraffic = (row: StatRow) => /^(UP|no check)/.test(String(row.status));

/** A queue counts too: during `slowstart`, a server is full below its limit. */
function isFull(total: StatRow, servers: StatRow[]): boolean {
  const serving = servers.filter((row) => row.pxname === total.pxname && takesTraffic(row));
  const active = serving.some((row) => row.act) ? serving.filter((row) => row.act) : serving;
  const atLimit = (row: StatRow) => row.slim !== undefined && count(row, "scur") >= count(row, "slim");
  return active.length > 0 && (active.every(atLimit) || count(total, "qcur") > 0);
}

export const haproxyStats = defineModule({
  name: "haproxy_stats",
  summary: "Reads HAProxy's live counters, with the connections that its old workers still hold.",
  notes: `After a reload, \`scur\` starts again at 0 while the old worker keeps its connections. \`held\` is \
the sum of both. It takes root and \`ss\`; without them, reading \`held\` or \`busiest\` is an error.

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
    const old = connections?.filter((connection) => connection.pid !== pid);
    const servers = rows.map((row) => ({
      row,
      name: backend ? String(row.svname) : `${row.pxname}/${row.svname}`,
      held:
        old && (row.addr || old.length === 0)
          ? count(row, "scur") + old.filter(({ peer }) => peer === row.addr).length
          : undefined,
    }));
    const held = servers.flatMap((server) => server.held ?? []);
    const counted = held.length === servers.length;
    const limits = rows.flatMap((row) => (row.slim === undefined ? [] : count(row, "slim")));
    return {
      result: {
        pid,
        version: /^Version: (.*)/m.exec(info)?.[1],
        level: level ?? null,
        full: totals.some((total) => isFull(total, rows)),
        sessions: sum(rows.map((row) => count(row, "scur"))),
        queued: sum([...totals, ...rows].map((row) => count(row, "qcur"))),
        limit: limits.length > 0 ? Math.min(...limits) : null,
        held: counted ? sum(held) : UNCOUNTED,
        busiest: counted ? Math.max(0, ...held) : UNCOUNTED,
        servers: servers.map(({ row, held }) => ({
          slim: null,
          ...row,
          up: takesTraffic(row),
          held: held ?? UNCOUNTED,
        })),
      },
      display: {
        table: {
          columns: ["server", "status", ...COUNTERS, "held"],
          rows: servers.map(({ row, name, held }) => [
            name,
            ...["status", ...COUNTERS].map((column) => row[column] ?? "-"),
            held ?? "?",
          ]),
        },
        measures: Object.fromEntries(
          servers.map(({ row, name, held }) => [`connections to ${name}`, held ?? count(row, "scur")]),
        ),
      },
    };
  },
});
