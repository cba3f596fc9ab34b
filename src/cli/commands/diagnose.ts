import type { Command } from "commander";
import { systemClock } from "../../base/clock.ts";
import { sortedBy } from "../../base/order.ts";
import type { Check } from "../../journal/diagnosis.ts";
import { DiskStore } from "../../journal/history/disk-store.ts";
import { loadChecks } from "../../playbook/diagnose/candidates.ts";
import { rankBySymptoms } from "../../playbook/diagnose/symptoms.ts";
import { parseExtraVars } from "../../playbook/inputs.ts";
import { type DiagnosisListener, diagnose } from "../../runs/diagnose/diagnose.ts";
import type { SurveyOptions } from "../../runs/diagnose/survey.ts";
import { apiBlocks } from "../../views/diagnosis/api-request.ts";
import {
  checkBlocks,
  checkingBlocks,
  diagnosisBlocks,
  rankingBlocks,
} from "../../views/diagnosis/diagnosis.ts";
import type { Block } from "../../views/layout/blocks.ts";
import { print, toJsonText } from "../../views/layout/output.ts";
import { openScreen } from "../../views/terminal/screen.ts";
import { access } from "../access.ts";
import { nextCommands } from "../diagnose/next.ts";
import { readPaste } from "../diagnose/paste.ts";
import {
  type ConnectionFlags,
  connectionFlags,
  examples,
  inventoryFlags,
  loginFlags,
  reasonFlag,
  seconds,
  type VariableFlags,
  variableFlags,
} from "../flags.ts";
import { SIGNALS } from "../interruptions.ts";

type Flags = SurveyOptions & ConnectionFlags & VariableFlags & { json?: boolean; verbose?: boolean };

const CONNECT_SECONDS = 5;

async function diagnoseSite(words: string[], flags: Flags, command: Command): Promise<void> {
  const { json = false, verbose = false, forks } = flags;
  const say = (event: object, blocks: Block[]) =>
    json ? process.stdout.write(toJsonText(event)) : print(blocks, process.stdout);

  const loaded = loadChecks(parseExtraVars(flags.extraVars ?? []));
  const text = await readPaste(words);
  const matches = rankBySymptoms(
    loaded.candidates.map(({ playbook }) => playbook),
    text,
  );
  if (text) say({ type: "ranking", matches }, rankingBlocks(matches));
  const first = matches.map(({ playbook }) => playbook);
  const folded: Check[] = [];
  const listener: DiagnosisListener = {
    api: (api) => say({ type: "api-request", ...api }, apiBlocks(api)),
    round: (checks, { sources }, more) =>
      json || print(checkingBlocks(checks, sources, more), process.stdout),
    check(check) {
      if (check.verdict === "confirmed" || first.includes(check.playbook) || verbose || json)
        say({ type: "check", ...check }, checkBlocks(check, verbose));
      else folded.push(check);
    },
  };

  const screen = await openScreen({ json, verbosity: 0, diff: false });
  const interruption = new AbortController();
  const interrupt = () => interruption.abort();
  try {
    const runner = {
      ...(await access(flags, screen.credentials)),
      forks,
      clock: systemClock,
      store: new DiskStore(),
    };
    for (const signal of SIGNALS) process.once(signal, interrupt);
    const options = { ...flags, first, signal: interruption.signal };
    const { diagnosis, checks } = await diagnose(runner, loaded, options, listener);
    const next = nextCommands(command, diagnosis, checks, [...loaded.candidates, loaded.request]);
    const inOrder = sortedBy(folded, ({ playbook }) => playbook);
    say({ type: "summary", ...diagnosis, next }, diagnosisBlocks({ ...diagnosis, next }, checks, inOrder));
    process.exitCode = diagnosis.exitCode;
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    await screen.close();
  }
}

export function define(command: Command): void {
  command.argument(
    "[text...]",
    "an error message, or - to read it; the incidents that are like it are looked for first",
  );
  for (const add of [inventoryFlags, variableFlags, reasonFlag]) add(command);
  command
    .option("--json", "print the ranking, the API request, the checks and a summary as JSON Lines")
    .option("-v, --verbose", "show every task of the checks, with its output")
    .option("--deadline <duration>", "give up a check that takes longer than this", seconds, 60);
  loginFlags(connectionFlags(command)).action(diagnoseSite);
  command.options.find(({ long }) => long === "--timeout")?.default(CONNECT_SECONDS);
  command.setOptionValueWithSource("timeout", CONNECT_SECONDS, "default");
  examples(
    command,
    'runbook diagnose "Unable to connect to the server: net/http: TLS handshake timeout"',
    "journalctl -u kubelet -n 200 | runbook diagnose -",
    "runbook diagnose",
  );
}
