import * as z from "zod";
import { Refusal } from "../base/errors/problem.ts";
import { parseJson } from "../base/values/parse.ts";
import type { Invocation } from "./invocation.ts";
import type { Account, Machine } from "./machine.ts";

/** The version of a schedule's record. Fields may be added within one. */
const FORMAT = 1;
const MARK = "# runbook-schedule ";

const formatSchema = z.object({ format: z.number() });

const scheduleSchema = z.object({
  name: z.string(),
  /** The playbook as `apply` is given it. Absent if the schedule runs `expire` or `respond`. */
  playbook: z.string().optional(),
  respond: z.boolean().optional(),
  when: z.union([z.object({ every: z.number().positive() }), z.object({ calendar: z.string() })]),
  stateFolder: z.string(),
  metricsFile: z.string().optional(),
  /** For `expire`: the keepers of the site that it found when it was added. */
  keepers: z.array(z.string()).optional(),
});

/** A schedule's record, which is kept as a comment in the file that holds its command. */
export type Schedule = z.infer<typeof scheduleSchema>;
export type When = Schedule["when"];

/** The program that a schedule runs, with its whole environment. It starts in `/`. */
export interface ScheduledCommand {
  argv: string[];
  environment: Record<string, string>;
  /** When the scheduler kills a process that has overrun its own deadline. */
  killAfterSeconds: number;
}

export interface ScheduleFile {
  path: string;
  text: string;
}

export interface ScheduleStatus {
  /** ISO 8601 times. */
  next?: string;
  last?: { at: string; exitCode: number };
  running?: boolean;
  /** Why it will not run, or not always. The key is part of `schedule list --json`. */
  trouble?: string;
}

/** systemd or cron. */
export interface Scheduler {
  name: "systemd" | "cron";
  /** Where the records are, and the schedule's name in a file name there. */
  folder(account: Account): string;
  recordFile: RegExp;
  /** Throws a `Refusal` if it cannot keep to the times. */
  files(schedule: Schedule, launch: ScheduledCommand): Promise<ScheduleFile[]>;
  /** Throws a `Refusal` if it is not there to be used. */
  checkPresent(): Promise<void>;
  install(name: string, files: ScheduleFile[]): Promise<void>;
  /** Also clears up after an `install` that failed part-way. */
  uninstall(schedule: Pick<Schedule, "name" | "stateFolder">): Promise<void>;
  /** Throws a `Refusal` if its files make no sense. */
  inspect(schedule: Schedule, machine: Machine): Promise<{ status: ScheduleStatus; invocation?: Invocation }>;
  /** Whether its times are known to end before then, as those of a single date do. */
  endsBefore(schedule: Schedule, time: Date, machine: Machine): Promise<boolean>;
  /** The command that shows what the runs printed. */
  logCommand(schedule: Schedule, account: Account): string;
}

/** cron skips a file whose name has any other character. */
export function checkName(name: string): string {
  if (/^[A-Za-z0-9][\w-]{0,63}$/.test(name)) return name;
  throw new Refusal({
    message: `"${name}" cannot name a schedule`,
    hint: "give --name up to 64 letters, digits, - and _",
  });
}

export function isRoot(): boolean {
  return process.geteuid?.() === 0;
}

export function heading(name: string): string {
  return `# Written by runbook. To take it away: runbook schedule remove ${name}`;
}

export function recordLine(schedule: Schedule): string {
  return MARK + JSON.stringify({ format: FORMAT, ...schedule });
}

/** Undefined for a file that is not ours; a string says why the record cannot be read. */
export function readRecord(text: string): Schedule | string | undefined {
  const line = text.split(/[\r\n]/).find((one) => one.startsWith(MARK));
  if (line === undefined) return undefined;
  const json = line.slice(MARK.length);
  // A later format may have another shape, so its number is read first.
  const format = parseJson(formatSchema, json)?.format ?? FORMAT;
  if (format > FORMAT) return `it has format ${format}, and this runbook reads up to format ${FORMAT}`;
  return parseJson(scheduleSchema, json) ?? "its record is damaged";
}
