import type { ExitCode } from "../../base/errors/problem.ts";
import { groupBy } from "../../base/group.ts";
import { startOf } from "../../base/text/cut.ts";
import { foldHosts } from "../../inventory/fold.ts";
import type { Summary } from "../../journal/events.ts";
import { type Block, type Item, item, section } from "../layout/blocks.ts";
import { counted } from "../layout/text.ts";
import { nextBlocks } from "../run/outcome.ts";

const MOST_NAMES = 20;

export interface Firing {
  name: string;
  count: number;
  playbooks: string[];
}

/** How it went for each playbook whose alert is firing. */
export interface Responded {
  playbook: string;
  /** Its run's ending, or its check's verdict, or `refused`. */
  result: string;
  run?: string;
  /** The verdict of the check that followed its fix. */
  after?: string;
  /** The hosts that `--limit` kept from its check. */
  outsideLimit?: string[];
  waitsFor?: string;
  exitCode: ExitCode;
}

export function alertBlocks(firing: Firing[], suppressed: number): Block[] {
  const total = firing.reduce((sum, { count }) => sum + count, 0);
  const named = ({ name, count }: Firing) =>
    `${startOf(name, 100) || "(no name)"}${count > 1 ? ` (${count})` : ""}`;
  const others = firing.filter(({ playbooks }) => playbooks.length === 0);
  const more = others.length > MOST_NAMES ? ` and ${others.length - MOST_NAMES} more` : "";
  return [
    {
      kind: "heading",
      text: total === 0 ? "No alert is firing." : `${counted(total, "alert is", "alerts are")} firing.`,
      note: suppressed > 0 ? `${suppressed} ${total > 0 ? "more " : ""}silenced or inhibited` : undefined,
    },
    ...firing.flatMap((one) =>
      one.playbooks.length > 0 ? item(`${named(one)}: ${one.playbooks.join(", ")}`) : [],
    ),
    ...(others.length > 0
      ? [item(`No playbook is for ${others.slice(0, MOST_NAMES).map(named).join(", ")}${more}.`)]
      : []),
  ];
}

const WORDS: Record<string, string> = {
  done: "Fixed",
  "nothing-to-fix": "Gone before its fix began",
  held: "Left to the run that holds the hosts",
  confirmed: "Confirmed, and not in --allow",
  unchecked: "Could not be checked",
  "ruled-out": "Ruled out",
  "not-applicable": "Not for this inventory",
};

const WORDS_AFTER: Record<string, string> = {
  confirmed: "Applied, and still confirmed",
  unchecked: "Applied, and could not be checked again",
};

/** In a `respond` that was stopped, a playbook may have been allowed and not applied, or applied and not checked. */
const WORDS_IF_STOPPED: Record<string, string> = {
  confirmed: "Confirmed, and not fixed",
  done: "Applied, and not checked again",
};

interface Circumstances {
  dryRun?: boolean;
  stopped?: boolean;
}

function wordsOf({ result, after, outsideLimit, waitsFor }: Responded, { dryRun, stopped }: Circumstances) {
  if (waitsFor) return `Confirmed, and waits for ${waitsFor}, which can cause it`;
  if (dryRun && result === "done") return "Would be applied";
  if (result === "failed" && after === "ruled-out") return "Applied, but not everything could be checked";
  const cutShort = stopped && !after ? WORDS_IF_STOPPED[result] : undefined;
  const words = cutShort ?? WORDS_AFTER[after ?? ""] ?? WORDS[result] ?? "Not fixed";
  return outsideLimit ? `${words} (--limit left out ${foldHosts(outsideLimit)})` : words;
}

/** One line for the playbooks that fared alike. */
export function respondedLines(all: Responded[], circumstances: Circumstances): Item[] {
  return [...groupBy(all, (one) => wordsOf(one, circumstances))].map(([words, same]) =>
    item(`${words}: ${same.map(({ playbook }) => playbook).join(", ")}.`, {
      mark: same.some(({ exitCode }) => exitCode !== 0) ? "warning" : "ok",
    }),
  );
}

export function respondedBlocks(
  all: Responded[],
  next: Summary["next"],
  circumstances: Circumstances,
): Block[] {
  return [
    ...section("For the alerts", respondedLines(all, circumstances)),
    ...(circumstances.stopped ? [{ kind: "heading", text: "Stopped.", tone: "yellow" } as const] : []),
    ...nextBlocks(next),
  ];
}
