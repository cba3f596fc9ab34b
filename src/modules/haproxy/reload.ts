import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import { duration, integer, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { parseStat } from "../processes/table.ts";
import { whileStarted } from "../services/state.ts";
import { ask, atSocket, selectSocket, socketFields } from "./socket.ts";

/** A new worker knows only its configuration, and would put a drained server back in service. */
function keepingStates(sockets: { admin_socket: string; master_socket: string }, reload: Command): Command {
  const socket = sockets.admin_socket || sockets.master_socket;
  if (!socket) return reload;
  const atAdmin = selectSocket({ socket, master: !sockets.admin_socket });
  return sh`orders=$(${atAdmin}; runtime_states) || exit; ${reload} && ${atAdmin} && give_orders "$orders"`;
}

export const haproxyReload = defineModule({
  name: "haproxy_reload",
  summary: "Reloads HAProxy, and proves that a new worker serves.",
  notes: `\`systemctl reload\` succeeds even if the new worker cannot start, so the task waits until another \
process answers at the socket, and fails with HAProxy's alerts if none does. With an empty \`socket\`, it waits for a new \
process that stays. Old workers keep their connections; \
nothing is restarted. A rollback reloads again once the files are back. Returns the new worker's \`pid\`.`,
  example: "- haproxy_reload: { unit: haproxy, socket: /var/lib/haproxy/stats }",
  fields: {
    unit: text("HAProxy's systemd unit.").default("haproxy"),
    pid: integer("The master process to signal, if `unit` is empty.").optional(),
    ...socketFields,
    admin_socket: text(
      "With this or `master_socket`, a server that was drained or disabled through a socket stays so.",
    ).default(""),
    master_socket: text("The master's socket, for the same.").default(""),
    wait: duration("How long the new worker may take to answer.").default(10),
  },
  effect: "changes",
  reloads: () => true,
  async inspect(args, { host }) {
    const { unit, pid = "" } = args;
    const { code, stdout, stderr } = await host.run(
      unit ? sh`systemctl is-active -- ${unit}` : sh`grep -s '^[0-9]* (haproxy' /proc/${pid}/stat`,
    );
    const state = `${stdout}`.trim() || `unknown (${`${stderr}`.trim()})`;
    if (code !== 0 && unit) throw new TaskFailure(`${unit} cannot be reloaded: its state is ${state}`);
    if (code !== 0) throw new TaskFailure("with no unit, pid must be that of a running HAProxy master");
    // Without a socket that answers, a good reload could not be told from a failed one.
    if (args.socket) await ask(host, args, "show info");
    return unit ? undefined : parseStat(state);
  },
  plan(args, master) {
    const seconds = Math.ceil(args.wait);
    const [subject, call] = master
      ? [`kill -USR2 ${master.pid}`, sh`reload_master ${master.pid} ${master.start} ${seconds}`]
      : [`systemctl reload ${args.unit}`, sh`reload_unit ${args.unit} ${seconds}`];
    return {
      result: {},
      changes: [
        {
          kind: "command",
          subject,
          script: atSocket(args, keepingStates(args, call)),
          undo: "reload",
          repeatable: true,
          needs: master ? undefined : whileStarted(args.unit),
        },
      ],
    };
  },
  conclude: (_, [output]) =>
    output?.code === 0
      ? { pid: Number(`${output.stdout}`) }
      : { failed: true, msg: `${output?.stderr}`.trim() },
});
