import { sh } from "../../base/shell.ts";
import type { PlannedCommand } from "../../changes/command/change.ts";
import { flag, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { UNIT_FILES_AGE } from "./age.ts";
import { credentialsOfUnit } from "./systemctl.ts";
import { inspectUnit, planUnit, reloadsUnit, unitFields, unitResult } from "./units.ts";

const DAEMON_RELOAD: PlannedCommand = {
  kind: "command",
  subject: "systemctl daemon-reload",
  script: sh`systemctl daemon-reload`,
  undo: "reload",
  repeatable: true,
  age: UNIT_FILES_AGE,
};

const ACTIONS = ["state", "enabled", "masked", "daemon_reload"];

export const systemd = defineModule({
  name: "systemd",
  aliases: ["systemd_service"],
  summary: "Controls a systemd unit, or has systemd read its unit files again.",
  notes:
    "It is undone as service is. With only a name it just reads, and returns the unit's properties as `status`. " +
    "daemon_reload alone does not count as changed.",
  example: "systemd:\n  name: queue\n  state: restarted\n  daemon_reload: true",
  fields: {
    name: text("The unit.").alias("service", "unit").optional(),
    ...unitFields,
    masked: flag("Whether it is barred from starting.").optional(),
    daemon_reload: flag("Read the unit files again first.").alias("daemon-reload").default(false),
    no_block: flag("Do not wait for the unit to get there.").default(false),
  },
  effect: (written) =>
    [...ACTIONS, "daemon-reload"].some((name) => written.has(name)) ? "changes" : "reads",
  reloads: reloadsUnit,
  check(given) {
    const alone = given.has("daemon_reload") && ACTIONS.filter((name) => given.has(name)).length === 1;
    return given.has("name") || alone ? undefined : "give the unit's name";
  },
  inspect: async (args, context) =>
    args.name === undefined ? undefined : inspectUnit(args.name, args, context),
  plan(args, unit) {
    const changes = unit ? planUnit(unit, args) : [];
    return {
      result: { ...(unit && unitResult(unit, args)), ...(changes.length === 0 && { changed: false }) },
      changes: args.daemon_reload ? [DAEMON_RELOAD, ...changes] : changes,
      credentials: unit && credentialsOfUnit(unit.status),
    };
  },
});
