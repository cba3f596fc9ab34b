import { allOf, sh, shellCode } from "../../base/shell.ts";
import { commandOutcome, type Outcome, type ReceiptId, readReceipt, runOnce } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import type { Drift, EarlierUndo } from "../kind.ts";
import type { OverlaidHost } from "../overlay.ts";
import { firstFew } from "../path/inspect/report.ts";
import { withScriptFailures } from "./apply.ts";
import type { Package, PackagesChange, Transaction } from "./change.ts";
import { displacedFiles, editedFiles, rewrittenFiles } from "./config-files.ts";
import { MANAGERS } from "./managers/index.ts";
import type { Host, Restoration } from "./managers/manager.ts";
import { markedPackages } from "./managers/manager.ts";
import { plannedState } from "./predict.ts";
import { rehearse } from "./simulate.ts";
import {
  differenceOf,
  differingNames,
  hasBuild,
  isAsFound,
  isAsLeft,
  isRemnant,
  named,
  namesOf,
  spell,
  touches,
  versionOf,
  withMarks,
} from "./state.ts";

const statesOf = (names: string[], now: Package[]) =>
  firstFew(
    names.map((name) => `${name} is now ${spell(named(now, name), withMarks)}`),
    "; ",
  );

const lostFiles = (paths: string[]) => `the edits to ${firstFew(paths)} are gone`;

/** Whether somebody else has changed the package since. A transaction that was cut short may have left any state. */
function isForeign(change: PackagesChange, name: string, now: Package[], wasCutShort: boolean): boolean {
  const [present, before] = [named(now, name), named(change.before, name)];
  const isHeld = (packages: Package[]) => packages.some(({ selection }) => selection === "hold");
  if (isHeld(present) && !isHeld(before)) return true;
  if (isAsLeft(change, name, now) || isAsFound(change, name, now, versionOf)) return false;
  const isKnown = (one: Package) => hasBuild(before, one) || hasBuild(change.after, one);
  if (!present.every(isKnown)) return true;
  return !wasCutShort && !(before.length === 0 && present.every(isRemnant));
}

/** The files of others that the undo would write over. */
function filesInTheWay(user: HostUser, change: PackagesChange, installed: Package[]): Promise<string[]> {
  const names = namesOf(change).filter((name) => named(installed, name).length > 0);
  return rewrittenFiles(user, MANAGERS[change.manager], change.edited, names);
}

export async function comparePackages(
  host: OverlaidHost,
  change: PackagesChange,
  partial: { change: boolean; undo: boolean },
): Promise<Drift> {
  const manager = MANAGERS[change.manager];
  const installed = await markedPackages(host.user, manager);
  const now = namesOf(change).flatMap((name) => plannedState(host, name) ?? named(installed, name));
  const changed = namesOf(change).filter((name) => !isAsFound(change, name, now));
  const foreign = changed.filter((name) => isForeign(change, name, now, partial.change || partial.undo));
  if (foreign.length > 0) return { as: "conflict", differs: statesOf(foreign, now) };
  const theirs = (await filesInTheWay(host.user, change, installed)).filter((path) => !host.isPlanned(path));
  if (theirs.length > 0) return { as: "conflict", differs: `${firstFew(theirs)} has been written since` };
  if (changed.length > 0) return { as: "left" };

  const { aside, lost } = await displacedFiles(host.user, manager, change.edited);
  if (aside.length > 0) return { as: "left" };
  if (lost.length > 0) return { as: "conflict", differs: lostFiles(lost), ours: true };
  if (partial.undo && change.manager !== "apt")
    return { as: "found", differs: "an earlier undo failed, and no package's script has been run again" };
  const keepsVersions = namesOf(change).every((name) => isAsLeft(change, name, now));
  const onlyMarks = change.actions.every(({ action }) => action === "mark as manual");
  return { as: "found", differs: keepsVersions && !onlyMarks ? "no version was changed" : undefined };
}

function restorationOf(change: PackagesChange, installed: Package[]): Restoration {
  const names = new Set(namesOf(change).filter((name) => !isAsFound(change, name, installed)));
  const isDue = ({ name }: Package) => names.has(name);
  const [wanted, now] = [change.before.filter(isDue), installed.filter(isDue)];
  const [whole, kept] = [now.filter((one) => !one.state), wanted.filter((one) => !isRemnant(one))];
  const install = kept.filter((one) => !hasBuild(whole, one));
  const remove = now.filter((one) => !isRemnant(one) && !hasBuild(kept, one));
  return { install, remove, wanted, now };
}

/** Why the transaction would not give exactly the packages that the run found, if it would not. */
async function objectionTo(
  host: Host,
  change: PackagesChange,
  transaction: Transaction,
): Promise<string | undefined> {
  const manager = MANAGERS[change.manager];
  let rehearsal = await rehearse(host, manager, transaction);
  // The repository with the old version may itself have just been put back.
  if (
    !rehearsal.steps &&
    (await host.run(sh`${manager.functions}${manager.refresh(change.options)}`)).code === 0
  )
    rehearsal = await rehearse(host, manager, transaction);
  if (!rehearsal.steps) return `${change.manager} cannot put the packages back: ${rehearsal.complaint}`;

  const installed = await manager.installed(host);
  const due = differenceOf(installed, rehearsal.steps);
  const names = namesOf(change);
  const others = due.actions.filter(({ name, action }) => !touches(change, name) && action !== "configure");
  if (others.length > 0)
    return `${change.manager} would also ${firstFew(others.map(({ name, action }) => `${action} ${name}`))}, which the run did not change`;
  const builds = (all: Package[]) =>
    all.flatMap((one) => (isRemnant(one) ? [] : { ...one, state: undefined }));
  const result = names.flatMap((name) => named(touches(due, name) ? due.after : installed, name));
  const missed = differingNames(builds(result), builds(change.before));
  return missed.length > 0 ? `${change.manager} would not put back ${firstFew(missed)}` : undefined;
}

export async function undoPackages(
  user: HostUser,
  receipt: ReceiptId,
  change: PackagesChange,
): Promise<Outcome & { saved?: string }> {
  const manager = MANAGERS[change.manager];
  const environment = shellCode(change.environment.text);
  const host: Host = {
    run(given) {
      const read = "text" in given ? { script: given } : given;
      return user.run({ ...read, script: sh`${environment} ${read.script}` });
    },
  };
  const installed = await markedPackages(user, manager);
  const restoration = restorationOf(change, installed);
  const { transaction, afterwards } = await manager.restore(host, restoration, change.options);
  const objection = transaction && (await objectionTo(host, change, transaction));
  if (objection) return { outcome: "failed", message: objection };

  const newcomers = restoration.now
    .map(({ name }) => name)
    .filter((name) => named(change.before, name).length === 0);
  const kept = (await editedFiles(user, manager, newcomers)).map(({ path }) => path);
  // Only a forced undo finds any. They are moved first, or rpm might save them over the old edits.
  const theirs = await filesInTheWay(user, change, installed);
  const savedAs = (path: string) => `${path}.runbook-${receipt.run}-${receipt.undo}`;
  const work = allOf([
    ...theirs.map((path) => sh`mv -- ${path} ${savedAs(path)}`),
    ...(transaction ? [manager.command(transaction, false)] : []),
    ...(restoration.now.length + restoration.wanted.length > 0 ? afterwards : []),
    ...change.edited.map(({ sum, path }) => sh`put_back_edited ${sum} ${path}`),
  ]);
  const keep = kept.map((path) => sh`keep_file ${path} || exit;`);
  const giveBack = kept.map((path) => sh`return_kept_file ${path} || code=1;`);
  const script = sh`${environment} ${manager.functions}${keep} ${work}; code=$?; ${giveBack} exit $code`;
  const outcome = withScriptFailures(manager, await runOnce(user, receipt, user.script(script)));
  return { ...outcome, saved: theirs.map(savedAs).join(", ") || undefined };
}

export async function settleUndo(user: HostUser, receipt: ReceiptId): Promise<EarlierUndo> {
  // This waits for an undo that still runs. What is installed then tells the rest.
  const { outcome } = commandOutcome(receipt, await readReceipt(user, receipt));
  return outcome === "failed" || outcome === "in-doubt" ? "partial" : "unknown";
}

export async function verifyPackages(user: HostUser, change: PackagesChange): Promise<string | undefined> {
  const manager = MANAGERS[change.manager];
  const now = await markedPackages(user, manager);
  const wrong = namesOf(change).filter((name) => !isAsFound(change, name, now));
  if (wrong.length > 0) return statesOf(wrong, now);
  const { aside, lost } = await displacedFiles(user, manager, change.edited);
  return aside.length + lost.length > 0 ? lostFiles([...aside, ...lost]) : undefined;
}
