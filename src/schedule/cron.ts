import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal } from "../base/errors/problem.ts";
import { quote, sh } from "../base/shell.ts";
import { LIST_CRONTAB, NO_CRONTAB } from "../host/scripts/crontab.ts";
import { splitWords } from "../transport/config/syntax.ts";
import { cronTimes, nextCronTime } from "./cron-times.ts";
import { editCrontab, readCrontab } from "./crontab.ts";
import { removeIfEmpty, thisAccount, writeFiles } from "./files.ts";
import { gather } from "./gather.ts";
import { type Invocation, invocationOf } from "./invocation.ts";
import type { Machine } from "./machine.ts";
import {
  heading,
  isRoot,
  recordLine,
  type Schedule,
  type ScheduledCommand,
  type Scheduler,
  type ScheduleStatus,
} from "./schedule.ts";

const CRON_FOLDER = "/etc/cron.d";
/** The `path` of an entry that goes in the user's crontab, and not in a file. */
const CRONTAB = "(a line of your crontab)";

const folder = ({ root, configFolder } = thisAccount()) =>
  join(root ? "/etc" : configFolder, "runbook/schedules");
const scriptPath = (name: string) => join(folder(), `${name}.sh`);
const entryPath = (name: string) => join(CRON_FOLDER, `runbook-${name}`);
const markOf = (name: string) => `# runbook-${name}`;

/** cron keeps nothing of a run, so the script keeps the last one's output and exit code. */
function outputFiles({ name, stateFolder }: Pick<Schedule, "name" | "stateFolder">) {
  const base = join(stateFolder, "schedules", name);
  return { log: `${base}.log`, status: `${base}.status` };
}

/** The command is in a script, since each cron has its own rules for `%`, `\` and long lines. */
function scriptText(schedule: Schedule, { argv, environment, killAfterSeconds }: ScheduledCommand): string {
  const { log, status } = outputFiles(schedule);
  const variables = Object.entries(environment).map(([name, value]) => `export ${name}=${quote(value)}`);
  return `#!/bin/sh
${heading(schedule.name)}
${recordLine(schedule)}
${variables.join("\n")}
# cron starts a job even if the one before is still running.
exec 9<"$0"
flock -n 9 || exit 0
cd / || exit
(umask 077 && mkdir -p ${quote(dirname(log))})
timeout --foreground -k 90 ${killAfterSeconds} \\
  ${argv.map(quote).join(" ")} \\
  </dev/null >${quote(log)} 2>&1 9<&-
echo $? >${quote(status)}
`;
}

/** What a script starts. */
export function invocationOfScript(script: string): Invocation | undefined {
  const [, command = ""] = /^timeout .*\\\n([\s\S]*) \\\n +<\/dev\/null /m.exec(script) ?? [];
  const [, stateFolder = ""] = /^export RUNBOOK_STATE_DIR=((?:'[^']*'|.)*)/m.exec(script) ?? [];
  try {
    return invocationOf(splitWords(command), splitWords(stateFolder)[0]);
  } catch {
    // A quote is not closed.
    return undefined;
  }
}

function lastResult(code: string, seconds: string): ScheduleStatus["last"] {
  if (!/^\d+$/.test(code) || !/^\d{1,11}$/.test(seconds)) return undefined;
  return { at: new Date(Number(seconds) * 1000).toISOString(), exitCode: Number(code) };
}

/** The times of the line that starts the schedule, unless it is gone or commented out. */
function timesIn(entries: string, name: string, { root }: Machine): string | undefined {
  const line = entries
    .split("\n")
    .map((one) => one.trim())
    .find((one) => !one.startsWith("#") && (root ? one.includes(`/${name}.sh`) : one.endsWith(markOf(name))));
  return line
    ?.split(/\s+/)
    .slice(0, line.startsWith("@") ? 1 : 5)
    .join(" ");
}

/** cron keeps to its machine's time zone, which may not be ours. */
function nextRun(name: string, calendar: string, { zoneMinutes }: Machine): string {
  const now = new Date();
  const ahead = (zoneMinutes + now.getTimezoneOffset()) * 60_000;
  const next = nextCronTime(cronTimes({ name, when: { calendar } }), new Date(now.getTime() + ahead));
  return new Date(next.getTime() - ahead).toISOString();
}

export const cron: Scheduler = {
  name: "cron",
  folder,
  recordFile: /^(.+)\.sh$/,

  async files(schedule, launch) {
    const { name } = schedule;
    const command = `/bin/sh ${quote(scriptPath(name)).replaceAll("%", "\\%")}`;
    const entry = isRoot()
      ? { path: entryPath(name), text: `${heading(name)}\n${cronTimes(schedule)} root ${command}\n` }
      : { path: CRONTAB, text: `${cronTimes(schedule)} ${command} ${markOf(name)}\n` };
    return [{ path: scriptPath(name), text: scriptText(schedule, launch) }, entry];
  },

  async checkPresent() {
    if (!isRoot()) readCrontab();
    else if (!existsSync(CRON_FOLDER)) {
      throw new Refusal({
        message: `cron is not installed: there is no ${CRON_FOLDER}`,
        hint: "install it, or leave out --cron for a systemd timer",
      });
    }
  },

  async install(name, files) {
    for (const file of files) {
      if (file.path === CRONTAB) editCrontab(markOf(name), file.text);
      else writeFiles([file]);
    }
  },

  async uninstall(schedule) {
    const { name } = schedule;
    if (isRoot()) rmSync(entryPath(name), { force: true });
    else editCrontab(markOf(name));
    const { log, status } = outputFiles(schedule);
    for (const file of [log, status, scriptPath(name)]) rmSync(file, { force: true });
    removeIfEmpty(dirname(log));
    removeIfEmpty(folder(), dirname(folder()));
  },

  async inspect(schedule, machine) {
    const { name } = schedule;
    const statusFile = outputFiles(schedule).status;
    const list = machine.root
      ? sh`[ ! -e ${entryPath(name)} ] || cat ${entryPath(name)}`
      : sh`${LIST_CRONTAB}list_crontab || [ $? = ${NO_CRONTAB} ]`;
    const read = await gather(machine.shell, {
      // The entries, or why they cannot be read, and then one digit that says which.
      listed: sh`{ ${list}; } 2>&1; echo $(($? != 0))`,
      script: sh`cat ${join(folder(machine), `${name}.sh`)}`,
      code: sh`cat ${statusFile}`,
      ended: sh`date -r ${statusFile} +%s`,
    });
    const last = lastResult(read.code, read.ended);
    const [text, isRead] = [read.listed.slice(0, -1), read.listed.endsWith("0")];
    const times = timesIn(isRead ? text : "", name, machine);
    const missing = isRead
      ? "its cron entry is gone; remove it and add it again"
      : `its cron entry cannot be read: ${text.trim() || "it gave no reason"}`;
    const status = times
      ? {
          next: nextRun(name, times, machine),
          last,
          trouble: machine.cronRuns ? undefined : "no cron daemon seems to be running",
        }
      : { last, trouble: missing };
    return { status, invocation: invocationOfScript(read.script) };
  },

  // cron has no field for the year.
  endsBefore: async () => false,

  logCommand: (schedule) => `cat ${quote(outputFiles(schedule).log)}`,
};
