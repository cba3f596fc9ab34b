import { oneOf, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { unitControl } from "./systemd.ts";

const forInitScripts = text("Has no effect under systemd, as in Ansible.").optional();

export const service = defineModule({
  name: "service",
  summary: "Starts, stops, restarts, reloads or enables a systemd service.",
  notes:
    "A rollback puts back its state and its links, with the units that systemd started or stopped along with it, " +
    "and leaves it running on the restored files. " +
    "Returns name, state, enabled and, as `status`, the unit's properties before the task. " +
    "Credentials among them can be used, and are hidden in the output and the journal.",
  example: "service:\n  name: queue\n  state: reloaded",
  inspect: (args, context) => unitControl.inspect(args, context),
  plan: (args, unit) => unitControl.plan(args, unit),
  fields: {
    ...unitControl.fields,
    use: oneOf(
      ["auto", "systemd", "systemd_service"],
      "The service manager, which must be systemd.",
    ).optional(),
    arguments: forInitScripts.alias("args"),
    pattern: forInitScripts,
    runlevel: forInitScripts,
    sleep: forInitScripts,
  },
  check(given) {
    const acts = ["state", "enabled", "masked", "daemon_reload", "daemon_reexec"].some((name) =>
      given.has(name),
    );
    return acts ? unitControl.check(given) : "give state or enabled";
  },
  effect: "changes",
  reloads: unitControl.reloads,
});
