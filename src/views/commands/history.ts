import { occurrences } from "../../base/group.ts";
import { startOf } from "../../base/text/cut.ts";
import type { Origin } from "../../journal/events.ts";
import type { Overview } from "../../journal/history/overview.ts";
import { type Block, item, section } from "../layout/blocks.ts";
import { counted, formatTime, oneLine } from "../layout/text.ts";
import { formatDue } from "../run/change-summary.ts";
import { endingWords, nextBlocks } from "../run/outcome.ts";

const SHOWN = { runs: 20, ofOneSchedule: 5 };
/** A report has the whole reason. */
const LONGEST_REMARK = 400;

/** The newest runs. Each schedule gets only a few rows, so that it cannot crowd out manual runs. */
function recent(runs: Overview[]): Overview[] {
  const seen = occurrences();
  return runs
    .filter(({ schedule }) => !schedule || seen(schedule) < SHOWN.ofOneSchedule)
    .slice(0, SHOWN.runs);
}

function deed(what: string, { operator, machine, reason }: Origin): string {
  return `${what} by ${operator}${machine ? ` on ${machine}` : ""}${reason ? `: ${reason}` : ""}`;
}

/** The reason for a run, and who last went on with it or undid it. They are too long for the table. */
function remarksOn({ run, reason, latest, kept }: Overview): Block[] {
  const remarks = [reason, kept && deed("made permanent", kept), latest && deed(latest.command, latest)];
  return remarks.flatMap((text) => (text ? item(`${run}: ${startOf(oneLine(text), LONGEST_REMARK)}`) : []));
}

function resultOf({ ending, skipped, undoable }: Overview): string {
  if (ending === "unfinished" || ending === "damaged") return ending;
  const words = endingWords({ ending, skipped }).words.toLowerCase();
  return ending === "rolled-back" && undoable > 0 ? `${words} in part` : words;
}

function rowOf(overview: Overview): string[] {
  const { run, playbook, user = "", operator = user, machine = "", schedule, undoable } = overview;
  return [
    run,
    playbook,
    schedule ? "schedule" : operator,
    resultOf(overview),
    undoable > 0 ? counted(undoable, "change") : "",
    machine,
  ];
}

export const NO_SITE = item("No inventory was found, so a site may have more.", {
  mark: "warning",
  note: "name one with -i",
});

/** `runs` is newest first. Temporary fixes are listed however old their run is. `onlyHere`: not all of the site was asked. */
export function historyBlocks(
  runs: Overview[],
  all: boolean,
  now: string,
  { onlyHere = false, noSite = false, flags = "" } = {},
): Block[] {
  const caveat = noSite ? [NO_SITE] : [];
  if (runs.length === 0) {
    return [
      item(onlyHere ? "No runs are known here." : "There are no runs yet."),
      ...caveat,
      ...nextBlocks([{ command: "runbook list", purpose: "see the playbooks" }]),
    ];
  }
  const shown = all ? runs : recent(runs);
  const from = shown.some(({ machine }) => machine) ? ["from"] : [];
  const table = {
    columns: ["run (UTC)", "playbook", "by", "result", "in force", ...from],
    rows: shown.map(rowOf),
  };
  const rest = item(counted(runs.length - shown.length, "more run"), {
    mark: "waiting",
    note: "--all shows all",
  });
  const fixes = runs.flatMap(({ run, temporary }) => temporary.map((fix) => ({ ...fix, run })));
  const temporary = fixes.map(({ run, name, due }) =>
    item(`${run}: ${name}`, {
      mark: due <= now ? "failed" : "warning",
      note: `due ${formatTime(due)} (${formatDue(due, now)})`,
    }),
  );
  return [
    { kind: "table", table, unbroken: 2 },
    ...(shown.length < runs.length ? [rest] : []),
    ...caveat,
    ...section("Who and why", shown.flatMap(remarksOn)),
    ...section("Temporary fixes in force", temporary),
    ...nextBlocks([
      ...(fixes.some(({ due }) => due <= now)
        ? [{ command: `runbook expire${flags}`, purpose: "undo the fixes that are due" }]
        : []),
      { command: `runbook show ${runs[0]?.run}${flags}`, purpose: "read a run's report" },
    ]),
  ];
}
