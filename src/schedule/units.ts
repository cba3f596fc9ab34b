import { Exit } from "../base/errors/problem.ts";
import { formatDuration } from "../base/text/duration.ts";
import { type ClockField, clockTimes } from "./interval.ts";
import { type Invocation, invocationOf } from "./invocation.ts";
import { heading, recordLine, type Schedule, type ScheduledCommand } from "./schedule.ts";

/** One word of a unit file that means exactly `text`, where variables are not expanded. */
function word(text: string): string {
  if (/^[\w@+:,./=-]+$/.test(text)) return text;
  const escaped = text
    .replace(/[\\"]/g, "\\$&")
    .replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `"${escaped.replaceAll("%", "%%")}"`;
}

function commandLine([program = "", ...args]: string[]): string {
  return [program, ...args.map((arg) => arg.split("$").join("$$"))].map(word).join(" ");
}

/** The reverse of `word`, for a whole line. */
function wordsOf(line: string): string[] {
  return [...line.matchAll(/"((?:\\.|[^"\\])*)"|'([^']*)'|\S+/g)].map(([plain, double, single]) =>
    (double ?? single ?? plain)
      .replace(/\\u([\da-f]{4})|\\(.)/g, (_, code?: string, escaped = "") =>
        code ? String.fromCharCode(Number.parseInt(code, 16)) : escaped,
      )
      .replaceAll("%%", "%"),
  );
}

/** What a service starts. `text` is its file and then its drop-ins, whose settings win. */
export function invocationOfService(text: string): Invocation | undefined {
  const lines = text.replace(/^\s*[#;].*$/gm, "").replaceAll("\\\n", " ");
  const settings = (key: string) =>
    [...lines.matchAll(new RegExp(`^ *${key} *=(.*)$`, "gm"))].map(([, value = ""]) => wordsOf(value));
  const [program = "", ...args] = settings("ExecStart").at(-1) ?? [];
  const variable = "RUNBOOK_STATE_DIR=";
  const stateFolder = settings("Environment")
    .flat()
    .findLast((one) => one.startsWith(variable));
  return invocationOf(
    [program.replace(/^[-+!:]+/, ""), ...args.map((arg) => arg.split("$$").join("$"))],
    stateFolder?.slice(variable.length),
  );
}

export function serviceText(
  schedule: Schedule,
  { argv, environment, killAfterSeconds }: ScheduledCommand,
): string {
  const variables = Object.entries(environment).map(
    ([name, value]) => `Environment=${word(`${name}=${value}`)}`,
  );
  return `${heading(schedule.name)}
${recordLine(schedule)}
[Unit]
Description=runbook schedule ${schedule.name}
After=network-online.target

[Service]
Type=oneshot
WorkingDirectory=/
${variables.join("\n")}
ExecStart=${commandLine(argv)}
SyslogIdentifier=runbook-${schedule.name}
# Stepping aside for another run is no failure.
SuccessExitStatus=${Exit.held}
TimeoutStartSec=${killAfterSeconds}
# runbook needs its ssh processes to come to a safe stop.
KillMode=mixed
`;
}

function formatField({ first, step }: ClockField): string {
  if (step === 1) return "*";
  return String(first).padStart(2, "0") + (step === undefined ? "" : `/${step}`);
}

/** Prefers OnCalendar, since restarting or reloading systemd resets an interval timer. */
function triggers({ name, when }: Schedule): string {
  if ("calendar" in when) return `OnCalendar=${when.calendar}`;
  const clock = clockTimes(when.every, name);
  if (!clock) return `OnActiveSec=${when.every}\nOnUnitActiveSec=${when.every}`;
  const times = [clock.hour, clock.minute, clock.second].map(formatField).join(":");
  return `# Every ${formatDuration(when.every)}.\nOnCalendar=*-*-* ${times}`;
}

export function timerText(schedule: Schedule): string {
  return `${heading(schedule.name)}
[Unit]
Description=Timer of runbook schedule ${schedule.name}

[Timer]
${triggers(schedule)}
AccuracySec=1s

[Install]
WantedBy=timers.target
`;
}
