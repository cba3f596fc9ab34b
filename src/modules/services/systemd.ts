import { sh } from "../../base/shell.ts";
import type { Dict } from "../../base/values/value.ts";
import type { PlannedCommand } from "../../changes/command/change.ts";
import { type ArgsOf, flag, oneOf, text } from "../fields.ts";
import { type Context, defineModule, type Plan } from "../module.ts";
import { UNIT_FILES_AGE } from "./age.ts";
import { credentialsOfUnit } from "./systemctl.ts";
import { inspectUnit, planUnit, reloadsUnit, type Unit, unitFields, unitResult } from "./units.ts";

const DAEMON_RELOAD: PlannedCommand = {
  kind: "command",
  subject: "systemctl daemon-reload",
  script: sh`systemctl daemon-reload`,
  undo: "reload",
  repeatable: true,
  age: UNIT_FILES_AGE,
};

const DAEMON_REEXEC: PlannedCommand = {
  ...DAEMON_RELOAD,
  subject: "systemctl daemon-reexec",
  script: sh`systemctl daemon-reexec`,
};

const OF_UNIT = ["state", "enabled", "masked"];
const OF_MANAGER = ["daemon_reload", "daemon-reload", "daemon_reexec", "daemon-reexec"];

const fields = {
  name: text("The unit.").alias("service", "unit").optional(),
  ...unitFields,
  masked: flag("Whether it is barred from starting.").optional(),
  daemon_reload: flag("Read the unit files again first.").alias("daemon-reload").default(false),
  daemon_reexec: flag("Have systemd execute itself again first.").alias("daemon-reexec").default(false),
  no_block: flag("Do not wait for the unit to get there.").default(false),
  scope: oneOf(["system"], "Only the system's units can be controlled, and not a user's.").optional(),
};

type Args = ArgsOf<typeof fields>;

/** All that `service` shares with `systemd`, to which Ansible hands its arguments. */
export const unitControl = {
  fields,
  reloads: reloadsUnit,
  effect: (written: Dict) =>
    [...OF_UNIT, ...OF_MANAGER].some((name) => written.has(name)) ? "changes" : "reads",
  check(given: ReadonlySet<string>) {
    const alone = OF_MANAGER.some((name) => given.has(name)) && !OF_UNIT.some((name) => given.has(name));
    return given.has("name") || alone ? undefined : "give the unit's name";
  },
  async inspect(args: Args, context: Context) {
    const request = { ...args, daemon_reload: args.daemon_reload || args.daemon_reexec };
    return args.name === undefined ? undefined : inspectUnit(args.name, request, context);
  },
  plan(args: Args, unit: Unit | undefined): Plan {
    const changes = unit ? planUnit(unit, args) : [];
    return {
      result: {
        name: null,
        status: {},
        ...(unit && unitResult(unit, args)),
        ...(changes.length === 0 && { changed: false }),
      },
      changes: [
        ...(args.daemon_reload ? [DAEMON_RELOAD] : []),
        ...(args.daemon_reexec ? [DAEMON_REEXEC] : []),
        ...changes,
      ],
      credentials: unit && credentialsOfUnit(unit.status),
    };
  },
};

export const systemd = defineModule({
  name: "systemd",
  aliases: ["systemd_service"],
  summary: "Controls a systemd unit, or has systemd read its unit files again.",
  notes:
    "It is undone as service is. With only a name it just reads, and returns the unit's properties as `status`. " +
    "daemon_reload alone does not count as changed.",
  example: "systemd:\n  name: queue\n  state: restarted\n  daemon_reload: true",
  ...unitControl,
});
