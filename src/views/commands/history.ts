import { occurrences } from "../../base/group.ts";
import type { Overview } from "../../journal/history/overview.ts";
import { type Block, item, section } from "../layout/blocks.ts";
import { counted, formatTime, oneLine } from "../layout/text.ts";
import { formatDue } from "../run/change-summary.ts";
import { endingWords, nextBlocks } from "../run/outcome.ts";

const SHOWN = { runs: 20, ofOneSchedule: 5 };

/** The newest runs. Each schedule gets only a few rows, so that it cannot crowd out manual runs. */
function recent(runs: Overview[]): Overview[] {
  const seen = occurrences();
  return runs
    .filter(({ schedule }) => !schedule || seen(schedule) < SHOWN.ofOneSchedule)
    .slice(0, SHOWN.runs);
}

/** The reason for a run, and who last went on with it or undid it. They are too long for the table. */
function remarksOn({ run, reason, latest }: Overview): Block[] {
  const later = latest && `${latest.command} by ${latest.operator} on ${latest.machine}`;
  const remarks = [reason, latest?.reason ? `${later}: ${latest.reason}` : later];
  return remarks.flatMap((text) => (text ? item(`${run}: ${oneLine(text)}`) : []));
}

function rowOf(overview: Overview): string[] {
  const {
    run,
    playbook,
    user = "",
    operator = user,
    machine = "",
    schedule,
    ending,
    skipped,
    undoable,
  } = overview;
  const result =
    ending === "unfinished" || ending === "damaged"
      ? ending
      : endingWords({ ending, skipped }).words.toLowerCase();
  return [
    run,
    playbook,
    schedule ? "schedule" : operator,
    result,
    undoable > 0 ? counted(undoable, "change") : "",
    machine,
  ];
}

/** `runs` is newest first. Temporary fixes are listed however old their run is. `onlyHere`: not all of the site was asked. */
export function historyBlocks(
  runs: Overview[],
  all: boolean,
  now: string,
  { onlyHere = false, flags = "" } = {},
): Block[] {
  if (runs.length === 0) {
    return [
      item(onlyHere ? "No runs are known here." : "There are no runs yet."),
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
