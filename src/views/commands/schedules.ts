import { Exit } from "../../base/errors/problem.ts";
import type { Ending } from "../../journal/events.ts";
import type { Unasked } from "../../journal/expiry.ts";
import { type Block, item } from "../layout/blocks.ts";
import { hostRange } from "../layout/host-range.ts";
import { formatTime } from "../layout/text.ts";
import { ENDINGS, nextBlocks } from "../run/outcome.ts";
import { formatWhen, unaskedBlocks } from "../run/temporary.ts";

export interface ScheduleRow {
  name: string;
  scheduler: string;
  /** A keeper's name in the inventory, or this machine's own. */
  machine: string;
  user: string;
  /** Whether it is this user's, on this machine. */
  here: boolean;
  /** The playbook, `expire` or `respond`. */
  runs?: string;
  when?: { every: number } | { calendar: string };
  next?: string;
  running?: boolean;
  last?: { at: string; exitCode: number; ending?: Ending; run?: string };
  trouble?: string;
  /** The command that shows its output. */
  log?: string;
}

const RESULTS: Record<number, string> = {
  [Exit.done]: ENDINGS.done.words,
  [Exit.failed]: ENDINGS.failed.words,
  [Exit.badInput]: "Could not start",
  [Exit.needsPerson]: ENDINGS["needs-person"].words,
  [Exit.held]: ENDINGS.held.words,
  [Exit.interrupted]: ENDINGS.interrupted.words,
};

const timesOf = ({ when }: ScheduleRow) => (when ? formatWhen(when) : "");
const titleOf = ({ name, machine, here }: ScheduleRow) => (here ? name : `${name} on ${machine}`);

function resultOf({ last }: ScheduleRow): string {
  if (!last) return "none yet";
  const words = last.ending
    ? ENDINGS[last.ending].words
    : (RESULTS[last.exitCode] ?? `Exit ${last.exitCode}`);
  return `${words.toLowerCase()}, ${formatTime(last.at)}`;
}

function warnings(rows: ScheduleRow[]): Block[] {
  return rows.flatMap((row) =>
    row.trouble ? item(`${titleOf(row)}: ${row.trouble}`, { mark: "warning" }) : [],
  );
}

/** `asked` are the keepers that answered. */
export function scheduleListBlocks(rows: ScheduleRow[], asked: string[], unasked: Unasked[]): Block[] {
  const hasSite = asked.length + unasked.length > 0;
  if (rows.length === 0) {
    const command = "runbook schedule add kubectl-cleanup --every 15m";
    const where = ` here${asked.length > 0 ? ` or on ${hostRange(asked)}` : ""}`;
    return [
      item(`This user has no schedules${where}.`),
      ...unaskedBlocks(unasked),
      ...nextBlocks([{ command, purpose: "add one" }]),
    ];
  }
  const severalUsers = new Set(rows.map(({ user }) => user)).size > 1;
  const placeOf = ({ user, machine }: ScheduleRow) => (severalUsers ? `${user}@${machine}` : machine);
  const table = {
    columns: ["name", ...(hasSite ? ["where"] : []), "runs", "when", "by", "next run", "last result"],
    rows: rows.map((row) => [
      row.name,
      ...(hasSite ? [placeOf(row)] : []),
      row.runs ?? "",
      timesOf(row),
      row.scheduler,
      row.running ? "running now" : row.next ? formatTime(row.next) : "never",
      resultOf(row),
    ]),
  };
  const failing = rows.filter(
    ({ last }) => last && last.exitCode !== Exit.done && last.exitCode !== Exit.held,
  );
  const logs = failing.flatMap((row) =>
    row.log ? { command: row.log, purpose: `see what went wrong in ${titleOf(row)}` } : [],
  );
  return [
    { kind: "table", table, unbroken: hasSite ? 2 : undefined },
    ...warnings(rows),
    ...unaskedBlocks(unasked),
    ...nextBlocks(logs),
  ];
}

export function addedBlocks(row: ScheduleRow, paths: string[]): Block[] {
  const first = row.next && `first at ${formatTime(row.next)}`;
  return [
    item(`Scheduled ${row.name}: ${timesOf(row)}`, {
      mark: "ok",
      note: first,
      body: paths.map((path) => item(path)),
    }),
    ...warnings([row]),
    ...nextBlocks([
      { command: "runbook schedule list", purpose: "for the next run and the last result" },
      ...(row.log ? [{ command: row.log, purpose: "for its output" }] : []),
      { command: `runbook schedule remove ${row.name}`, purpose: "to end it" },
    ]),
  ];
}
