import type { Check, Diagnosis, Verdict } from "../../journal/diagnosis.ts";
import { type Block, item, type Mark, reported, section } from "../layout/blocks.ts";
import { foldByHost } from "../layout/fold.ts";
import { hostRange } from "../layout/host-range.ts";
import type { Tone } from "../layout/style.ts";
import { counted } from "../layout/text.ts";
import { nextBlocks } from "../run/outcome.ts";
import { HOSTLESS_MODULES, taskItem } from "../run/task.ts";
import { whereToLook } from "./api-request.ts";
import { foldedCheckBlocks } from "./folded-checks.ts";
import { gapBlocks } from "./gaps.ts";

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

export function checkingBlocks(playbooks: number, inventory: readonly string[], more: boolean): Block[] {
  if (playbooks === 0) return [];
  if (more) return [{ kind: "heading", text: `Checking for ${counted(playbooks, "other incident")}` }];
  const note = `read-only${inventory.length > 0 ? `, inventory ${inventory.join(", ")}` : ""}`;
  return [{ kind: "heading", text: `Checking for ${counted(playbooks, "incident")}`, note }];
}

/** Each sentence once, with the hosts that it is true of. */
function byHost(said: { host: string; text: string }[], verbose = false): Block[] {
  const folding = { nameHosts: true, abridge: verbose ? undefined : "-v shows all" };
  return foldByHost(
    said,
    ({ host }) => host,
    ({ text }) => [reported(text)],
    folding,
  );
}

/** What was looked at, and what the playbook's author has to say about it. */
function lookBlocks({ looks }: Check): Block[] {
  return looks.flatMap(({ name, module, results }) =>
    module === "debug" || module === "not_installed"
      ? byHost(
          results.flatMap(({ host, displays = [] }) => displays.map(({ text = "" }) => ({ host, text }))),
        )
      : HOSTLESS_MODULES.test(module)
        ? []
        : item(name, { note: hostRange(results.map(({ host }) => host)) }),
  );
}

export function checkBlocks(check: Check, verbose: boolean): Block[] {
  const { playbook, title, outcome, verdict, findings, gaps, looks, outsideLimit } = check;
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
  const note = outsideLimit && `--limit left out ${hostRange(outsideLimit)}`;
  return [item(`${playbook}: ${words}`, { mark, body, note })];
}

/** Why tasks of the checks failed, each cause once. One may be a fault that no playbook cures. */
function causeBlocks(checks: Check[]): Block[] {
  const causes = checks
    .flatMap(({ gaps }) => gaps)
    .flatMap(({ host, task, message }) => (host && task ? { host, text: message } : []));
  const distinct = new Map(causes.map((cause) => [`${cause.host} ${cause.text}`, cause]));
  return byHost([...distinct.values()]);
}

function conclusion(
  { verdicts, api, outsideLimit, exitCode }: Diagnosis,
  hasCauses: boolean,
): [string, Tone] {
  if (verdicts.confirmed.length > 0) return [`Found: ${verdicts.confirmed.join(", ")}.`, "red"];
  if (api?.verdict === "fails")
    return ["A request to the Kubernetes API fails, and no playbook is confirmed.", "red"];
  if (hasCauses) return ["No playbook is confirmed, but not every check passed.", "yellow"];
  if (exitCode !== 0) return ["Nothing was found, but not everything could be checked.", "yellow"];
  return outsideLimit.length > 0
    ? ["Nothing was found within --limit.", "yellow"]
    : ["Nothing was found.", "green"];
}

function fixFirstBlocks({ verdicts, causes }: Diagnosis): Block[] {
  return verdicts.confirmed.flatMap((name, at) => {
    const effects = causes.filter(({ cause }) => cause === name).map(({ effect }) => effect);
    if (effects.length === 0) return [];
    return item(`${at === 0 ? `Fix ${name} first: it` : name} can cause ${effects.join(", ")}.`);
  });
}

/** `folded` are the checks that have not been shown yet. The likeliest command comes last, where it is easiest to copy. */
export function diagnosisBlocks(diagnosis: Diagnosis, checks: Check[], folded: Check[]): Block[] {
  const { verdicts, untried, api, gaps, outsideLimit, next } = diagnosis;
  const lacking = checks.filter(({ notInstalled }) => notInstalled).length;
  const counts = {
    confirmed: verdicts.confirmed.length,
    [VERDICTS.unchecked.words]: verdicts.unchecked.length,
    "ruled out": verdicts["ruled-out"].length - lacking,
    "not on this site": lacking,
    "not tried": untried.length,
  };
  const note = Object.entries(counts)
    .flatMap(([words, count]) => (count > 0 ? `${count} ${words}` : []))
    .join(", ");
  const shownEarlier = checks.filter((check) => !folded.includes(check));
  const causes = verdicts.confirmed.length === 0 ? causeBlocks(shownEarlier) : [];
  const [text, tone] = conclusion(diagnosis, causeBlocks(checks).length > 0);
  return [
    ...foldedCheckBlocks(folded),
    { kind: "heading", text, tone, note },
    ...fixFirstBlocks(diagnosis),
    ...(api && verdicts.confirmed.length === 0 ? whereToLook(api) : []),
    ...gapBlocks(gaps),
    ...causes,
    ...(outsideLimit.length > 0 ? [item(`--limit left out ${hostRange(outsideLimit)}.`)] : []),
    ...nextBlocks(next.toReversed()),
  ];
}
