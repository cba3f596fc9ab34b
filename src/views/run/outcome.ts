import { groupBy } from "../../base/group.ts";
import type { CommandStarted, Ending, Summary } from "../../journal/events.ts";
import { type Block, item, section } from "../layout/blocks.ts";
import { hostRange } from "../layout/host-range.ts";
import type { Tone } from "../layout/style.ts";
import { counted } from "../layout/text.ts";

export const ENDINGS: Record<Ending, { words: string; tone: Tone }> = {
  done: { words: "Done", tone: "green" },
  "nothing-to-fix": { words: "Nothing to fix", tone: "green" },
  failed: { words: "Failed", tone: "red" },
  "needs-person": { words: "Needs a person", tone: "red" },
  held: { words: "Stepped aside", tone: "yellow" },
  interrupted: { words: "Stopped", tone: "yellow" },
  "rolled-back": { words: "Rolled back", tone: "cyan" },
};

/** A run in which the operator skipped a task has not done all that its playbook says. */
export function endingWords({ ending, skipped }: { ending: Ending; skipped?: unknown }) {
  return ending === "done" && skipped
    ? ({ words: "Done in part", tone: "yellow" } as const)
    : ENDINGS[ending];
}

type CommandKind = Partial<Pick<CommandStarted, "command" | "dryRun">>;

/** `3 hosts changed, 2 unchanged, 1 failed`. */
export function totals({ hosts }: Pick<Summary, "hosts">, { command, dryRun }: CommandKind): string {
  const undoing = command === "rollback" || command === "expire";
  const [done, planned] = undoing ? ["restored", "to restore"] : ["changed", "to change"];
  const words = {
    changed: dryRun ? planned : done,
    ok: "ok",
    failed: "failed",
    unreachable: "unreachable",
  };
  return (["changed", "ok", "failed", "unreachable"] as const)
    .filter((status) => hosts[status].length > 0)
    .map((status, index) => {
      const count = hosts[status].length;
      return `${index === 0 ? counted(count, "host") : count} ${words[status]}`;
    })
    .join(", ");
}

/** The verdict, with the hosts that need attention and the tasks that they failed in. */
export function verdictBlocks(
  summary: Summary,
  kind: CommandKind,
  note: string,
  failedIn: Map<string, string>,
): Block[] {
  const { dryRun } = kind;
  const { words, tone } = endingWords(summary);
  const planned = summary.ending === "done" || summary.ending === "rolled-back";
  const verdict = dryRun && planned ? "Plan" : words;
  const counts = totals(summary, kind);
  const lost = (["failed", "unreachable"] as const).flatMap((status) =>
    [...groupBy(summary.hosts[status], (host) => failedIn.get(host))].map(([task, hosts]) =>
      item(`${status}: ${hostRange(hosts)}`, { mark: "failed", note: task && `at "${task}"` }),
    ),
  );
  return [
    { kind: "heading", text: counts ? `${verdict}: ${counts}.` : `${verdict}.`, tone, note },
    ...(summary.reason ? [item(summary.reason)] : []),
    ...lost,
    ...(summary.skipped ?? []).map(({ task, hosts }) =>
      item(`skipped at the prompt: "${task}"`, { mark: "warning", note: `on ${hostRange(hosts)}` }),
    ),
    ...(dryRun ? dryRunBlocks(summary) : []),
  ];
}

function dryRunBlocks({ reallyRan }: Summary): Block[] {
  if (!reallyRan) return [item("This was a dry run: nothing was changed.")];
  return [
    item("This was a dry run, but a command with check_mode: false runs in one too."),
    ...reallyRan.map((task) => item(`really ran: "${task}"`, { mark: "warning" })),
  ];
}

export function nextBlocks(commands: Summary["next"]): Block[] {
  return section("Next", commands.length > 0 ? [{ kind: "commands", commands }] : []);
}
