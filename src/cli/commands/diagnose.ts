import type { Command } from "commander";
import { Exit, Refusal } from "../../base/problem.ts";
import { NoInventory } from "../../inventory/load.ts";
import type { Check, Diagnosis } from "../../journal/diagnosis.ts";
import { isHealthCheck, loadCandidates, type Unloadable } from "../../playbook/candidates.ts";
import { parseExtraVars } from "../../playbook/inputs.ts";
import { rankBySymptoms } from "../../playbook/symptoms.ts";
import type { Block } from "../../views/blocks.ts";
import { checkBlocks, checkingBlocks, diagnosisBlocks, rankingBlocks } from "../../views/diagnosis.ts";
import { print, toJsonText } from "../../views/output.ts";
import { openScreen } from "../../views/screen.ts";
import { access } from "../access.ts";
import { nextCommands } from "../diagnose/next.ts";
import { readPaste } from "../diagnose/paste.ts";
import { Survey, type SurveyFlags } from "../diagnose/survey.ts";
import {
  connectionFlags,
  examples,
  inventoryFlags,
  loginFlags,
  seconds,
  type VariableFlags,
  variableFlags,
} from "../flags.ts";

interface Flags extends SurveyFlags, VariableFlags {
  json?: boolean;
  verbose?: boolean;
}

const CONNECT_SECONDS = 5;

function unloaded({ name, reason }: Unloadable): Check {
  const gaps = [{ message: `It does not load: ${reason}` }];
  return { playbook: name, verdict: "unchecked", findings: [], gaps, looks: [] };
}

function nothingFits({ sources, misfits }: Survey): Refusal {
  if (sources.length === 0) return new NoInventory();
  const hint = misfits.map(({ playbook, gaps }) => `${playbook}: ${gaps[0]?.message}`).join("\n");
  return new Refusal({ message: "there are no hosts to check these playbooks on", hint });
}

function verdictsOf(checks: Check[]): Diagnosis["verdicts"] {
  const verdicts: Diagnosis["verdicts"] = {
    confirmed: [],
    unchecked: [],
    "ruled-out": [],
    "not-applicable": [],
  };
  for (const { verdict, playbook } of checks) verdicts[verdict].push(playbook);
  return verdicts;
}

async function diagnose(words: string[], flags: Flags, command: Command): Promise<void> {
  const { json = false, verbose = false } = flags;
  const say = (event: object, blocks: Block[]) =>
    json ? process.stdout.write(toJsonText(event)) : print(blocks, process.stdout);
  const tell = (check: Check) => say({ type: "check", ...check }, checkBlocks(check, verbose));

  const { candidates, unloadable } = loadCandidates(parseExtraVars(flags.extraVars ?? []));
  const text = await readPaste(words);
  const matches = rankBySymptoms(
    candidates.map(({ playbook }) => playbook),
    text,
  );
  if (text) say({ type: "ranking", matches }, rankingBlocks(matches));
  const alike = matches.flatMap((match) =>
    candidates.filter(({ playbook }) => playbook.name === match.playbook),
  );
  const everything = candidates.filter(isHealthCheck);
  const chosen = alike.length > 0 ? alike : everything;

  const screen = await openScreen({ json, verbosity: 0, diff: false });
  try {
    const survey = await Survey.of(chosen, flags, await access(flags, screen.credentials));
    const { misfits, sources } = survey;
    if (misfits.length === chosen.length && unloadable.length === 0) throw nothingFits(survey);
    if (!json) print(checkingBlocks(chosen.length - misfits.length, sources), process.stdout);
    const broken = unloadable.map(unloaded);
    for (const check of [...(alike.length > 0 || verbose || json ? misfits : []), ...broken]) tell(check);

    const verdicts = verdictsOf([...(await survey.run(tell)), ...broken, ...misfits]);
    const open = verdicts.confirmed.length + verdicts.unchecked.length > 0;
    const untried = everything.some((candidate) => !chosen.includes(candidate));
    const diagnosis: Diagnosis = {
      exitCode: survey.interrupted ? Exit.interrupted : open ? Exit.failed : Exit.done,
      verdicts,
      next: nextCommands(command, verdicts, candidates, untried),
    };
    say({ type: "summary", ...diagnosis }, diagnosisBlocks(diagnosis));
    process.exitCode = diagnosis.exitCode;
  } finally {
    await screen.close();
  }
}

export function define(command: Command): void {
  command.argument("[text...]", "an error message, or - to read it; with none, every incident is looked for");
  for (const add of [inventoryFlags, variableFlags]) add(command);
  command
    .option("--json", "print the ranking, the checks and a summary as JSON Lines")
    .option("-v, --verbose", "show every task of the checks, with its output")
    .option("--deadline <duration>", "give up a check that takes longer than this", seconds, 60);
  loginFlags(connectionFlags(command)).action(diagnose);
  command.options.find(({ long }) => long === "--timeout")?.default(CONNECT_SECONDS);
  command.setOptionValueWithSource("timeout", CONNECT_SECONDS, "default");
  examples(
    command,
    'runbook diagnose "Unable to connect to the server: net/http: TLS handshake timeout"',
    "journalctl -u kubelet -n 200 | runbook diagnose -",
    "runbook diagnose",
  );
}
