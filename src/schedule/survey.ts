import { join } from "node:path";
import { Exit, messageOf, Refusal } from "../base/errors/problem.ts";
import { sh } from "../base/shell.ts";
import { gather, gatherEach } from "./gather.ts";
import { type InstalledSchedule, installedAs, SCHEDULERS } from "./installed.ts";
import { filesRead, type Invocation } from "./invocation.ts";
import type { Machine } from "./machine.ts";
import type { Scheduler, ScheduleStatus } from "./schedule.ts";

const UNREAD = "(the file could not be read)";

/** A schedule as it stands on its machine. */
export interface SurveyedSchedule extends InstalledSchedule {
  status: ScheduleStatus;
  invocation?: Invocation;
}

async function missingPart({ shell }: Machine, invocation: Invocation): Promise<string | undefined> {
  const [executable = ""] = invocation.program;
  const { program, file } = await gather(shell, {
    program: sh`[ -x "$(command -v -- ${executable})" ] || printf %s ${executable}`,
    file: sh`for file in ${filesRead(invocation)}; do [ -r "$file" ] || { printf %s "$file"; break; }; done`,
  });
  const gone = program || (invocation.program.includes(file) && file);
  if (gone) return `its program ${gone} is missing; remove it and add it again`;
  return file ? `it needs ${file}, which is missing or cannot be read` : undefined;
}

export async function surveySchedule(
  machine: Machine,
  installed: InstalledSchedule,
): Promise<SurveyedSchedule> {
  const { scheduler, schedule } = installed;
  if (typeof schedule === "string") return { ...installed, status: { trouble: schedule } };
  try {
    const { status, invocation } = await scheduler.inspect(schedule, machine);
    const missing = invocation ? await missingPart(machine, invocation) : "its command cannot be read";
    return { ...installed, invocation, status: { ...status, trouble: missing ?? status.trouble } };
  } catch (error) {
    // Any other error is the machine's, and must not pass for a schedule that does not work.
    if (!(error instanceof Refusal)) throw error;
    return { ...installed, status: { trouble: messageOf(error) } };
  }
}

async function installedUnder(machine: Machine, scheduler: Scheduler): Promise<InstalledSchedule[]> {
  const folder = scheduler.folder(machine);
  const { listed, failure } = await gather(machine.shell, {
    listed: sh`cd ${folder} && printf '%s/' *`,
    failure: sh`if [ -e ${folder} ]; then ls ${`${folder}/.`} 2>&1 >/dev/null; fi`,
  });
  if (failure) throw new Refusal({ message: `cannot read ${folder}: ${failure}` }, Exit.failed);
  const files = listed.split("/").filter((file) => scheduler.recordFile.test(file));
  const read = (path: string) => sh`[ ! -f ${path} ] || cat ${path} || printf %s ${UNREAD}`;
  const texts = await gatherEach(machine.shell, files, (file) => read(join(folder, file)));
  return files.flatMap((file, index) =>
    installedAs(scheduler, file, texts[index]?.endsWith(UNREAD) ? undefined : texts[index]),
  );
}

/** The user's schedules, read with the machine's own shell, since runbook may not be installed there. */
export async function surveySchedules(machine: Machine): Promise<SurveyedSchedule[]> {
  const installed = await Promise.all(SCHEDULERS.map((scheduler) => installedUnder(machine, scheduler)));
  return Promise.all(installed.flat().map((one) => surveySchedule(machine, one)));
}
