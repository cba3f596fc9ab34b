import { sh } from "../base/shell.ts";
import { gather, type ReadShell } from "./gather.ts";

/** What decides where a user's schedules are kept. */
export interface Account {
  root: boolean;
  configFolder: string;
}

/** A machine as one user finds it: this one, or a keeper. */
export interface Machine extends Account {
  shell: ReadShell;
  /** The same however the machine was reached. */
  id: string;
  hostname: string;
  user: string;
  /** How far its clock's zone is ahead of UTC. */
  zoneMinutes: number;
  systemdAnswers: boolean;
  /** Whether the user's timers run while they are logged out. */
  lingers: boolean;
  cronRuns: boolean;
}

function minutesOf(zone: string): number {
  const [, sign = "+", hours = "0", minutes = "0"] = /^([+-])(\d\d)(\d\d)$/.exec(zone) ?? [];
  return Number(sign + hours) * 60 + Number(sign + minutes);
}

export async function readMachine(shell: ReadShell): Promise<Machine> {
  const read = await gather(shell, {
    uid: sh`id -u`,
    user: sh`id -un`,
    hostname: sh`uname -n`,
    boot: sh`cat /proc/sys/kernel/random/boot_id`,
    config: sh`printf %s "\${XDG_CONFIG_HOME:-$HOME/.config}"`,
    zone: sh`date +%z`,
    systemd: sh`[ "$(id -u)" = 0 ] || set -- --user; systemctl "$@" show --property=Version`,
    lingers: sh`[ -e "/var/lib/systemd/linger/$(id -un)" ] && echo yes`,
    cron: sh`for file in /proc/[0-9]*/comm; do
      read -r name <"$file" && case $name in (cron | crond) echo yes; break ;; esac
    done`,
  });
  const root = read.uid === "0";
  return {
    shell,
    id: `${read.hostname} ${read.boot}`,
    hostname: read.hostname,
    user: read.user || read.uid,
    root,
    configFolder: read.config,
    zoneMinutes: minutesOf(read.zone),
    systemdAnswers: read.systemd !== "",
    lingers: root || read.lingers !== "",
    cronRuns: read.cron !== "",
  };
}
