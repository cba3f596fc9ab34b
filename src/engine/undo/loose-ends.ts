import { groupBy } from "../../base/group.ts";
import { Semaphore } from "../../base/semaphore.ts";
import { sh } from "../../base/shell.ts";
import { kindOf, subjectOf, traitsOf } from "../../changes/change.ts";
import { firstFew } from "../../changes/path/inspect/report.ts";
import type { Script } from "../../host/script.ts";
import type { HostUser } from "../../host/user.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import { logicalTime, mayHaveActed } from "../../journal/state.ts";
import { receiptOf } from "../apply/open-changes.ts";
import { hostErrorOf } from "../host-error.ts";
import { Stopped } from "../operation.ts";
import type { Run } from "../run.ts";
import { targetOf } from "./order.ts";
import { staleBootWarning } from "./restarts.ts";
import { type StaleProgram, stalePrograms } from "./stale-programs.ts";
import { ChangeOnHost } from "./undo.ts";

/** What a script printed on the change's host, or why it could not be run. */
async function ask(run: Run, record: ChangeRecord, script: Script) {
  try {
    const { user } = new ChangeOnHost(run, record);
    const { code, stdout, stderr } = await user.runScript(script);
    return code === 0
      ? { printed: `${stdout}`.trim() }
      : { failure: `${stderr}`.trim() || `exit code ${code}` };
  } catch (error) {
    return { failure: error instanceof Stopped ? "the run was stopped" : hostErrorOf(error).message };
  }
}

/** For how many milliseconds these files of one host have been back, at the least. */
async function timeSinceRestored(run: Run, files: ChangeRecord[], user: HostUser): Promise<number> {
  const [boot, { stdout }] = await Promise.all([user.boot(), user.run(sh`cat /proc/uptime`)]);
  const uptime = Number.parseFloat(`${stdout}`) * 1000;
  const since = ({ undoIntent, undone }: ChangeRecord) => {
    // An earlier release recorded no uptime, and a dry run has no intent.
    if (undoIntent?.uptime === undefined)
      return run.setup.clock.now().getTime() - Date.parse(undone?.at ?? "");
    if (undoIntent.boot !== boot) return Infinity;
    // Logical time leaps when another host tells of a later one, so it serves only if the clock was set back.
    const byWall = Date.parse(undone?.at ?? "") - Date.parse(undoIntent.at);
    const took = byWall >= 0 ? byWall : Date.parse(logicalTime(undone)) - Date.parse(logicalTime(undoIntent));
    return uptime - undoIntent.uptime - took;
  };
  return files.reduce((least, file) => Math.min(least, since(file)), Infinity);
}

/** Whether the host shows that the program has stopped, or has read its files since they were restored. */
async function isFresh(run: Run, { age, files }: StaleProgram): Promise<boolean> {
  // A script with a masked secret in it would ask about some other name.
  if (!age || age.text.includes("‹") || !files[0]) return false;
  const { user } = new ChangeOnHost(run, files[0]);
  // This is read first, so that the time between the two readings counts against the program.
  const restored = await timeSinceRestored(run, files, user).catch(() => 0);
  const { printed = "" } = await ask(run, files[0], age);
  return printed === "stopped" || (/^\d+$/.test(printed) && Number(printed) < restored);
}

async function staleWarning(run: Run, stale: StaleProgram): Promise<string | undefined> {
  if (await isFresh(run, stale)) return undefined;
  const { program, by, files } = stale;
  const paths = firstFew([...new Set(files.map(({ change }) => subjectOf(change)))]);
  const who = by.run === run.id ? "A play that stays" : `Run ${by.run}`;
  const [did, remedy] =
    program === subjectOf(by.change) && !traitsOf(by.change).readable
      ? [`ran \`${program}\``, "run that again"]
      : [`started or reloaded ${program}`, "restart it"];
  return `${who} ${did} while this run's change to ${paths} was in place. If it read that, it still has what was undone: ${remedy}.`;
}

async function readersWarning(run: Run, record: ChangeRecord): Promise<string | undefined> {
  const { staleReaders } = kindOf(record.change);
  if (!staleReaders || !traitsOf(record.change).configures) return undefined;
  const during = `while this run's change to ${subjectOf(record.change)} was in place`;
  try {
    const { user, change } = new ChangeOnHost(run, record);
    const readers = await staleReaders(user, receiptOf(run, record), change);
    if (readers.length === 0) return undefined;
    return `Started ${during}: ${firstFew(readers)}. What read that still has what was undone: restart it.`;
  } catch (error) {
    const cause = error instanceof Stopped ? "the run was stopped" : hostErrorOf(error).message;
    return `What started ${during} could not be listed: ${cause}.`;
  }
}

async function dependentsWarning(run: Run, record: ChangeRecord): Promise<string | undefined> {
  const { stoppedDependents } = traitsOf(record.change);
  if (!stoppedDependents) return undefined;
  const onHost = traitsOf(new ChangeOnHost(run, record).change).stoppedDependents;
  const { printed, failure } = await ask(run, record, onHost ?? stoppedDependents);
  const cause = `The release that made this run did not record which units stopped along with ${subjectOf(record.change)}`;
  if (printed === undefined) return `${cause}, and they could not be listed: ${failure}.`;
  const units = printed.split("\n").filter(Boolean).join(", ");
  return units
    ? `${cause}. These depend on it and are not running: ${units}. Start those that should run.`
    : undefined;
}

/** Names what may still be wrong though these changes are undone, and says whether anything is. */
export async function nameLooseEnds(run: Run, isBack: (record: ChangeRecord) => boolean): Promise<boolean> {
  if (run.stopped) return false;
  const warnings: { host: string; text: string }[] = [];
  const byHost = groupBy([...run.state.changes.values()], targetOf);
  await new Semaphore(run.setup.forks).each(byHost, async ([host, ofHost]) => {
    const ending = (...outcomes: string[]) =>
      ofHost.filter((record) => isBack(record) && outcomes.includes(record.undone?.outcome ?? ""));
    const undone = ending("restored", "unchanged").filter(mayHaveActed);
    const texts = await Promise.all([
      ...stalePrograms(run, ofHost, ending("restored")).map((stale) => staleWarning(run, stale)),
      staleBootWarning(run, ofHost, ending("restored")),
      ...ending("restored").map((record) => readersWarning(run, record)),
      ...undone.map((record) => dependentsWarning(run, record)),
    ]);
    for (const text of new Set(texts)) if (text) warnings.push({ host, text });
  });
  for (const [text, alike] of groupBy(warnings, ({ text }) => text))
    run.notice(
      text,
      alike.map(({ host }) => host),
    );
  return warnings.length > 0;
}

/**
 * Gives the reason to exit 3 if these plays have loose ends. Each rollback looks again. With `force`, the
 * operator vouches for what an earlier one restored.
 */
export async function warnOfLooseEnds(
  run: Run,
  plays: string[],
  force: boolean,
): Promise<string | undefined> {
  const since = force ? logicalTime(run.state.command) : "";
  const isBack = ({ undone, intent }: ChangeRecord) =>
    logicalTime(undone) >= since && plays.includes(intent.play);
  return (await nameLooseEnds(run, isBack))
    ? "A service may not be as the run found it. Each rollback looks again; with --force, it takes your word."
    : undefined;
}
