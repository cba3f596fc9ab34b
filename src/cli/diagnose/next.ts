import type { Command } from "commander";
import { quote } from "../../base/shell.ts";
import { Encrypted } from "../../base/values/encrypted.ts";
import { toJson } from "../../base/values/value.ts";
import { PASSWORD_VARIABLES } from "../../inventory/snapshot.ts";
import type { Check, Diagnosis } from "../../journal/diagnosis.ts";
import type { Candidate } from "../../playbook/diagnose/candidates.ts";
import { parseExtraVars } from "../../playbook/inputs.ts";
import type { SurveyOptions } from "../../runs/diagnose/survey.ts";
import { secretNames, withoutInputs } from "../../runs/secrets/inputs.ts";
import type { VariableFlags } from "../flags.ts";
import { playbookArgument } from "../schedule/scheduled-command.ts";

/** These are about the diagnosis, and not about how the site is reached. */
const OWN_FLAGS = ["extraVars", "reason", "json", "verbose", "deadline"];

function typedFlags(command: Command, without: string[]): string[] {
  return command.options.flatMap((option) => {
    const name = option.attributeName();
    if (without.includes(name) || command.getOptionValueSource(name) !== "cli") return [];
    const flag = option.short ?? option.flags.replace(/ .*/, "");
    return [command.getOptionValue(name)]
      .flat()
      .flatMap((value) => (value === true ? flag : [flag, `${value}`]));
  });
}

/** The `-e` flags, cut down to what these playbooks take. A secret is left out, unless it is in a file. */
function variableFlags(command: Command, takers: Candidate[]): string[] {
  const secret = new Set([...PASSWORD_VARIABLES, ...takers.flatMap(({ playbook }) => secretNames(playbook))]);
  return (command.opts<VariableFlags>().extraVars ?? []).flatMap((flag) => {
    const pairs = [...parseExtraVars([flag])];
    const taken = pairs.filter(([name]) => takers.some(({ given }) => given.has(name)));
    const open = taken.filter(([name, value]) => !secret.has(String(name)) && !(value instanceof Encrypted));
    if ((flag.startsWith("@") ? taken : open).length === pairs.length) return ["-e", flag];
    return open.flatMap(([name, value]) => {
      const plain = typeof value === "string" && /^[\w./:,-]+$/.test(value);
      return ["-e", plain ? `${name}=${value}` : JSON.stringify({ [String(name)]: toJson(value) })];
    });
  });
}

function reasonFlag(command: Command, candidates: Candidate[]): string[] {
  const { reason, extraVars = [] } = command.opts<VariableFlags & { reason?: string }>();
  const secret = [...PASSWORD_VARIABLES, ...candidates.flatMap(({ playbook }) => secretNames(playbook))];
  return reason ? ["--reason", withoutInputs(reason, parseExtraVars(extraVars), secret)] : [];
}

function lineOf(
  command: Command,
  words: string[],
  takers: Candidate[],
  all: Candidate[],
  without: string[],
  last: string[] = [],
): string {
  return [
    "runbook",
    ...words,
    ...typedFlags(command, without),
    ...variableFlags(command, takers),
    ...reasonFlag(command, all),
    ...last,
  ]
    .map((word) => (/^[\w.-]+=[\w./:,-]*$/.test(word) ? word : quote(word)))
    .join(" ");
}

/** The command that applies a playbook, with its share of `-e` and those of the typed flags that are `kept`. */
export function applyLine(command: Command, candidate: Candidate, all: Candidate[], kept: string[]): string {
  const without = command.options
    .map((option) => option.attributeName())
    .filter((name) => !kept.includes(name));
  return lineOf(command, ["apply", playbookArgument(candidate.playbook)], [candidate], all, without);
}

/** What to run next, with the flags that were given. A check that failed is offered again only with its cause mended. */
export function nextCommands(
  command: Command,
  { verdicts: { confirmed, unchecked }, causes, api, outsideLimit }: Omit<Diagnosis, "next">,
  checks: Check[],
  candidates: Candidate[],
): Diagnosis["next"] {
  const line = (words: string[], takers: Candidate[], last: string[], without = OWN_FLAGS) =>
    lineOf(command, words, takers, candidates, without, last);
  const named = (name: string) => candidates.filter(({ playbook }) => playbook.name === name);
  const gaps = [...(api?.gaps ?? []), ...checks.flatMap((check) => check.gaps)];
  const { become, deadline } = command.opts<SurveyOptions>();
  const asRoot = !become && gaps.some(({ message }) => message.includes("needs -b"));
  const apply = (name: string, ...last: string[]) =>
    line(["apply", name], named(name), [...(asRoot ? ["-b"] : []), ...last]);
  const explain = (name: string, purpose: string) => ({ command: `runbook explain ${quote(name)}`, purpose });

  const [first, ...others] = confirmed.filter((name) => named(name)[0]?.playbook.plays.length);
  if (first !== undefined) {
    return [
      { command: apply(first), purpose: "to fix it" },
      { command: apply(first, "--dry-run"), purpose: "to see the plan" },
      ...others.map((name) => {
        const cause = causes.find(({ effect }) => effect === name)?.cause;
        return { command: apply(name), purpose: cause ? `if it outlasts ${cause}` : "to fix this too" };
      }),
    ];
  }
  if (confirmed.length > 0) return confirmed.map((name) => explain(name, "to read about it; it has no fix"));

  const longer = gaps.some(({ kind }) => kind === "deadline");
  const wider = outsideLimit.length > 0 || gaps.some(({ kind }) => kind === "limit");
  const changes = [asRoot && "as root", longer && "with more time", wider && "on every host"].filter(Boolean);
  const added = [...(asRoot ? ["-b"] : []), ...(longer ? ["--deadline", `${Math.ceil(deadline * 3)}`] : [])];
  const without = ["extraVars", "reason", ...(longer ? ["deadline"] : []), ...(wider ? ["limit"] : [])];
  const again = {
    command: line(["diagnose"], candidates, added, without),
    purpose: `to check ${changes.join(", ")}`,
  };

  const failed = checks.find((check) => check.verdict === "unchecked" && check.gaps.some(({ task }) => task));
  const unloadable = unchecked.find((name) => !checks.some(({ playbook }) => playbook === name));
  return [
    ...(changes.length > 0 ? [again] : []),
    ...(failed ? [explain(failed.playbook, "to see what its check needs, and its inputs")] : []),
    ...(unloadable
      ? [{ command: `runbook lint ${quote(unloadable)}`, purpose: "to see why it does not load" }]
      : []),
  ];
}
