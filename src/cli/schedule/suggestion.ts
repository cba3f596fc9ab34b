import type { Run } from "../../engine/run.ts";
import { pathFrom } from "../../playbook/paths.ts";
import { shellHere } from "../../schedule/gather.ts";
import { installedSchedules } from "../../schedule/installed.ts";
import type { Machine } from "../../schedule/machine.ts";
import { lackOfSecrets, neededInputs, neededPasswords } from "./needed-secrets.ts";
import { isPermanent } from "./scheduled-command.ts";

export interface Suggestion {
  /** The arguments of runbook. */
  args: string[];
  /** The secrets that no file is known to hold, so that the arguments are not complete. */
  secrets?: string[];
}

function freeName(): string[] {
  const taken = new Set(installedSchedules().map(({ name }) => name));
  let name = "expire";
  for (let count = 2; taken.has(name); count++) name = `expire-${count}`;
  return name === "expire" ? [] : ["--name", name];
}

function prefersCron({ systemdAnswers, lingers, cronRuns }: Machine): boolean {
  return !systemdAnswers || (!lingers && cronRuns);
}

/** How to add a schedule on this machine that ends the run's fixes. `extraVars` are the command's `-e`. */
export async function suggestSchedule(run: Run, extraVars: string[], machine?: Machine): Promise<Suggestion> {
  const args = [
    ...["schedule", "add", "--expire", "--every", "15m"],
    ...(machine && prefersCron(machine) ? ["--cron"] : []),
    ...freeName(),
  ];
  const secrets = [...neededInputs(run), ...neededPasswords(run)];
  if (secrets.length === 0) return { args };
  const files = extraVars
    .flatMap((flag) => (flag.startsWith("@") ? pathFrom(process.cwd(), flag.slice(1)) : []))
    .filter(isPermanent)
    .map((path) => `@${path}`);
  return (await lackOfSecrets(run, secrets, shellHere, files))
    ? { args: [...args, "-e", "@FILE"], secrets }
    : { args: [...args, ...files.flatMap((file) => ["-e", file])] };
}
