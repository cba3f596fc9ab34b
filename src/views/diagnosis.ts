import { groupBy } from "../base/group.ts";
import type { Check, Diagnosis, Gap, Verdict } from "../journal/diagnosis.ts";
import { type Block, item, type Mark, section } from "./blocks.ts";
import { foldByHost } from "./fold.ts";
import { hostRange } from "./host-range.ts";
import { nextBlocks } from "./outcome.ts";
import { BOOKKEEPING, taskItem } from "./task.ts";
import { counted } from "./text.ts";

interface Ranked {
  playbook: string;
  symptom: string;
  score: number;
}

const VERDICTS: Record<Verdict, { mark: Mark; words: string }> = {
  confirmed: { mark: "failed", words: "confirmed" },
  unchecked: { mark: "unknown", words: "could not be checked" },
  "ruled-out": { mark: "ok", words: "ruled out" },
  "not-applicable": { mark: "skipped", words: "not for this inventory" },
};

const OUTCOMES = { cures: "The playbook cures it.", contains: "The playbook only contains it." };
const DETAIL = { verbose: false, diffs: false, dryRun: false };

export function rankingBlocks(matches: Ranked[]): Block[] {
  if (matches.length === 0) return [item("No playbook has a symptom like that, so all are tried.")];
  const ranks = matches.map(({ playbook, symptom, score }, index) =>
    item(`${index + 1}. ${playbook}`, {
      note: `${Math.round(score * 100)}% like`,
      body: [{ kind: "code", text: symptom }],
    }),
  );
  return section("Playbooks with such a symptom", ranks);
}

export function checkingBlocks(playbooks: number, inventory: readonly string[]): Block[] {
  const note = `read-only${inventory.length > 0 ? `, inventory ${inventory.join(", ")}` : ""}`;
  return [{ kind: "heading", text: `Checking for ${counted(playbooks, "incident")}`, note }];
}

/** Each sentence once, with the hosts that it is true of. */
function byHost(said: { host: string; text: string }[], verbose = false): Block[] {
  const folding = { nameHosts: true, abridge: verbose ? undefined : "-v shows all" };
  return foldByHost(
    said,
    ({ host }) => host,
    ({ text }) => [item(text)],
    folding,
  );
}

function gapBlocks(gaps: Gap[]): Block[] {
  const alike = groupBy(gaps, ({ task, message }) => `${task} ${message}`);
  return [...alike.values()].map((same) => {
    const [{ host, task, message, advice }] = same;
    const text = task ? `"${task}" failed: ${message}` : host ? `unreachable: ${message}` : message;
    const hosts = host && hostRange(same.flatMap((gap) => gap.host ?? []));
    return item(text, { hosts, body: advice ? [item(advice)] : [] });
  });
}

/** What was looked at, and what the playbook's author has to say about it. */
function lookBlocks({ looks }: Check): Block[] {
  return looks.flatMap(({ name, module, results }) =>
    module === "debug"
      ? byHost(
          results.flatMap(({ host, displays = [] }) => displays.map(({ text = "" }) => ({ host, text }))),
        )
      : BOOKKEEPING.test(module)
        ? []
        : item(name, { note: hostRange(results.map(({ host }) => host)) }),
  );
}

export function checkBlocks(check: Check, verbose: boolean): Block[] {
  const { playbook, title, outcome, verdict, findings, gaps, looks } = check;
  const { mark, words } = VERDICTS[verdict];
  const about = [title && `${title.replace(/\.$/, "")}.`, outcome && OUTCOMES[outcome]].filter(Boolean);
  const tasks = looks.flatMap(({ name, results }) => {
    const told = results.map((result) => ({ ...result, changes: [] }));
    return taskItem({ name, handler: false }, told, { ...DETAIL, verbose }) ?? [];
  });
  const body = [
    ...(verdict === "confirmed" && about.length > 0 ? [item(about.join(" "))] : []),
    ...byHost(findings, verbose),
    ...gapBlocks(gaps),
    ...(verbose ? tasks : verdict === "ruled-out" ? lookBlocks(check) : []),
  ];
  return [item(`${playbook}: ${words}`, { mark, body })];
}

/** The likeliest command comes last, where it is easiest to copy. */
export function diagnosisBlocks({ verdicts, next }: Diagnosis): Block[] {
  const { confirmed, unchecked } = verdicts;
  const counts = (["confirmed", "unchecked", "ruled-out"] as const)
    .filter((verdict) => verdicts[verdict].length > 0)
    .map((verdict) => `${verdicts[verdict].length} ${VERDICTS[verdict].words}`);
  const [text, tone] =
    confirmed.length > 0
      ? ([`Found: ${confirmed.join(", ")}.`, "red"] as const)
      : unchecked.length > 0 || counts.length === 0
        ? (["Nothing was found, but not everything could be checked.", "yellow"] as const)
        : (["Nothing was found.", "green"] as const);
  return [{ kind: "heading", text, tone, note: counts.join(", ") }, ...nextBlocks(next.toReversed())];
}
