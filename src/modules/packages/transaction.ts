import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import { Unread, Unreadable } from "../../base/values/value.ts";
import type { Planned } from "../../changes/change.ts";
import type { Package, PlannedLists, PlannedPackages, Transaction } from "../../changes/packages/change.ts";
import { editedFiles } from "../../changes/packages/config-files.ts";
import { withFailedScripts } from "../../changes/packages/failed-scripts.ts";
import { LISTS } from "../../changes/packages/lists.ts";
import { MANAGERS, type ManagerName } from "../../changes/packages/managers/index.ts";
import type { Step } from "../../changes/packages/managers/manager.ts";
import { markedPackages } from "../../changes/packages/managers/manager.ts";
import { plannedState } from "../../changes/packages/predict.ts";
import { preview } from "../../changes/packages/simulate.ts";
import {
  type Difference,
  differenceOf,
  hasBuild,
  isPurged,
  isRemnant,
  named,
  namesOf,
  spell,
  touches,
} from "../../changes/packages/state.ts";
import { firstFew } from "../../changes/path/inspect/report.ts";
import type { HostReader, Output } from "../../host/reader.ts";
import { commandResult } from "../commands/result.ts";
import type { Context, Plan, Result } from "../module.ts";

/** What a task asks of a package manager. */
export interface Request {
  manager: ManagerName;
  installed: Package[];
  /** They have been read with their marks. */
  areMarked?: boolean;
  /** The names that the task gives, and whether they are to be installed. */
  wants: { names: string[]; present: boolean };
  /** Absent if what is installed shows that there is nothing to do. */
  transaction?: Transaction;
  /** Refreshes the lists first. */
  refresh?: Command;
  /** The options that say which repositories are used, and how far they are trusted. */
  options: string[];
  importsKeys?: boolean;
}

/** A simulation that failed is the task's result, since playbooks test its `rc`. */
export type Resolution = { steps: Step[]; offered: string } | { steps?: undefined; failure: Result };

const MOST_PLANS = 4;

const failureOf = (output: Output, msg: string): Result => ({
  ...commandResult(output, { strip: false }),
  failed: true,
  changed: false,
  msg,
});

export const refreshing = (manager: ManagerName, script: Command, importsKeys?: boolean): PlannedLists => ({
  kind: "package-lists",
  script: sh`${MANAGERS[manager].functions}${script}`,
  importsKeys: importsKeys || undefined,
});

export async function resolve(request: Request, { host, recorded }: Context): Promise<Resolution> {
  const { transaction, options } = request;
  if (!transaction) return { steps: [], offered: "" };
  if (recorded.filter(({ change, isMade }) => change.kind === "packages" && !isMade).length >= MOST_PLANS)
    throw new TaskFailure(
      `${request.manager} wanted to do something else each time between planning and applying`,
    );
  const manager = MANAGERS[request.manager];
  const refresh = request.refresh ?? (host.planned(LISTS) ? manager.refresh(options) : undefined);
  const simulation = await preview(host, manager, transaction, { refresh, options });
  if (simulation.steps) return simulation;
  return { failure: failureOf(simulation.output, `${request.manager}: ${simulation.complaint}`) };
}

/**
 * A package manager simulates on what is really installed. So a dry run leaves out what it has planned
 * already, and does not guess where it has planned something else for a package.
 */
function withoutPlanned(host: HostReader, { installed, wants }: Request, steps: Step[]): Step[] {
  const difference = differenceOf(installed, steps);
  for (const name of new Set([...namesOf(difference), ...wants.names])) {
    const planned = plannedState(host, name);
    if (!planned) continue;
    const agrees = touches(difference, name)
      ? spell(planned) === spell(named(difference.after, name))
      : planned.length > 0 === wants.present;
    if (!agrees) throw new Unread(new Unreadable("unknown", `an earlier change to the package ${name}`));
  }
  return steps.filter(({ name }) => !plannedState(host, name));
}

function whyNoUndo({ manager }: Request, difference: Difference, offered: string): string | undefined {
  const { before, after } = difference;
  const purged = before
    .filter((one) => isRemnant(one) && isPurged(difference, one.name))
    .map(({ name }) => name);
  if (purged.length > 0) return `the configuration that is left of ${firstFew(purged)} cannot be had again`;
  const isOffered = MANAGERS[manager].offers(offered);
  const gone = before
    .filter((one) => !isRemnant(one) && !hasBuild(after, one) && !isOffered(one))
    .map(({ name, version }) => `${name} ${version}`);
  return gone.length > 0
    ? `no repository${manager === "apt" ? " or cache" : ""} has ${firstFew(gone)}`
    : undefined;
}

/** The edited configuration that would not stay in place, and what else an undo cannot give back. */
async function lossesOf(host: HostReader, request: Request, { actions, before }: Difference) {
  const having = (...wanted: string[]) => [
    ...new Set(actions.flatMap(({ name, action }) => (wanted.includes(action) ? name : []))),
  ];
  const isApt = request.manager === "apt";
  const takesNewFiles = !isApt || request.transaction?.options.some((option) => option.includes("confnew"));
  const edited = (names: string[]) => editedFiles(host, MANAGERS[request.manager], names);
  const [going, replaced] = await Promise.all([
    edited(having(isApt ? "purge" : "remove")),
    edited(takesNewFiles ? having("upgrade", "downgrade") : []),
  ]);
  const broken = before.filter((one) => one.state && !isRemnant(one)).map(({ name }) => name);
  const purged = having("purge");
  const losses = [
    purged.length > 0 && `the purge of the configuration and data of ${firstFew(purged)}`,
    isApt && going.length > 0 && `the loss of the edits to ${firstFew(going.map(({ path }) => path))}`,
    broken.length > 0 && `the repair of ${firstFew(broken)}`,
    request.importsKeys && "the trust in any new signing key",
  ];
  return {
    edited: [...going, ...replaced.filter(({ noReplace }) => !noReplace)].map(({ path, sum }) => ({
      path,
      sum,
    })),
    losses: losses.filter((loss) => typeof loss === "string"),
  };
}

/** A failed script leaves its package installed, so the task has nothing to do, and can only say so. */
async function scriptWarning(
  host: HostReader,
  { manager: managerName, installed, wants }: Request,
  steps: Step[],
) {
  const manager = MANAGERS[managerName];
  const left = wants.present ? wants.names.filter((name) => named(steps, name).length === 0) : [];
  let failed: Package[];
  try {
    failed = await withFailedScripts(
      host,
      manager,
      left.flatMap((name) => named(installed, name)),
    );
  } catch (error) {
    if (!(error instanceof TaskFailure)) throw error;
    return {
      text: `It is not known whether a script of ${firstFew(left)} failed at its install: ${error.message}`,
    };
  }
  if (failed.length === 0) return undefined;
  const names = firstFew(failed.map(({ name, version }) => `${name} ${version}`));
  return {
    text: `The %post script of ${names} failed when it was installed, as ${manager.scriptLog?.path} records. Unless its work has been done since, reinstall the package.`,
  };
}

/** The changes for a resolved request. `describe` gives the module's own result from what the transaction does. */
export async function planRequest(
  request: Request,
  resolution: Resolution,
  { host }: Context,
  describe: (difference: Difference) => Result,
  afterwards?: Command,
): Promise<Plan> {
  if (!resolution.steps) return { result: resolution.failure };
  const { manager, refresh, options } = request;
  const steps = withoutPlanned(host, request, resolution.steps);
  const changes: Planned[] = refresh ? [refreshing(manager, refresh, request.importsKeys)] : [];
  const display = await scriptWarning(host, request, steps);
  if (steps.length === 0)
    return { result: { changed: false, ...describe(differenceOf([], [])) }, changes, display };

  const { installed, areMarked } = request;
  const marked = areMarked ? installed : await markedPackages(host, MANAGERS[manager], installed);
  const difference = differenceOf(marked, steps);
  const changed = steps.some(({ action }) => action !== "mark as manual");
  const packages: PlannedPackages = {
    kind: "packages",
    manager,
    ...difference,
    ...(await lossesOf(host, request, difference)),
    noUndo: whyNoUndo(request, difference, resolution.offered),
    options,
    transaction: changed ? request.transaction : undefined,
    afterwards,
  };
  return { result: { changed, ...describe(difference) }, changes: [...changes, packages], display };
}

/** The last line of a refresh of apt's lists: whether they changed, and when they last did. */
const APT_REFRESH = /^runbook-lists (true|false) (\d+)$/m;

/** A module's `conclude`, from the outputs of its refresh and its transaction. */
export function concludeRequest(outputs: Output[], namesPackages = true): Result {
  const last = outputs.at(-1);
  const [, updated, time] = outputs.map(({ stdout }) => APT_REFRESH.exec(`${stdout}`)).find(Boolean) ?? [];
  const lists = updated ? { cache_updated: updated === "true", cache_update_time: Number(time) } : {};
  // For a task that only refreshes, Ansible counts new lists as a change.
  if (!last || APT_REFRESH.test(`${last.stdout}`))
    return namesPackages ? lists : { ...lists, changed: updated === "true" };
  if (last.code !== 0)
    return { ...lists, ...failureOf(last, `${last.stderr}`.trim() || `it exited with ${last.code}`) };
  const { rc: _, msg: __, ...streams } = commandResult(last, { strip: false });
  return { ...lists, ...streams };
}
