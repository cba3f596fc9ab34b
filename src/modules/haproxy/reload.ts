import { sh } from "../../base/shell.ts";
import { TaskFailure } from "../../base/task-failure.ts";
import { duration, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { ask, atSocket, socketFields } from "./socket.ts";

export const haproxyReload = defineModule({
  name: "haproxy_reload",
  summary: "Reloads HAProxy, and proves that a new worker serves.",
  notes: `\`systemctl reload\` succeeds even if the new worker cannot start, so the task waits until another \
process answers at the socket, and fails with HAProxy's alerts if none does. Old workers keep their connections; \
nothing is restarted. A rollback reloads again once the files are back. Returns the new worker's \`pid\`.`,
  example: "- haproxy_reload: { unit: haproxy, socket: /var/lib/haproxy/stats }",
  fields: {
    unit: text("HAProxy's systemd unit.").default("haproxy"),
    ...socketFields,
    wait: duration("How long the new worker may take to answer.").default(10),
  },
  effect: "changes",
  async inspect(args, { host }) {
    const { code, stdout, stderr } = await host.run(sh`systemctl is-active -- ${args.unit}`);
    const state = `${stdout}`.trim() || `unknown (${`${stderr}`.trim()})`;
    if (code !== 0) throw new TaskFailure(`${args.unit} cannot be reloaded: its state is ${state}`);
    // Without a socket that answers, a good reload could not be told from a failed one.
    await ask(host, args, "show info");
  },
  plan: (args) => ({
    result: {},
    changes: [
      {
        kind: "command",
        subject: `systemctl reload ${args.unit}`,
        script: atSocket(args, sh`reload_unit ${args.unit} ${Math.ceil(args.wait)}`),
        undo: "reload",
        repeatable: true,
      },
    ],
  }),
  conclude: (_, [output]) =>
    output?.code === 0
      ? { pid: Number(`${output.stdout}`) }
      : { failed: true, msg: `${output?.stderr}`.trim() },
});
