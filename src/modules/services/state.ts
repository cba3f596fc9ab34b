import { type Command, sh } from "../../base/shell.ts";
import type { PlannedCommand } from "../../changes/command/change.ts";
import type { PlannedSetting } from "../../changes/setting/change.ts";
import type { HostReader } from "../../host/reader.ts";
import { library } from "../../host/shell.ts";
import { unitAge } from "./age.ts";
import source from "./state.sh?raw";
import { namesIn, type Properties, unitSubject } from "./systemctl.ts";
import { type TransientCopy, transientCopy } from "./transient.ts";

const FUNCTIONS = library(source);
const RUNNING = ["active", "activating", "reloading"];

/** A unit by the name that systemd gives it, since it may have been asked for by an alias. */
export interface UnitState {
  id: string;
  running: boolean;
  status: Properties;
  /** For a transient unit that can be made again after a stop. */
  copy?: TransientCopy;
}

export async function unitState(host: HostReader, name: string, status: Properties): Promise<UnitState> {
  const id = status.Id ?? name;
  const planned = host.planned(unitSubject(id));
  const mayCopy = status.Transient === "yes" && (await host.identity()).uid === 0;
  return {
    id,
    status,
    copy: mayCopy ? transientCopy(id, status) : undefined,
    running: planned ? planned === "started" : RUNNING.includes(status.ActiveState ?? ""),
  };
}

/** Whether a start runs a job to its end, and leaves nothing running. */
export const runsOnce = ({ status }: UnitState) =>
  status.Type === "oneshot" && status.RemainAfterExit !== "yes";

/** For a reload that would start the unit, or fail, if the rollback has stopped it. */
export const whileStarted = (name: string) => ({ subject: unitSubject(name), value: "started" });

/** A unit that failed too often refuses to start, even once its configuration is mended. */
function systemctl(verb: string, name: string, options: string[] = []): Command {
  const run = sh`systemctl ${options} ${verb} -- ${name}`;
  return verb.endsWith("start") ? sh`systemctl reset-failed -- ${name} 2>/dev/null; ${run}` : run;
}

/** Whether systemd is starting it over and over, since it fails each time. */
const isLooping = ({ ActiveState, SubState = "", NRestarts }: Properties) =>
  ActiveState === "activating" && (SubState.startsWith("auto-restart") || Number(NRestarts) > 0);

/** A unit that was not yet up when the run came to it need not stay up, and one that kept failing may go on so. */
function onRestoredFiles({ id, status }: UnitState, command: Command): Command {
  const check = status.ActiveState === "active" ? sh` && stays_up ${id}` : [];
  const services = id.endsWith(".socket") ? namesIn(status.Triggers) : [];
  const act = isLooping(status) ? sh`{ ${command}; } || keeps_failing ${id}` : command;
  return sh`${FUNCTIONS}act() { ${act}; }; load_units ${id} && act_without ${services}${check}`;
}

function undoOfStop(unit: UnitState): Pick<PlannedSetting, "restore" | "reload" | "starts" | "caveat"> {
  const { id, status, copy } = unit;
  if (status.Transient === "yes" && !copy) return {};
  const start = (verb: string) => onRestoredFiles(unit, copy?.start(verb) ?? systemctl(verb, id));
  // A restart of these would stop all that depends on them.
  const again = /\.(target|mount|automount|swap|slice)$/.test(id) ? "start" : "restart";
  const obstacle = { masked: "is masked", "not-found": "has no unit file" }[status.LoadState ?? ""];
  return {
    starts: true,
    restore: start("start"),
    reload: start(again),
    caveat: obstacle && `cannot start again while it ${obstacle}`,
  };
}

function undoOfStart(unit: UnitState): Pick<PlannedSetting, "restore" | "reload"> {
  const { id, status } = unit;
  // Nothing takes back what such a job did.
  if (runsOnce(unit)) return {};
  // A start that failed leaves its mark, which alerts watch for.
  const unmark = sh`if systemctl is-failed --quiet -- ${id}; then systemctl reset-failed -- ${id}; fi &&`;
  return {
    restore: sh`${FUNCTIONS}stop_alone ${id}`,
    // Another unit that the rollback has started may have pulled it in.
    reload: sh`${FUNCTIONS}stop_alone ${id} && ${status.ActiveState === "failed" ? [] : unmark} load_units ${id}`,
  };
}

/** Stops the unit if it runs, and otherwise starts it. */
export function planStartOrStop(unit: UnitState, options: string[] = []): PlannedSetting {
  const { id, running, copy } = unit;
  const apply = systemctl(running ? "stop" : "start", id, options);
  return {
    kind: "setting",
    subject: unitSubject(id),
    from: running ? "started" : "stopped",
    to: running ? "stopped" : "started",
    read: sh`case $(systemctl is-active -- ${id}) in active|activating|reloading) echo started ;; ?*) echo stopped ;; esac`,
    apply: running && copy ? sh`${copy.save} && ${apply}` : apply,
    age: unitAge(id, "start"),
    ...(running ? undoOfStop(unit) : undoOfStart(unit)),
  };
}

/** Succeeds if the unit has the state that it was planned from, has not started since, and has no job waiting. */
function untouched({ id, status }: UnitState): Command {
  const lines = ["ActiveState", "InactiveExitTimestampMonotonic"].map((key) => `${key}=${status[key]}`);
  return sh`now=$(systemctl show -p ActiveState,InactiveExitTimestampMonotonic,Job -- ${id}) &&
[ "$(printf '%s\n' "$now" | grep -Evx 'Job=0?' | sort)" = ${lines.join("\n")} ]`;
}

/** For a unit that systemd starts or stops along with `cause`. It is on record so that it is undone. */
export function planAlongWith(unit: UnitState, cause: string, mayComeLater: boolean): PlannedSetting {
  const planned = planStartOrStop(unit);
  return {
    ...planned,
    apply: unit.running && unit.copy ? unit.copy.save : sh`:`,
    untouched: mayComeLater ? undefined : untouched(unit),
    caveat: [
      unit.status.TriggeredBy?.includes(cause) && !unit.running
        ? `once ${cause} triggers it`
        : `along with ${cause}`,
      planned.caveat,
    ]
      .filter(Boolean)
      .join(", "),
  };
}

export function planRestartOrReload(
  name: string,
  unit: UnitState,
  verb: "restart" | "reload",
  options: string[],
): PlannedCommand {
  // A reload may find that the bad configuration took the daemon down.
  const scriptWith = (given: string[]) =>
    verb === "restart"
      ? systemctl(verb, unit.id, given)
      : sh`if systemctl is-active --quiet -- ${unit.id}; then ${systemctl(verb, unit.id, given)}; else ${systemctl("start", unit.id)}; fi`;
  return {
    kind: "command",
    subject: `systemctl ${verb} ${name}`,
    script: scriptWith(options),
    undo: "reload",
    reload: onRestoredFiles(unit, scriptWith([])),
    repeatable: true,
    needs: whileStarted(unit.id),
    age: unitAge(unit.id, verb),
  };
}

/** For a unit that systemd restarts along with `cause`, and leaves stopped if that fails to start. */
export function planRestartAlongWith(unit: UnitState, cause: string): PlannedCommand {
  return {
    ...planRestartOrReload(unit.id, unit, "restart", []),
    subject: `${unitSubject(unit.id)} restarts along with ${cause}`,
    script: sh`:`,
    untouched: untouched(unit),
    // The undo of the cause restarts it again, if it runs.
    reload: onRestoredFiles(unit, systemctl("start", unit.id)),
  };
}
