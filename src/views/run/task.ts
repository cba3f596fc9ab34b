import { groupBy } from "../../base/group.ts";
import type { Change } from "../../changes/change.ts";
import type { TaskFinished, TaskStarted } from "../../journal/events.ts";
import { type Block, displayBlocks, type Item, item, type Mark, reported } from "../layout/blocks.ts";
import { type FoldOptions, foldBlocks } from "../layout/fold.ts";
import { hostRange } from "../layout/host-range.ts";
import { changeInFull, changeItem } from "./changes.ts";

interface TaskOptions extends FoldOptions {
  /** Show skipped hosts, and the output of commands that worked. */
  verbose: boolean;
  diffs: boolean;
  dryRun: boolean;
}

type Shown =
  | "status"
  | "delegates"
  | "ignored"
  | "message"
  | "advice"
  | "output"
  | "displays"
  | "findings"
  | "unchecked";

/** One host's result, and when it finished. It has no status if the run stopped first. */
export interface HostResult extends Partial<Pick<TaskFinished, Shown>> {
  host: string;
  at?: string;
  changes: Change[];
}

/** Modules that neither read nor change a host. */
export const HOSTLESS_MODULES = /^(debug|finding|not_checked|not_installed|set_fact|meta|pause|include_\w+)$/;

/** In rising order of severity. The worst is printed last, and gives the task its mark. */
const VERDICTS = {
  skipped: { mark: "skipped", words: "skipped on" },
  ok: { mark: "ok", words: "ok on" },
  unfinished: { mark: "skipped", words: "not finished on" },
  unknown: { mark: "unknown", words: "unknown on" },
  unchecked: { mark: "unknown", words: "not checked on" },
  found: { mark: "warning", words: "found on" },
  planned: { mark: "changed", words: "would change" },
  changed: { mark: "changed", words: "changed" },
  ignored: { mark: "warning", words: "failed, but ignored, on" },
  unreachable: { mark: "failed", words: "could not reach" },
  failed: { mark: "failed", words: "failed on" },
} as const satisfies Record<string, { mark: Mark; words: string }>;

type Verdict = keyof typeof VERDICTS;

function verdictOf({ status, ignored, findings, unchecked }: HostResult, dryRun: boolean): Verdict {
  if (!status) return "unfinished";
  if (ignored) return "ignored";
  if (status === "ok" && findings?.length) return "found";
  if (status === "ok" && unchecked?.length) return "unchecked";
  return status === "changed" && dryRun ? "planned" : status;
}

export function isFailure({ status, ignored }: HostResult): boolean {
  return (status === "failed" || status === "unreachable") && !ignored;
}

export function markOf(result: HostResult): Mark {
  return VERDICTS[verdictOf(result, false)].mark;
}

function outputBlocks({ output = {}, message = "" }: HostResult): Block[] {
  return (["stdout", "stderr"] as const).flatMap((stream) => {
    const text = output[stream]?.trimEnd();
    return text && !message.includes(text.trim()) ? item(stream, { body: [{ kind: "code", text }] }) : [];
  });
}

function hostBlocks(result: HostResult, options: TaskOptions): Block[] {
  const made = result.changes.flatMap((change) =>
    options.diffs ? changeInFull(change) : changeItem(change),
  );
  const { status, message, advice, findings = [], unchecked = [], displays = [] } = result;
  return [
    ...made,
    ...findings.map((text) => reported(text)),
    ...unchecked.map((text) => item(text)),
    ...(message ? [item(message, { body: advice ? [item(advice)] : [] })] : []),
    ...displays.flatMap((display) => displayBlocks(display)),
    ...(status === "failed" || options.verbose ? outputBlocks(result) : []),
  ];
}

/** The hosts of a task, with those that it ran on in their place, and whether there are any such. */
export function hostsAndDelegates(
  results: Pick<HostResult, "host" | "delegates">[],
  abridge?: string,
): { hosts: string; delegated: boolean } {
  const hosts = hostRange(
    results.map(({ host }) => host),
    abridge,
  );
  if (!results.some(({ delegates }) => delegates)) return { hosts, delegated: false };
  const targets = new Set(results.flatMap(({ host, delegates }) => delegates ?? host));
  return { hosts: `${hosts}, delegated to ${hostRange([...targets], abridge)}`, delegated: true };
}

/** A task's results, by verdict. A task that was skipped everywhere has none to show. */
export function taskItem(
  { name, handler }: Pick<TaskStarted, "name" | "handler">,
  results: HostResult[],
  options: TaskOptions,
): Item | undefined {
  const byVerdict = groupBy(results, (result) => verdictOf(result, options.dryRun));
  if (!options.verbose) byVerdict.delete("skipped");
  const groups = Object.entries(VERDICTS).flatMap(([verdict, { mark, words }]) => {
    const own = byVerdict.get(verdict as Verdict);
    if (!own) return [];
    const byHost = own.map((result) => ({ host: result.host, blocks: hostBlocks(result, options) }));
    const { hosts, delegated } = hostsAndDelegates(own, options.abridge);
    return item(`${words} ${hosts}`, { mark, body: foldBlocks(byHost, { ...options, delegated }) });
  });
  const worst = groups.at(-1);
  if (!worst) return undefined;
  const title = handler ? `${name} (handler)` : name;
  const rest = groups.length > 1 ? { body: groups } : { note: worst.text, body: worst.body };
  return item(title, { mark: worst.mark, ...rest });
}
