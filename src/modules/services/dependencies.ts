import type { HostReader } from "../../host/reader.ts";
import { runsOnce, type UnitState, unitState } from "./state.ts";
import { namesIn, showUnit } from "./systemctl.ts";
import { readUnitFiles } from "./unit-files.ts";

const PULLS_IN = ["Requires", "Wants", "BindsTo", "Triggers"];
const STOPS_ON_START = ["Conflicts", "ConflictedBy"];
const STOPS_ON_STOP = ["RequiredBy", "RequisiteOf", "BoundBy", "ConsistsOf", "PropagatesStopTo"];

/** Nearly every unit names these, and no task changes them. */
const BACKGROUND = /\.(slice|device|scope)$|^(sysinit|basic|shutdown|umount)\.target$|^-\.mount$|@\./;

/** Whether it is ours to stop once it has been pulled in. A mount or a target may be in use by others by then. */
function keepsRunning(unit: UnitState): boolean {
  const { id, status } = unit;
  const stopsItself = runsOnce(unit) || status.StopWhenUnneeded === "yes";
  return /\.(service|socket|timer|path)$/.test(id) && status.LoadState === "loaded" && !stopsItself;
}

/** Adds the dependencies in the unit's files, for a task that has systemd load these first. */
export async function withEdits(host: HostReader, unit: UnitState): Promise<UnitState> {
  const named = await readUnitFiles(host, unit.id, unit.status);
  const status = { ...unit.status };
  for (const key of ["Requires", "Wants", "BindsTo", "Conflicts"])
    status[key] = [status[key] ?? "", ...named("Unit", key)].join(" ");
  return { ...unit, status };
}

/** The other units that systemd will start or stop when it starts or stops this one. */
export async function unitsAffected(
  host: HostReader,
  unit: UnitState,
  starting: boolean,
): Promise<UnitState[]> {
  const seen = new Set([unit.id]);
  const affected: UnitState[] = [];
  const related = async ({ status }: UnitState, properties: string[], running: boolean) => {
    const names = properties.flatMap((property) => namesIn(status[property]));
    const fresh = names.filter((name) => !BACKGROUND.test(name) && !seen.has(name) && seen.add(name));
    const units = await Promise.all(
      fresh.map(async (name) => unitState(host, name, await showUnit(host, name))),
    );
    return units.filter((other) => other.running === running);
  };
  const visit = async (one: UnitState, starts: boolean) => {
    const stopped = await related(one, starts ? STOPS_ON_START : STOPS_ON_STOP, true);
    const started = starts ? await related(one, PULLS_IN, false) : [];
    affected.push(...stopped, ...started.filter(keepsRunning));
    for (const other of [...stopped, ...started]) await visit(other, !other.running);
  };
  await visit(unit, starting);
  return affected;
}
