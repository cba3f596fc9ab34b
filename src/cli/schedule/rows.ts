import type { Overview } from "../../journal/history/overview.ts";
import type { Machine } from "../../schedule/machine.ts";
import type { ScheduleStatus } from "../../schedule/schedule.ts";
import type { SurveyedSchedule } from "../../schedule/survey.ts";
import type { ScheduleRow } from "../../views/commands/schedules.ts";

/**
 * Uses both sources: the history lacks runs that could not start, and systemd forgets results at a
 * reboot.
 */
function lastResult(fromScheduler: ScheduleStatus["last"], latest?: Overview): ScheduleRow["last"] {
  const { run, ending, exitCode, endedAt } = latest ?? {};
  if (!endedAt || exitCode === undefined || ending === "unfinished" || ending === "damaged")
    return fromScheduler;
  return fromScheduler && fromScheduler.exitCode !== exitCode
    ? fromScheduler
    : { at: fromScheduler?.at ?? endedAt, exitCode, ending, run };
}

/** `history` is newest first, and has only the runs that this machine made. */
export function rowOf(
  { name, scheduler, schedule, status }: SurveyedSchedule,
  place: { name: string; here: boolean; machine: Machine },
  history: Overview[] = [],
): ScheduleRow {
  const { machine, here } = place;
  const row = { name, scheduler: scheduler.name, machine: place.name, user: machine.user, here };
  if (typeof schedule === "string") return { ...row, ...status };
  const latest = history.find((run) => run.schedule === name && run.endedAt);
  return {
    ...row,
    runs: schedule.playbook ?? (schedule.respond ? "respond" : "expire"),
    when: schedule.when,
    ...status,
    last: lastResult(status.last, latest),
    log: scheduler.logCommand(schedule, machine),
  };
}
