import type { Command } from "commander";
import { quote } from "../../base/shell.ts";
import { toJson } from "../../base/value.ts";
import { secretNames } from "../../engine/copies.ts";
import { PASSWORD_VARIABLES } from "../../inventory/snapshot.ts";
import type { Diagnosis } from "../../journal/diagnosis.ts";
import type { Candidate } from "../../playbook/candidates.ts";
import { parseExtraVars } from "../../playbook/inputs.ts";
import type { VariableFlags } from "../flags.ts";

/** These are about the diagnosis, and not about how the site is reached. */
const OWN_FLAGS = new Set(["extraVars", "json", "verbose", "deadline"]);

function siteFlags(command: Command): string[] {
  return command.options.flatMap((option) => {
    const name = option.attributeName();
    if (OWN_FLAGS.has(name) || command.getOptionValueSource(name) !== "cli") return [];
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
    const open = taken.filter(([name]) => !secret.has(String(name)));
    if ((flag.startsWith("@") ? taken : open).length === pairs.length) return ["-e", flag];
    return open.flatMap(([name, value]) => {
      const plain = typeof value === "string" && /^[\w./:,-]+$/.test(value);
      return ["-e", plain ? `${name}=${value}` : JSON.stringify({ [String(name)]: toJson(value) })];
    });
  });
}

/** What to run next, with the flags that were given. `untried` playbooks were not like the text. */
export function nextCommands(
  command: Command,
  { confirmed, unchecked }: Diagnosis["verdicts"],
  candidates: Candidate[],
  untried: boolean,
): Diagnosis["next"] {
  const line = (words: string[], takers: Candidate[], ...last: string[]) =>
    ["runbook", ...words, ...siteFlags(command), ...variableFlags(command, takers), ...last]
      .map((word) => (/^[\w.-]+=[\w./:,-]*$/.test(word) ? word : quote(word)))
      .join(" ");
  const named = (name: string) => candidates.filter(({ playbook }) => playbook.name === name);
  const apply = (name: string, ...last: string[]) => line(["apply", name], named(name), ...last);

  const [first, ...others] = confirmed;
  if (first !== undefined) {
    return [
      { command: apply(first), purpose: "to fix it" },
      { command: apply(first, "--dry-run"), purpose: "to see the plan" },
      ...others.map((name) => ({ command: apply(name), purpose: "to fix this too" })),
    ];
  }
  const again = unchecked
    .slice(0, 1)
    .map((name) =>
      named(name).length > 0
        ? { command: apply(name, "--dry-run"), purpose: "to see its check in full" }
        : { command: `runbook lint ${quote(name)}`, purpose: "to see why it does not load" },
    );
  const wider = { command: line(["diagnose"], candidates), purpose: "to check for every incident" };
  return untried ? [...again, wider] : again;
}
