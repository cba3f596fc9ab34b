import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import type { Planned } from "../../../changes/change.ts";
import type { PathInfo } from "../../../host/reader.ts";
import { type ArgsOf, flag, notBoth, oneOf, text } from "../../fields.ts";
import {
  absent,
  contentOf,
  inspectPath,
  pathField,
  removal,
  requireParent,
} from "../../files/common/paths.ts";
import { fromBytes, linesOf, toBytes, withoutLineEnd } from "../../files/common/text.ts";
import { defineModule } from "../../module.ts";
import { HEADING, jobNames, variableNames, withJob, withoutEntry, withVariable } from "./table.ts";
import { changeCrontab, readCrontab } from "./user-crontab.ts";

const time = (what: string) => text(`The ${what}, as cron writes it.`).default("*");

const fields = {
  name: text("Names the job, in a comment above it, or the variable."),
  job: text("The command, or the variable's value.").alias("value").optional(),
  state: oneOf(["present", "absent"], "Whether it should be there.").default("present"),
  user: text("Whose job it is; by default the task's user.").optional(),
  cron_file: pathField("A file in /etc/cron.d, or a path, to use in place of the user's crontab.").optional(),
  minute: time("minute"),
  hour: time("hour"),
  day: time("day of the month").alias("dom"),
  month: time("month"),
  weekday: time("day of the week").alias("dow"),
  special_time: oneOf(
    ["reboot", "yearly", "annually", "monthly", "weekly", "daily", "hourly"],
    "In place of the five times.",
  ).optional(),
  disabled: flag("Comment the job out.").default(false),
  env: flag("It is a variable, and not a job.").default(false),
  insertafter: text("Put a new variable after this one.").optional(),
  insertbefore: text("Put a new variable before this one.").optional(),
  backup: flag("Also keep the old crontab in /tmp.").default(false),
};

type Args = ArgsOf<typeof fields>;

const markOf = ({ name, env }: Args) => (env ? `${name}=` : HEADING + name);

function edited(args: Args, lines: string[]): string[] {
  const { name, env, cron_file, user, special_time: special } = args;
  const times = [args.minute, args.hour, args.day, args.month, args.weekday];
  const job = args.job?.replace(/^[\r\n]+|[\r\n]+$/g, "");
  if (special && times.some((one) => one !== "*"))
    throw new TaskFailure("give special_time or the other times, not both");
  if (/[\r\n]/.test([name, job, user, ...times].join("")))
    throw new TaskFailure("a crontab's entry must be one line");
  if (env && !/^[^\s=#]+$/.test(name)) throw new TaskFailure(`"${name}" cannot be a variable's name`);
  if (args.state === "absent") return withoutEntry(lines, markOf(args));
  if (job === undefined) throw new TaskFailure('cron needs "job", unless state is absent');
  if (cron_file && !user) throw new TaskFailure('cron_file needs "user"');
  if (env) return withVariable(lines, markOf(args), job, args);
  if (args.insertafter || args.insertbefore)
    throw new TaskFailure("insertafter and insertbefore need env: true");
  if (times.some((one) => !/^\S+$/.test(one.trim())))
    throw new TaskFailure("each of a job's times must be one word, as in 0,30");
  const line = [...(special ? [`@${special}`] : times), ...(cron_file ? [user] : []), job].join(" ");
  return withJob(lines, markOf(args), (args.disabled ? "#" : "") + line);
}

const textOf = (lines: string[]) => toBytes(lines.map((line) => `${line}\n`).join(""));

/** cron takes a carriage return as a part of the command, so the file is written with plain line ends. */
function writeFile(args: Args, before: PathInfo, lines: string[]): Planned {
  requireParent(before);
  return {
    kind: "path",
    before,
    // cron ignores a file that others than its owner can write, so the umask has no say.
    after: { type: "file", content: textOf(lines), mode: before.mode ?? 0o644 },
    entries: args.env ? { by: "assignment", names: [args.name] } : { by: "heading", names: [markOf(args)] },
  };
}

export const cron = defineModule({
  name: "cron",
  summary: "Sets or removes a job, or a variable, in a crontab.",
  notes:
    "A job is known by the comment that Ansible puts above it. A rollback takes back this entry, and keeps " +
    "what others have done to the rest. Returns jobs and envs, the names that the crontab then has.",
  example: "cron:\n  name: trim logs\n  hour: 3\n  minute: 0\n  job: /usr/local/bin/trim-logs",
  fields,
  effect: "changes",
  check: notBoth("insertafter", "insertbefore"),
  async inspect({ cron_file, user }, { host }) {
    const backup = `/tmp/crontab${randomBytes(6).toString("hex")}`;
    if (!cron_file) return { backup, crontab: await readCrontab(host, user) };
    const path = cron_file.startsWith("~") ? cron_file : posix.resolve("/etc/cron.d", cron_file);
    if (path === "/etc/crontab")
      throw new TaskFailure("cron does not edit /etc/crontab: name a file in /etc/cron.d");
    return { backup, file: await inspectPath(host, path, { content: true, follow: true }) };
  },
  plan(args, { crontab, file, backup }) {
    const { cron_file, state } = args;
    const stored = fromBytes(file && file.type !== "absent" ? contentOf(file) : Buffer.alloc(0)).replace(
      /^\ufeff/,
      "",
    );
    const old = crontab?.lines ?? linesOf(stored).map(withoutLineEnd);
    const lines = edited(args, old);
    const result = { jobs: jobNames(lines), envs: variableNames(lines), cron_file };
    // cron skips a last line that has no end.
    const isSame = lines.join("\n") === old.join("\n") && lines.length === old.length;
    if (isSame && (stored === "" || stored.endsWith("\n"))) return { result };
    while (lines.at(-1) === "") lines.pop();
    const isGone = file && state === "absent" && !args.env && lines.every((line) => !line.trim());
    const change = crontab
      ? changeCrontab(crontab, markOf(args), lines)
      : isGone
        ? removal(file)
        : writeFile(args, file, lines);
    const copy: Planned = {
      kind: "path",
      before: absent(backup),
      after: { type: "file", content: textOf(old), mode: 0o600 },
      secret: true,
    };
    return {
      result: { ...(isGone ? { cron_file, state } : result), backup_file: args.backup ? backup : undefined },
      changes: args.backup ? [copy, change] : [change],
    };
  },
});
