import { statSync } from "node:fs";
import { resolve } from "node:path";
import { Refusal } from "../../base/errors/problem.ts";
import { credentialNames } from "../../base/values/credentials.ts";
import type { VaultFlags } from "../../base/vault/identities.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import { PASSWORD_VARIABLES } from "../../inventory/snapshot.ts";
import { parseExtraVars } from "../../playbook/inputs.ts";
import type { Playbook } from "../../playbook/model.ts";
import { isBuiltIn, pathFrom } from "../../playbook/paths.ts";
import type { PlaybookFlags, Prepared } from "../../runs/prepare.ts";
import { withoutInputs } from "../../runs/secrets/inputs.ts";
import { oneLine } from "../../views/layout/text.ts";
import { type AlertFlags, alertmanagerOf, type respondersOf } from "../alert-flags.ts";
import type { ConnectionFlags } from "../flags.ts";
import type { FixFlags, UnattendedFlags } from "../unattended.ts";
import { vaultIds } from "./ansible-settings.ts";

export interface JobFlags
  extends Omit<PlaybookFlags, "transport">,
    ConnectionFlags,
    FixFlags,
    VaultFlags,
    AlertFlags,
    UnattendedFlags {
  notify?: string;
  deadline: number;
  reason?: string;
  local?: boolean;
}

type Responders = ReturnType<typeof respondersOf>;

/** With neither a playbook nor responders, it is `expire`. */
interface Job {
  prepared?: Prepared;
  responders?: Responders;
  inventory: Inventory;
  /** Where a `--notify` URL that was typed will be kept. */
  webhookFile?: string;
}

const each = (flag: string, values?: string | readonly string[]) =>
  [values ?? []].flat().flatMap((value) => [flag, value]);

/** A duration as a flag's value: exact, and in one unit. */
function duration(seconds: number): string {
  if (seconds % 3600 === 0) return `${seconds / 3600}h`;
  return seconds % 60 === 0 ? `${seconds / 60}m` : `${seconds}s`;
}

/** False for a pipe or the like, which will be gone when the schedule runs. */
export function isPermanent(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  const isOurStream = /^\/(dev\/(fd\/|stdin)|proc\/)/.test(path);
  return stats !== undefined && (stats.isFile() || stats.isDirectory()) && !isOurStream;
}

/** The absolute path of a file or folder that a schedule can read. */
function permanentPath(given: string): string {
  const path = pathFrom(process.cwd(), given);
  if (isPermanent(path)) return path;
  throw new Refusal({ message: `${given} is not a file that a schedule can read later` });
}

function refuseSecrets({ extraVars = [], askPass, askBecomePass }: JobFlags, playbooks?: Playbook[]): void {
  const hint = "put it in a file that only you can read, and give that with -e @FILE";
  if (askPass || askBecomePass)
    throw new Refusal({ message: "a schedule has nobody to ask for a password", hint });
  const given = extraVars.flatMap((flag) => (flag.startsWith("@") ? [] : [parseExtraVars([flag])]));
  const credentials = credentialNames(given);
  for (const [key, value] of given.flatMap((variables) => [...variables])) {
    const name = String(key);
    const declared = playbooks?.flatMap(({ inputs }) => inputs?.get(name) ?? []) ?? [];
    // The name of a declared input is not held against it. The only variables that `expire` takes are secrets.
    const isSecret =
      declared.length > 0
        ? declared.some(({ secret }) => secret) || credentialNames([new Map([["", value]])]).size > 0
        : !playbooks || PASSWORD_VARIABLES.has(name) || credentials.has(name);
    if (!isSecret) continue;
    throw new Refusal({
      message: `"${name}" is a secret, and every user can read a schedule's command line`,
      hint,
    });
  }
}

export function playbookArgument({ file, name }: Playbook): string {
  return isBuiltIn(file) ? name : file;
}

/** Leaves out /etc/hosts where it was the default source, so that each run finds it in the same way. */
export function namedSources({ sources }: Inventory, flags: Pick<JobFlags, "inventory">): string[] {
  return sources.filter((source) => flags.inventory || source !== "/etc/hosts");
}

function inventoryArguments(inventory: Inventory, flags: JobFlags): string[] {
  const sources = namedSources(inventory, flags);
  return each(
    "--inventory",
    sources.map((source) => (source.startsWith("/") ? permanentPath(source) : source)),
  );
}

function loginArguments({ user, privateKey, become, local }: JobFlags): string[] {
  return [
    ...each("--user", user),
    ...each("--private-key", privateKey && permanentPath(privateKey)),
    ...(become ? ["--become"] : []),
    ...(local ? ["--local"] : []),
  ];
}

/** For the commands that fix something. */
function fixArguments(inventory: Inventory, flags: JobFlags): string[] {
  const { limit, maxRepeats } = flags;
  return [
    ...inventoryArguments(inventory, flags),
    ...each(
      "--limit",
      limit?.replace(/(?<=(^|,)@)[^,]+/g, (file) => permanentPath(file)),
    ),
    ...each("--tags", flags.tags),
    ...each("--skip-tags", flags.skipTags),
    ...each("--on-failure", flags.onFailure),
    ...loginArguments(flags),
    ...each("--max-repeats", maxRepeats && `${maxRepeats.times}/${duration(maxRepeats.seconds)}`),
  ];
}

const withPermanentFile = (value: string) =>
  value.startsWith("@") ? `@${permanentPath(value.slice(1))}` : value;

function alertArguments({ allowed }: Responders, flags: JobFlags): string[] {
  const {
    alertmanager = "",
    alertmanagerTokenFile: tokenFile,
    alertmanagerCa: ca,
    alertmanagerTimeout: seconds,
  } = flags;
  if (alertmanagerOf(flags).url.password && !alertmanager.startsWith("@"))
    throw new Refusal({
      message: "Alertmanager's URL holds a password, and every user can read a schedule's command line",
      hint: "put the URL in a file that only you can read, and give that with --alertmanager @FILE",
    });
  return [
    ...each("--alertmanager", withPermanentFile(alertmanager)),
    ...each("--alertmanager-token-file", tokenFile && permanentPath(tokenFile)),
    ...each("--alertmanager-ca", ca && permanentPath(ca)),
    ...each("--alertmanager-timeout", seconds === undefined ? undefined : duration(seconds)),
    ...each(
      "--allow",
      [...allowed].map(({ playbook }) => playbookArgument(playbook)),
    ),
  ];
}

function commandOf({ prepared, responders, inventory }: Job, flags: JobFlags): string[] {
  if (prepared) return ["apply", playbookArgument(prepared.playbook), ...fixArguments(inventory, flags)];
  if (responders) return ["respond", ...alertArguments(responders, flags), ...fixArguments(inventory, flags)];
  return ["expire", ...inventoryArguments(inventory, flags), ...loginArguments(flags)];
}

/** As one line with no secret, since it goes into a unit or a crontab that every user can read. */
function reasonOf({ reason, extraVars = [] }: JobFlags, prepared?: Prepared): string | undefined {
  if (!reason?.trim()) return undefined;
  const given = parseExtraVars(extraVars);
  const masked =
    prepared?.site.secrets.mask(reason) ?? withoutInputs(reason, given, [...given.keys()].map(String));
  return oneLine(masked);
}

/** The arguments that a schedule gives runbook. */
export function scheduledArguments(
  name: string,
  job: Job,
  flags: JobFlags,
  given: (flag: string) => boolean,
): string[] {
  const { prepared, responders, webhookFile } = job;
  refuseSecrets(
    flags,
    prepared ? [prepared.playbook] : responders?.candidates.map(({ playbook }) => playbook),
  );
  const { extraVars = [], metricsFile, notify } = flags;
  const connection = (["forks", "timeout", "transport"] as const).filter(given);
  return [
    ...commandOf(job, flags),
    ...each("--extra-vars", extraVars.map(withPermanentFile)),
    ...each("--notify", webhookFile ? `@${webhookFile}` : notify && withPermanentFile(notify)),
    ...each("--vault-id", vaultIds(flags, permanentPath)),
    ...each("--reason", reasonOf(flags, prepared)),
    ...connection.flatMap((flag) => [`--${flag}`, String(flags[flag])]),
    ...each("--metrics-file", metricsFile && resolve(metricsFile)),
    ...["--yes", "--deadline", duration(flags.deadline), "--schedule", name],
  ];
}
