import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { hunks } from "../../../changes/path/hunks.ts";
import { ABSENT, type PlannedSetting } from "../../../changes/setting/change.ts";
import { checksum, isText } from "../../../host/bytes.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { LIST_CRONTAB } from "../../../host/scripts/crontab.ts";
import { library } from "../../../host/shell.ts";
import { plannedRows, requireUser } from "../accounts/database.ts";
import { checkedSetting, WITH_SBIN } from "../checked-setting.ts";
import source from "./crontab.sh?raw";
import { HEADING, marked } from "./table.ts";

export interface Crontab {
  owner: string;
  /** For `crontab -u`. It is empty for the task's own user. */
  other: string;
  exists: boolean;
  lines: string[];
}

const plannedAs = (owner: string) => `crontab of ${owner}`;
const textOf = (lines: string[]) => lines.map((line) => `${line}\n`).join("");

export async function readCrontab(host: HostReader, user: string | undefined): Promise<Crontab> {
  const self = outputOf(await host.run(sh`exec id -un`), "read the user's name").trim();
  const owner = user || self;
  const other = owner === self ? "" : (await requireUser(host, owner)).name;
  const withText = (text: string, exists: boolean) => ({
    owner,
    other,
    exists,
    lines: text.split("\n").slice(0, -1),
  });
  const planned = host.planned(plannedAs(owner));
  if (planned !== undefined) return withText(planned, true);
  const output = await host.run(sh`${WITH_SBIN}${library(LIST_CRONTAB.text, source)}show_table ${other}`);
  const isOnlyPlanned = output.code !== 0 && plannedRows(host)[`passwd ${owner}`];
  if (isOnlyPlanned) return withText("", false);
  const listing = outputOf(output, `read the crontab of ${owner}`);
  if (!isText(output.stdout))
    throw new TaskFailure(`the crontab of ${owner} is not in UTF-8: convert it, or use cron_file`);
  return withText(listing.slice(listing.indexOf("\n") + 1), listing.startsWith("yes"));
}

/** The setting is the one entry, so that its undo leaves the others. */
export function changeCrontab(
  { owner, other, exists, lines }: Crontab,
  mark: string,
  edited: string[],
): PlannedSetting {
  const entryIn = (all: string[]) => {
    const isEntry = marked(all, mark);
    return all.filter((_, at) => isEntry[at]);
  };
  const digest = (entry: string[]) =>
    entry.length > 0 ? checksum(Buffer.from(entry.join("\n").replace(/\n+$/, ""))).slice(0, 8) : ABSENT;
  const [old, now] = [entryIn(lines), entryIn(edited)];
  // A job that only gained its name keeps its line.
  const adopted = old.length === 0 && edited.length === lines.length + 1 ? now.slice(1) : [];
  const [found, left] = [textOf(lines), textOf(edited)];
  const what = mark.startsWith(HEADING)
    ? `job "${mark.slice(HEADING.length)}"`
    : `variable ${mark.slice(0, -1)}`;
  return checkedSetting(library(LIST_CRONTAB.text, source), {
    subject: `cron ${what} of ${owner}`,
    from: digest(old),
    to: digest(now),
    summary: now.length === 0 ? "removed" : old.length === 0 ? "new" : "changed",
    diff: hunks(Buffer.from(found), Buffer.from(left)),
    read: sh`show_entry ${other} ${mark}`,
    apply: sh`replace_table ${other} ${found} ${left}`,
    restore: sh`restore_table ${other} ${mark} ${left} ${found} ${exists ? "yes" : ""} ${textOf([...old, ...adopted])}`,
    secretRestore: true,
    // Only this undo takes a new crontab away again.
    encloses: !exists,
    predicts: { [plannedAs(owner)]: left },
  });
}
