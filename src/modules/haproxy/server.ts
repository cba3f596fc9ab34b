import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { Planned } from "../../changes/change.ts";
import type { HostReader } from "../../host/reader.ts";
import { type ArgsOf, flag, oneOf, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { countsByServer, readConnections } from "./connections.ts";
import { findInstances } from "./process.ts";
import { accessLevel, ask, atSocket, identifier, socketFields } from "./socket.ts";
import { backendRows, parseStatRows, unknownName } from "./stat-rows.ts";

const fields = {
  backend: identifier("The backend that the server stands in."),
  server: identifier("The server's name.").alias("name"),
  state: oneOf(
    ["ready", "drain", "maint"],
    "`drain` takes no new clients; `maint` also stops health checks.",
  ),
  shutdown_sessions: flag("Also cut the connections that it has. That cannot be undone.").default(false),
  ...socketFields,
  master_socket: text(
    "The master's socket, for old workers' connections. If empty, it is looked for.",
  ).default(""),
};

type Args = ArgsOf<typeof fields>;

const subjectOf = ({ backend, server }: Args) => `HAProxy server ${backend}/${server}`;
const readState = (args: Args) => atSocket(args, sh`server_state ${args.backend} ${args.server}`);

function noneIfHidden(error: unknown): [] {
  if (error instanceof TaskFailure) return [];
  throw error;
}

/** The connections that a reload left in old workers, and the master's socket if it reaches them. */
async function readOldWorkers(host: HostReader, args: Args) {
  const [info, instances] = await Promise.all([
    ask(host, args, "show info"),
    findInstances(host).catch(noneIfHidden),
  ]);
  const own = instances.find(({ worker }) => new RegExp(`^Pid: ${worker.pid}$`, "m").test(info));
  const socket = args.master ? args.socket : args.master_socket || own?.masterSocket;
  const master = socket ? { socket, master: true } : undefined;
  const listed =
    master && (await host.run(atSocket(master, sh`old_sessions ${args.backend} ${args.server}`)));
  if (master && listed?.code === 0) return { master, sessions: `${listed.stdout}`.split("\n").length - 1 };
  const pids = own?.workerPids.slice(1);
  return { connections: pids?.length === 0 ? [] : pids && (await readConnections(host, pids)) };
}

export const haproxyServer = defineModule({
  name: "haproxy_server",
  summary: "Drains, disables or enables one server of the running HAProxy.",
  notes: `It takes a socket at level \`admin\`, or the master's; \`haproxy_stats\` returns the \`level\`. With \
neither, set \`disabled\` with \`haproxy_setting\` and reload. A reload forgets the state, unless \`haproxy_reload\` is told to keep it. The undo sets the state \
that the server had, which is returned as \`previous\`.

Connections that a reload left in old workers are cut too, which takes the master's socket. Without one they \
stay, and the task says so. \`uncut\` is their number, or none if they could not be counted.`,
  example:
    "- haproxy_server: { backend: k8s-api, server: k8s-api-2, state: drain, socket: /run/haproxy/admin.sock }",
  fields,
  effect: "changes",
  async inspect(args, { host }) {
    const [stat, level, state, old] = await Promise.all([
      ask(host, args, "show stat"),
      accessLevel(host, args),
      host.run(readState(args)),
      args.shutdown_sessions ? readOldWorkers(host, args) : undefined,
    ]);
    return { stat, level, old, state: host.planned(subjectOf(args)) ?? `${state.stdout}`.trim() };
  },
  plan(args, { stat, level, state, old }) {
    const { servers } = backendRows(parseStatRows(stat), args.backend);
    const row = servers.find((server) => server.svname === args.server);
    const names = servers.map((server) => String(server.svname));
    if (!row) throw unknownName(`backend ${args.backend} has no server`, args.server, names);
    if (!state) throw new TaskFailure(`HAProxy does not tell the state of ${args.server} at ${args.socket}`);

    const target = `${args.backend}/${args.server}`;
    const order = (line: string) => atSocket(args, sh`order ${line}`);
    const changes: Planned[] = [];
    if (state !== args.state) {
      changes.push({
        kind: "setting",
        subject: subjectOf(args),
        from: state,
        to: args.state,
        read: readState(args),
        apply: order(`set server ${target} state ${args.state}`),
        restore: order(`set server ${target} state ${state}`),
      });
    }
    if (args.shutdown_sessions && row.scur) {
      const subject = `shutdown sessions server ${target}`;
      const evidence = { text: `Open connections: ${row.scur}` };
      const script = atSocket(
        args,
        sh`order ${subject} && await_none sessions_of ${args.backend} ${args.server}`,
      );
      changes.push({ kind: "command", subject, script, evidence, repeatable: true });
    }
    if (old?.master && old.sessions) {
      changes.push({
        kind: "command",
        subject: `shut down the sessions of ${target} in HAProxy's old workers`,
        script: atSocket(old.master, sh`cut_old_sessions ${args.backend} ${args.server}`),
        evidence: { text: `Open connections: ${old.sessions}` },
        repeatable: true,
      });
    }
    if (changes.length > 0 && level !== undefined && level !== "admin") {
      throw new TaskFailure(
        `${args.socket} is at level ${level}, and HAProxy would answer "Permission denied"; use an admin socket, or the master's`,
      );
    }
    const uncut = !old || old.master ? 0 : old.connections ? countsByServer(old.connections)(row.addr) : null;
    const staying = `Connections that stay in HAProxy's old workers, as no master socket reaches them: ${uncut ?? "unknown"}`;
    return {
      result: { previous: state, uncut },
      changes,
      display: uncut === 0 ? undefined : { text: staying },
    };
  },
});
