import { formatDuration } from "../../base/text/duration.ts";
import type { CommandStarted, RunEvent, Summary } from "../../journal/events.ts";
import type { RunState, StepRecord } from "../../journal/state.ts";
import { type Block, displayBlocks, item } from "../layout/blocks.ts";
import { type FoldOptions, foldByHost } from "../layout/fold.ts";
import { hostRange } from "../layout/host-range.ts";
import { secondsBetween } from "../layout/text.ts";
import { changeSummaryBlocks, changeSummaryOf } from "../run/change-summary.ts";
import { nextBlocks, verdictBlocks } from "../run/outcome.ts";
import { isFailure, taskItem } from "../run/task.ts";
import { expiryCommands } from "../run/temporary.ts";
import { ROLLBACK_TITLES, type UndoResult, undoBlocks, undoResult } from "../run/undo.ts";
import type { Canvas, Progress } from "./canvas.ts";
import { endsTask, TaskLog } from "./task-log.ts";

const ABRIDGED: FoldOptions = { abridge: "-v shows all" };

function headerBlocks({ command, dryRun }: CommandStarted, { started }: RunState): Block[] {
  if (!started) return [];
  const limit = started.limit ? `, limit ${started.limit}` : "";
  const run = dryRun && command === "apply" ? "dry run" : `${dryRun ? "dry run for" : "run"} ${started.run}`;
  return [
    item(`${command} ${started.file}, inventory ${started.inventory.join(", ")}${limit}`, { note: run }),
  ];
}

function taskProgress({ started, finished, waiting }: TaskLog): Progress {
  const seconds = Math.floor(secondsBetween(started.at, new Date().toISOString()));
  const waits = [...waiting.values()];
  const attempt = waits.reduce((most, { attempt = 0 }) => Math.max(most, attempt), 0);
  const attempts = waits.find((wait) => wait.attempts)?.attempts;
  const rest = started.hosts.filter((host) => !finished.has(host));
  const notes = [
    started.hosts.length > 1 && `${finished.size}/${started.hosts.length} hosts`,
    rest.length <= 3 && `on ${hostRange(rest)}`,
    attempt > 0 && `try ${attempt}${attempts ? ` of ${attempts}` : ""}`,
    seconds > 0 && formatDuration(seconds),
  ];
  const body = foldByHost(
    waits,
    ({ host }) => host,
    ({ reason, attempt, display }) => [item(attempt ? `until ${reason}` : reason), ...displayBlocks(display)],
    { abridge: "shown at the end", nameHosts: waits.length < rest.length },
  );
  return { title: started.name, note: notes.filter(Boolean).join(", "), body };
}

/** A resume goes through the plays that had ended too, and must not say that they had nothing to do. */
function whyEmpty(play: string, { command, steps }: RunState): string {
  const hasRun = (step: StepRecord) =>
    step.play === play && step.finished && step.finished.status !== "skipped";
  const ranBefore =
    command?.command === "resume" && [...steps.values()].some((own) => [...own.values()].some(hasRun));
  return ranBefore ? "nothing left to do" : "nothing to do";
}

/** Prints a run as it happens. Each task is printed once it is over, so that its hosts can be folded. */
export class RunPrinter {
  private task?: TaskLog;
  private undone: UndoResult[] = [];
  /** The task in which each host last failed. */
  private readonly failedIn = new Map<string, string>();
  private playIsEmpty = false;
  private readonly folding: FoldOptions;

  constructor(
    private readonly canvas: Canvas,
    private readonly options: { verbosity: number; diff: boolean },
  ) {
    this.folding = options.verbosity > 0 ? {} : ABRIDGED;
  }

  handle(event: RunEvent, state: RunState): void {
    if (endsTask(event)) this.flush(state);
    switch (event.type) {
      case "command-started":
        this.print(headerBlocks(event, state));
        break;
      case "play-started":
        this.print([
          { kind: "heading", text: event.name, note: hostRange(event.hosts, this.folding.abridge) },
        ]);
        this.playIsEmpty = true;
        break;
      case "play-finished":
        if (this.playIsEmpty) this.print([item(whyEmpty(event.play, state), { mark: "skipped" })]);
        break;
      case "task-started": {
        const task = new TaskLog(event);
        this.task = task;
        this.canvas.showProgress(() => taskProgress(task));
        break;
      }
      case "rollback-started": {
        const title = ROLLBACK_TITLES[event.cause];
        if (event.changes.length === 0) break;
        this.print([{ kind: "heading", text: title, note: hostRange(event.hosts, this.folding.abridge) }]);
        const note = () => `${this.undone.length}/${event.changes.length} changes`;
        this.canvas.showProgress(() => ({ title: "Undoing", note: note(), body: [] }));
        break;
      }
      case "undone":
        this.undone.push(...undoResult(event, state));
        break;
      case "notice":
        this.print([
          item(event.text, {
            mark: "warning",
            hosts: event.hosts?.length ? hostRange(event.hosts) : undefined,
          }),
        ]);
        break;
      case "kept":
        this.print([item("The temporary fixes are now permanent.", { mark: "ok" })]);
        break;
      case "summary":
        this.print(this.summaryBlocks(event, state));
        break;
      default:
        this.task?.handle(event, state);
        if (this.task?.isOver) this.flush(state);
    }
  }

  private print(blocks: Block[]): void {
    if (blocks.length === 0) return;
    this.playIsEmpty = false;
    this.canvas.write(blocks);
  }

  private flush(state: RunState): void {
    this.canvas.showProgress(undefined);
    const dryRun = state.command?.dryRun === true;
    const { verbosity, diff } = this.options;
    const detail = { ...this.folding, verbose: verbosity > 0, diffs: diff || dryRun, dryRun };
    const results = this.task?.results() ?? [];
    const row = this.task && taskItem(this.task.started, results, detail);
    for (const { host } of results.filter(isFailure)) this.failedIn.set(host, row?.text ?? "");
    this.print([...(row ? [row] : []), ...undoBlocks(this.undone, dryRun, this.folding)]);
    this.task = undefined;
    this.undone = [];
  }

  private summaryBlocks(summary: Summary & { at: string }, state: RunState): Block[] {
    const dryRun = state.command?.dryRun === true;
    const took = formatDuration(secondsBetween(state.command?.at ?? summary.at, summary.at));
    return [
      ...(dryRun
        ? []
        : changeSummaryBlocks(
            changeSummaryOf(state),
            { abridge: "runbook show -v lists all" },
            summary.at,
            summary.expiry,
          )),
      ...verdictBlocks(summary, state.command ?? {}, took, this.failedIn),
      ...nextBlocks([...expiryCommands(summary.expiry), ...summary.next]),
    ];
  }
}
