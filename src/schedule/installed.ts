import { readFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../base/errors/problem.ts";
import { cron } from "./cron.ts";
import { namesIn, thisAccount } from "./files.ts";
import { readRecord, type Schedule, type Scheduler } from "./schedule.ts";
import { systemd } from "./systemd.ts";

export const SCHEDULERS = [systemd, cron];

export interface InstalledSchedule {
  name: string;
  scheduler: Scheduler;
  /** The schedule, or why its record cannot be read. */
  schedule: Schedule | string;
}

/** The schedule that a file of the scheduler's folder holds, if it is one of ours. `text` is undefined if it cannot be read. */
export function installedAs(
  scheduler: Scheduler,
  file: string,
  text: string | undefined,
): InstalledSchedule[] {
  const name = scheduler.recordFile.exec(file)?.[1];
  const record = text === undefined ? `its file ${file} cannot be read` : readRecord(text);
  if (!name || !record) return [];
  // The file's name decides, since a copy of it under another name is another schedule.
  return [{ name, scheduler, schedule: typeof record === "string" ? record : { ...record, name } }];
}

function textOf(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    // A folder, or a link that leads nowhere, is no schedule.
    return ["ENOENT", "EISDIR"].includes(codeOf(error) ?? "") ? "" : undefined;
  }
}

/** This user's schedules on this machine. Their own files are the only list of them. */
export function installedSchedules(): InstalledSchedule[] {
  return SCHEDULERS.flatMap((scheduler) => {
    const folder = scheduler.folder(thisAccount());
    return namesIn(folder)
      .filter((file) => scheduler.recordFile.test(file))
      .flatMap((file) => installedAs(scheduler, file, textOf(join(folder, file))));
  });
}
