import { statSync } from "node:fs";
import { resolve } from "node:path";
import { Refusal } from "../../base/errors/problem.ts";
import { holdsKey } from "../../base/secrets.ts";
import type { VaultFlags } from "../../base/vault/identities.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import { PASSWORD_VARIABLES } from "../../inventory/snapshot.ts";
import { parseExtraVars } from "../../playbook/inputs.ts";
import type { Playbook } from "../../playbook/model.ts";
import { isBuiltIn, pathFrom } from "../../playbook/paths.ts";
import type { PlaybookFlags, Prepared } from "../../runs/prepare.ts";
import { withoutInputs } from "../../runs/secrets/inputs.ts";
import { toText } from "../../template/index.ts";
import { oneLine } from "../../views/layout/text.ts";
import type { ConnectionFlags } from "../flags.ts";
import type { FixFlags, UnattendedFlags } from "../unattended.ts";
import { vaultIds } from "./ansible-settings.ts";

export interface JobFlags
  extends Omit<PlaybookFlags, "transport">,
    ConnectionFlags,
    FixFlags,
    VaultFlags,
    UnattendedFlags {
  deadline: number;
  reason?: string;
  local?: boolean;
}

/** Guesses by name whether a variable is secret, where no playbook declares it. */
const SECRET_NAME = /(^|_)(pass(word|wd|phrase)?|secret|token|api_?key)$/i;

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

function refuseSecrets({ extraVars = [], askPass, askBecomePass }: JobFlags, playbook?: Playbook): void {
  const hint = "put it in a file that only you can read, and give that with -e @FILE";
  if (askPass || askBecomePass)
    throw new Refusal({ message: "a schedule has nobody to ask for a password", hint });
  for (const [key, value] of extraVars.flatMap((flag) =>
    flag.startsWith("@") ? [] : [...parseExtraVars([flag])],
  )) {
    const name = String(key);
    const declared = playbook?.inputs?.get(name);
    // The only variables that `expire` takes are secrets.
    const isSecret = declared
      ? declared.secret
      : !playbook || PASSWORD_VARIABLES.has(name) || SECRET_NAME.test(name);
    if (!isSecret && !holdsKey(toText(value))) continue;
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

function applyArguments({ playbook, site }: Prepared, flags: JobFlags): string[] {
  const { limit, maxRepeats } = flags;
  return [
    ...["apply", playbookArgument(playbook)],
    ...inventoryArguments(site.inventory, flags),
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

/** As one line with no secret, since it goes into a unit or a crontab that every user can read. */
function reasonOf({ reason, extraVars = [] }: JobFlags, prepared?: Prepared): string | undefined {
  if (!reason?.trim()) return undefined;
  const given = parseExtraVars(extraVars);
  const masked =
    prepared?.site.secrets.mask(reason) ?? withoutInputs(reason, given, [...given.keys()].map(String));
  return oneLine(masked);
}

/** The arguments that a schedule gives runbook: of `apply`, or with no playbook of `expire`. */
export function scheduledArguments(
  name: string,
  { prepared, inventory }: { prepared?: Prepared; inventory: Inventory },
  flags: JobFlags,
  given: (flag: string) => boolean,
): string[] {
  refuseSecrets(flags, prepared?.playbook);
  const { extraVars = [], metricsFile } = flags;
  const connection = (["forks", "timeout", "transport"] as const).filter(given);
  return [
    ...(prepared
      ? applyArguments(prepared, flags)
      : ["expire", ...inventoryArguments(inventory, flags), ...loginArguments(flags)]),
    ...each(
      "--extra-vars",
      extraVars.map((flag) => (flag.startsWith("@") ? `@${permanentPath(flag.slice(1))}` : flag)),
    ),
    ...each("--vault-id", vaultIds(flags, permanentPath)),
    ...each("--reason", reasonOf(flags, prepared)),
    ...connection.flatMap((flag) => [`--${flag}`, String(flags[flag])]),
    ...each("--metrics-file", metricsFile && resolve(metricsFile)),
    ...["--yes", "--deadline", duration(flags.deadline), "--schedule", name],
  ];
}
