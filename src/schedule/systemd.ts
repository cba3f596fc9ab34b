import { rmSync } from "node:fs";
import { join } from "node:path";
import { Exit, Refusal } from "../base/errors/problem.ts";
import { sh } from "../base/shell.ts";
import { runLocal } from "../transport/process.ts";
import { thisAccount, writeFiles } from "./files.ts";
import { gather } from "./gather.ts";
import type { Machine } from "./machine.ts";
import { isRoot, type Scheduler } from "./schedule.ts";
import { invocationOfService, serviceText, timerText } from "./units.ts";

const NO_SUCH_PROGRAM = 127;
/** So that times are printed in one known way. */
const PLAIN = { env: { TZ: "UTC", LC_ALL: "C", SYSTEMD_COLORS: "0" } };

const NEVER = /: never$/m;

const scope = ({ root } = thisAccount()) => (root ? [] : ["--user"]);
const folder = ({ root, configFolder } = thisAccount()) =>
  root ? "/etc/systemd/system" : join(configFolder, "systemd/user");
const unitsOf = (name: string) => ({ service: `runbook-${name}.service`, timer: `runbook-${name}.timer` });
const systemctl = (...args: string[]) => runLocal(["systemctl", ...scope(), ...args], PLAIN);

async function systemctlOrRefuse(...args: string[]): Promise<void> {
  const { status, stderr } = await systemctl(...args);
  if (status === 0) return;
  throw new Refusal({ message: `systemctl ${args.join(" ")} failed: ${stderr.trim()}` }, Exit.failed);
}

type Properties = Record<string, string | undefined>;

function propertiesIn(shown: string): Properties {
  return Object.fromEntries([...shown.matchAll(/^(\w+)=(.*)$/gm)].map(([, name, value]) => [name, value]));
}

function leadingTime(text = ""): string | undefined {
  const [, day, time] = /^\s*\w+ (\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) UTC/.exec(text) ?? [];
  return day && `${day}T${time}.000Z`;
}

async function checkCalendar(expression: string): Promise<void> {
  const { status, stdout } = await runLocal(["systemd-analyze", "calendar", "--", expression], PLAIN);
  if (status === NO_SUCH_PROGRAM || (status === 0 && !NEVER.test(stdout))) return;
  throw new Refusal({
    message:
      status === 0 ? `"${expression}" never comes again` : `systemd cannot read the time "${expression}"`,
    hint: "write it as in 'daily', '02:30' or 'Mon..Fri *:0/20'; cron's five fields need --cron",
  });
}

function troubleOf(
  name: string,
  service: Properties,
  timer: Properties,
  machine: Machine,
): string | undefined {
  const { user, systemdAnswers, lingers } = machine;
  if (!systemdAnswers) return `systemd does not answer for ${user}, so nothing is known to start it`;
  const start = ["systemctl", ...scope(machine), "enable", "--now", unitsOf(name).timer].join(" ");
  if (timer.ActiveState !== "active" || timer.UnitFileState !== "enabled")
    return `its timer is stopped or disabled; to start it: ${start}`;
  if (service.LoadState !== "loaded") return `systemd cannot load its service (${service.LoadState})`;
  if (timer.SubState === "elapsed") return "its timer has no time left to run at";
  if (lingers) return undefined;
  return `it runs only while ${user} is logged in, until someone runs: loginctl enable-linger ${user}`;
}

export const systemd: Scheduler = {
  name: "systemd",
  folder,
  recordFile: /^runbook-(.+)\.service$/,

  async files(schedule, launch) {
    if ("calendar" in schedule.when) await checkCalendar(schedule.when.calendar);
    const { service, timer } = unitsOf(schedule.name);
    return [
      { path: join(folder(), service), text: serviceText(schedule, launch) },
      { path: join(folder(), timer), text: timerText(schedule) },
    ];
  },

  async checkPresent() {
    const { status, stderr } = await systemctl("show", "--property=Version");
    if (status === 0) return;
    const userHint = isRoot() ? "" : "log in as this user, and not through su or sudo, or ";
    throw new Refusal({
      message: `systemd does not answer${isRoot() ? "" : " for this user"}: ${stderr.trim().split("\n")[0]}`,
      hint: `${userHint}use --cron`,
    });
  },

  async install(name, files) {
    writeFiles(files);
    await systemctlOrRefuse("daemon-reload");
    // A timer does not start if its service has a fault, so this checks both.
    await systemctlOrRefuse("enable", "--now", unitsOf(name).timer);
  },

  async uninstall({ name }) {
    const { service, timer } = unitsOf(name);
    // These fail if systemd is not running or never took the units, and the files must go all the same.
    await systemctl("stop", timer);
    await systemctl("stop", service);
    await systemctl("disable", timer);
    await systemctl("reset-failed", service, timer);
    for (const file of [`timers.target.wants/${timer}`, timer, `${timer}.d`, `${service}.d`, service]) {
      rmSync(join(folder(), file), { force: true, recursive: true });
    }
    await systemctl("daemon-reload");
  },

  async inspect({ name }, machine) {
    const units = unitsOf(name);
    const ask = sh`TZ=UTC systemctl ${scope(machine)}`;
    const read = await gather(machine.shell, {
      service: sh`${ask} show ${units.service}`,
      timer: sh`${ask} show ${units.timer}`,
      listed: sh`${ask} list-timers --all --no-legend ${units.timer}`,
      text: sh`${ask} cat ${units.service} || cat ${join(folder(machine), units.service)}`,
    });
    const service = propertiesIn(read.service);
    const at = leadingTime(service.ExecMainExitTimestamp);
    const signalled = service.ExecMainCode !== "1";
    const status = {
      next: leadingTime(read.listed),
      last: at ? { at, exitCode: Number(service.ExecMainStatus) + (signalled ? 128 : 0) } : undefined,
      running: service.ActiveState === "activating",
      trouble: troubleOf(name, service, propertiesIn(read.timer), machine),
    };
    return { status, invocation: invocationOfService(read.text) };
  },

  async endsBefore({ when }, time, { shell }) {
    if (!("calendar" in when)) return false;
    const base = `--base-time=@${Math.floor(time.getTime() / 1000)}`;
    const { times } = await gather(shell, {
      times: sh`systemd-analyze calendar ${base} -- ${when.calendar}`,
    });
    return NEVER.test(times);
  },

  logCommand: ({ name }, account) => ["journalctl", ...scope(account), "-u", unitsOf(name).service].join(" "),
};
