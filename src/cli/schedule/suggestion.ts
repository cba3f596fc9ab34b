import { keyring } from "../../base/vault/keyring.ts";
import type { Run } from "../../engine/run.ts";
import { pathFrom } from "../../playbook/paths.ts";
import type { RunSite } from "../../runs/history/history.ts";
import type { SiteFlags } from "../../runs/site-flags.ts";
import { shellHere } from "../../schedule/gather.ts";
import { installedSchedules } from "../../schedule/installed.ts";
import type { Machine } from "../../schedule/machine.ts";
import { lackOfSecrets, neededInputs, neededPasswords, needsVaultPassword } from "./needed-secrets.ts";
import { isPermanent, namedSources } from "./scheduled-command.ts";

export interface Suggestion {
  /** The arguments of runbook. */
  args: string[];
  /** The secrets that no file is known to hold, so that the arguments are not complete. */
  secrets?: string[];
}

/** The flags of the command that drove the run. */
export interface SuggestionFlags extends Pick<SiteFlags, "inventory" | "transport"> {
  extraVars?: string[];
  local?: boolean;
}

/** How this machine reaches the run's site, from any folder. */
function siteArguments({ own }: RunSite, flags: SuggestionFlags): string[] {
  const { user, privateKey, become } = own.options;
  const { local, transport = "auto" } = flags;
  const sources = namedSources(own.inventory, flags).filter(
    (one) => !one.startsWith("/") || isPermanent(one),
  );
  return [
    ...sources.flatMap((source) => ["-i", source]),
    ...(user ? ["-u", user] : []),
    ...(privateKey ? ["--private-key", privateKey] : []),
    ...(become ? ["-b"] : []),
    ...(local ? ["--local"] : []),
    ...(transport === "auto" ? [] : ["--transport", transport]),
  ];
}

function vaultArguments(): string[] {
  const ids = keyring().filesRead.flatMap(({ label = "", path = "" }) =>
    isPermanent(path) ? `${label}@${path}` : [],
  );
  return ids.length > 0 ? ids.flatMap((id) => ["--vault-id", id]) : ["--vault-password-file", "FILE"];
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

/** How to add a schedule on this machine that ends the run's fixes. */
export async function suggestSchedule(
  run: Run,
  at: RunSite,
  flags: SuggestionFlags,
  machine?: Machine,
): Promise<Suggestion> {
  const args = [
    ...["schedule", "add", "--expire", "--every", "15m"],
    ...(machine && prefersCron(machine) ? ["--cron"] : []),
    ...freeName(),
    ...siteArguments(at, flags),
    ...(needsVaultPassword(run) ? vaultArguments() : []),
  ];
  const secrets = [...neededInputs(run, at), ...neededPasswords(run)];
  if (secrets.length === 0) return { args };
  const files = (flags.extraVars ?? [])
    .flatMap((flag) => (flag.startsWith("@") ? pathFrom(process.cwd(), flag.slice(1)) : []))
    .filter(isPermanent)
    .map((path) => `@${path}`);
  return (await lackOfSecrets(run, secrets, shellHere, files))
    ? { args: [...args, "-e", "@FILE"], secrets }
    : { args: [...args, ...files.flatMap((file) => ["-e", file])] };
}
