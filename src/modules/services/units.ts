import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { Dict } from "../../base/values/value.ts";
import type { Planned } from "../../changes/change.ts";
import type { HostReader, Output } from "../../host/reader.ts";
import { lastErrorLine } from "../commands/program-output.ts";
import { type ArgsOf, flag, oneOf } from "../fields.ts";
import type { Context } from "../module.ts";
import { unitsAffected, withEdits } from "./dependencies.ts";
import { isAsWanted, type LinkSetting, type Links, planLinks, readLinks } from "./links.ts";
import {
  planAlongWith,
  planRestartAlongWith,
  planRestartOrReload,
  planStartOrStop,
  type UnitState,
  unitState,
} from "./state.ts";
import { fileNameOf, type Properties, showUnit } from "./systemctl.ts";

export const unitFields = {
  state: oneOf(["started", "stopped", "restarted", "reloaded"], "What to do with it.").optional(),
  enabled: flag("Whether it starts at boot.").optional(),
};

type Request = ArgsOf<typeof unitFields> & { masked?: boolean; no_block?: boolean; daemon_reload?: boolean };

export interface Unit extends UnitState {
  name: string;
  exists: boolean;
  /** The settings that are not as requested, and the links as they are. */
  wrong?: { settings: LinkSetting[]; links: Links };
  /** The other units that the request starts or stops. */
  affected: UnitState[];
  /** Those that it restarts. */
  restarted: UnitState[];
}

const UNIT_FOLDERS = ["/etc/systemd/system", "/run/systemd/system", "/usr/lib/systemd/system"];

async function isPlanned(name: string, { host }: Context): Promise<boolean> {
  const found = await Promise.all(UNIT_FOLDERS.map((folder) => host.path(`${folder}/${fileNameOf(name)}`)));
  return found.some(({ type }) => type !== "absent");
}

function verbFor({ running }: UnitState, state: Request["state"]) {
  if (state === undefined) return undefined;
  if (!running) return state === "stopped" ? undefined : "start";
  return ({ started: undefined, stopped: "stop", restarted: "restart", reloaded: "reload" } as const)[state];
}

/** `is-enabled` exits with other than 0 for most states. It prints none if the unit has no file, or if it fails. */
async function fileStateIn(
  output: Output,
  name: string,
  { FragmentPath }: Properties,
  host: HostReader,
): Promise<string> {
  const state = output.stdout.toString().trim();
  if (state || !FragmentPath || (await host.path(FragmentPath, { follow: true })).type === "absent")
    return state;
  throw new TaskFailure(`cannot tell whether ${name} is enabled: ${lastErrorLine(output)}`);
}

export async function inspectUnit(name: string, request: Request, context: Context): Promise<Unit> {
  if (/[*?[]/.test(name) || name === "")
    throw new TaskFailure(`"${name}" is not one unit; use a loop for several`);
  const { host } = context;
  // `systemctl show` gives a cached UnitFileState, so ask `is-enabled` instead.
  const asksFileState = request.enabled !== undefined || request.masked !== undefined;
  const [status, fileState] = await Promise.all([
    showUnit(host, name),
    asksFileState ? host.run(sh`exec systemctl is-enabled -- ${name}`) : undefined,
  ]);
  if (fileState) status.UnitFileState = await fileStateIn(fileState, name, status, host);
  const state = await unitState(host, name, status);

  // A unit with no [Install] section has nothing to enable or disable.
  const isFixed = ["static", "generated", "transient"].includes(status.UnitFileState ?? "");
  const wanted = { boot: isFixed ? undefined : request.enabled, mask: request.masked };
  const settings = (["boot", "mask"] as const).filter(
    (setting) =>
      wanted[setting] !== undefined &&
      !isAsWanted(host, setting, name, status.UnitFileState ?? "", wanted[setting]),
  );
  const verb = verbFor(state, request.state);
  // Enabling or masking a unit loads the unit files too.
  const loaded =
    verb && (request.daemon_reload || settings.length > 0) ? await withEdits(host, state) : state;
  const [links, affected, restarted] = await Promise.all([
    settings.length > 0 ? readLinks(host, [name, state.id]) : undefined,
    verb && verb !== "reload" ? unitsAffected(host, loaded, verb !== "stop") : [],
    verb === "restart" ? unitsAffected(host, state, false) : [],
  ]);
  const exists = status.LoadState !== "not-found" || state.running || (await isPlanned(name, context));
  return { ...state, name, exists, affected, restarted, wrong: links && { settings, links } };
}

export function planUnit(unit: Unit, { state, enabled, masked, no_block }: Request): Planned[] {
  const { name, wrong } = unit;
  if (!unit.exists && (state !== undefined || enabled !== undefined))
    throw new TaskFailure(`Could not find the requested service ${name}`);
  const options = no_block ? ["--no-block"] : [];
  const set = (setting: LinkSetting, wanted: boolean) =>
    wrong?.settings.includes(setting) ? [planLinks(name, setting, wanted, wrong.links)] : [];
  const verb = verbFor(unit, state);
  const refreshes = verb === "restart" || verb === "reload";
  // A socket, timer or path starts its service at some later time, which no read after the task can rule out.
  const triggers = verb !== "stop" && [unit, ...unit.affected].some(({ status }) => status.Triggers);
  return [
    ...(masked === false ? set("mask", false) : []),
    ...set("boot", enabled === true),
    // These come first, as systemd may change them even if the unit itself then fails.
    ...unit.affected.map((other) => planAlongWith(other, name, triggers)),
    ...unit.restarted.map((other) => planRestartAlongWith(other, name)),
    ...(refreshes ? [planRestartOrReload(name, unit, verb, options)] : []),
    ...(verb && !refreshes ? [planStartOrStop(unit, options)] : []),
    ...(masked === true ? set("mask", true) : []),
  ];
}

export function unitResult({ name, status }: Unit, { state, enabled }: Request) {
  return { name, state: state && (state === "stopped" ? state : "started"), enabled, status };
}

export const reloadsUnit = (args: Dict) =>
  args.has("state") ? /^re(start|load)ed$/.test(`${args.get("state")}`) : args.has("daemon_reload");
