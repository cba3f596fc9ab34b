import { type Command, Option } from "commander";
import { Refusal } from "../../base/errors/problem.ts";
import { item } from "../../views/layout/blocks.ts";
import { print, toJsonText } from "../../views/layout/output.ts";
import { toMarkdown } from "../../views/report/markdown.ts";
import { buildReport, type Report } from "../../views/report/model.ts";
import { toPage } from "../../views/report/page.ts";
import { reportBlocks, titleOf } from "../../views/report/sections.ts";
import type { ReportOptions } from "../../views/report/steps.ts";
import { type ConnectionFlags, examples, type HistoryFlags, readingFlags } from "../flags.ts";
import { withHistory } from "../history.ts";

const { stdout } = process;

const FORMATS = {
  text: (report, options) => print([item(titleOf(report)), ...reportBlocks(report, options)], stdout),
  markdown: (report, options) => stdout.write(toMarkdown(titleOf(report), reportBlocks(report, options))),
  html: (report, { verbose }) => stdout.write(toPage(report, { verbose })),
  json: (report) => stdout.write(toJsonText(report, 2)),
} satisfies Record<string, (report: Report, options: ReportOptions) => unknown>;

interface Flags extends HistoryFlags, ConnectionFlags {
  format: keyof typeof FORMATS;
  verbose?: boolean;
}

async function show(name: string, flags: Flags): Promise<void> {
  const { format, verbose = false } = flags;
  const { run, events } = await withHistory(flags, async (history, store) => {
    const run = await history.find(name, { forChange: false });
    await history.update(run, { alone: true });
    return { run, events: store.read(run).events };
  });
  const report = buildReport(events);
  if (!report) throw new Refusal({ message: `run ${run} ended before it had recorded anything` });
  FORMATS[format](report, { verbose, abridge: verbose ? undefined : "runbook show -v lists all" });
}

export function define(command: Command): void {
  command
    .argument("[run]", "an id, the start of one, or last", "last")
    .addOption(
      new Option("--format <format>", "how to write it").choices(Object.keys(FORMATS)).default("text"),
    )
    .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
    .option("-v, --verbose", "add output, skipped tasks and whole lists");
  readingFlags(command).action(show);
  examples(command, "runbook show", "runbook show 20261225-0412 --format html > incident.html");
}
