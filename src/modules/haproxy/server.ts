import { sh } from "../../base/shell.ts";
import { TaskFailure } from "../../base/task-failure.ts";
import type { Planned } from "../../host/planned.ts";
import { type ArgsOf, flag, oneOf } from "../fields.ts";
import { defineModule } from "../module.ts";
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
};

type Args = ArgsOf<typeof fields>;

const subjectOf = ({ backend, server }: Args) => `HAProxy server ${backend}/${server}`;
const readState = (args: Args) => atSocket(args, sh`server_state ${args.backend} ${args.server}`);

export const haproxyServer = defineModule({
  name: "haproxy_server",
  summary: "Drains, disables or enables one server of the running HAProxy.",
  notes: `It takes a socket at level \`admin\`, or the master's; \`haproxy_stats\` returns the \`level\`. With \
neither, set \`disabled\` with \`haproxy_setting\` and reload. A reload forgets the state. The undo sets the state \
that the server had, which is returned as \`previous\`.`,
  example:
    "- haproxy_server: { backend: k8s-api, server: k8s-api-2, state: drain, socket: /run/haproxy/admin.sock }",
  fields,
  effect: "changes",
  async inspect(args, { host }) {
    const [stat, level, state] = await Promise.all([
      ask(host, args, "show stat"),
      accessLevel(host, args),
      host.run(readState(args)),
    ]);
    return { stat, level, state: host.planned(subjectOf(args)) ?? `${state.stdout}`.trim() };
  },
  plan(args, { stat, level, state }) {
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
      changes.push({ kind: "command", subject, script: order(subject), evidence, repeatable: true });
    }
    if (changes.length > 0 && level !== undefined && level !== "admin") {
      throw new TaskFailure(
        `${args.socket} is at level ${level}, and HAProxy would answer "Permission denied"; use an admin socket, or the master's`,
      );
    }
    return { result: { previous: state }, changes };
  },
});
