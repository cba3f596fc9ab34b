import { text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { credentialsOfUnit } from "./systemctl.ts";
import { inspectUnit, planUnit, reloadsUnit, unitFields, unitResult } from "./units.ts";

export const service = defineModule({
  name: "service",
  summary: "Starts, stops, restarts, reloads or enables a systemd service.",
  notes:
    "A rollback puts back its state and its links, with the units that systemd started or stopped along with it, " +
    "and leaves it running on the restored files. " +
    "Returns name, state, enabled and, as `status`, the unit's properties before the task. " +
    "Credentials among them can be used, and are hidden in the output and the journal.",
  example: "service:\n  name: queue\n  state: reloaded",
  fields: { name: text("The service."), ...unitFields },
  effect: "changes",
  reloads: reloadsUnit,
  check: (given) => (given.has("state") || given.has("enabled") ? undefined : "give state or enabled"),
  inspect: (args, context) => inspectUnit(args.name, args, context),
  plan: (args, unit) => ({
    result: unitResult(unit, args),
    changes: planUnit(unit, args),
    credentials: credentialsOfUnit(unit.status),
  }),
});
