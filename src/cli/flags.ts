import { type Command, InvalidArgumentError, Option } from "commander";
import { DURATION_FORMS, parseDuration } from "../base/text/duration.ts";
import type { TransportOptions } from "../transport/transport.ts";
import { openVault } from "./vault.ts";

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function count(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

export function seconds(text: string): number {
  const parsed = parseDuration(text);
  if (parsed) return parsed;
  throw new InvalidArgumentError(`It must be ${DURATION_FORMS}.`);
}

export function examples(command: Command, ...lines: string[]): Command {
  return command.addHelpText(
    "after",
    `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`,
  );
}

export interface InventoryFlags {
  inventory?: string[];
  limit?: string;
}

/** For every command that reads a playbook or an inventory. With `onlyChecks`, no script is run for a password. */
export function vaultFlags(command: Command, { onlyChecks = false } = {}): Command {
  return command
    .option(
      "--vault-password-file <file>",
      "a Vault password, or a script that prints it; repeatable",
      collect,
    )
    .option(
      "--vault-id <label@source>",
      "the same with a label; the source may be prompt; repeatable",
      collect,
    )
    .option("-J, --ask-vault-pass", "ask for the Vault password")
    .addOption(new Option("--vault-pass-file <file>").argParser(collect).hideHelp())
    .addOption(new Option("--ask-vault-password").implies({ askVaultPass: true }).hideHelp())
    .hook("preAction", () => openVault(command.opts(), onlyChecks));
}

function sourceFlag(command: Command): Command {
  return vaultFlags(command).option(
    "-i, --inventory <source>",
    "a file, a folder or a list such as a,b,c; repeatable",
    collect,
  );
}

export function inventoryFlags(command: Command): Command {
  return sourceFlag(command).option(
    "-l, --limit <pattern>",
    "only these hosts, as in 'workers:!ncn-w003' or ncn-m00[1-3]",
  );
}

export interface LoginFlags {
  user?: string;
  privateKey?: string;
  become?: boolean;
}

/** Who to log in as. A run stores these, and a later command needs them only to log in otherwise. */
export function loginFlags(command: Command): Command {
  return command
    .option("-u, --user <name>", "log in as this user")
    .option("--private-key <file>", "log in with this key")
    .option("-b, --become", "run with sudo");
}

export interface HistoryFlags extends Pick<InventoryFlags, "inventory">, LoginFlags {
  local?: boolean;
}

export function localFlag(command: Command): Command {
  return command.option("--local", "use only this machine's history, and ask no keeper");
}

/** For every command that covers the site's runs. */
export function historyFlags(command: Command): Command {
  return localFlag(loginFlags(sourceFlag(command)));
}

/** For those that only read them, and so must answer at once. */
export function readingFlags(command: Command): Command {
  return connectionFlags(historyFlags(command), 2);
}

export interface ConnectionFlags {
  forks: number;
  timeout: number;
  transport: TransportOptions["kind"];
  askPass?: boolean;
  askBecomePass?: boolean;
  typed?: { forks: boolean; timeout: boolean };
}

export function connectionFlags(command: Command, connectSeconds = 10): Command {
  return command
    .option("-f, --forks <count>", "how many hosts to work on at once", count, 64)
    .option("-T, --timeout <seconds>", "how long to wait for a connection", seconds, connectSeconds)
    .option("-k, --ask-pass", "ask for the SSH password")
    .option("-K, --ask-become-pass", "ask for the sudo password")
    .addOption(
      new Option("--transport <kind>", "the SSH client").choices(["auto", "ssh2", "ssh"]).default("auto"),
    )
    .hook("preAction", () => {
      const isTyped = (name: string) => command.getOptionValueSource(name) === "cli";
      command.setOptionValue("typed", { forks: isTyped("forks"), timeout: isTyped("timeout") });
    });
}

export interface VariableFlags {
  extraVars?: string[];
}

export function variableFlags(command: Command): Command {
  return command.option(
    "-e, --extra-vars <vars>",
    "inputs and variables: key=value, JSON or @file; repeatable",
    collect,
  );
}

export interface DrivingFlags extends ConnectionFlags, HistoryFlags {
  yes?: boolean;
  dryRun?: boolean;
  diff?: boolean;
  json?: boolean;
  verbose?: number;
  assume?: "done" | "not-done";
  deadline?: number;
  reason?: string;
}

/** For every command that adds to a run's history, or hands on to one that does. */
export function reasonFlag(command: Command): Command {
  return command.option("--reason <text>", "why, such as a ticket: kept with the run, and shown to others");
}

/** For every command that makes a run, or takes one up. */
export function notifyFlag(command: Command): Command {
  return command.option("--notify <url>", "post a summary to this webhook, or to the one in @FILE");
}

/** For every command that may change a host. */
export function drivingFlags(command: Command): Command {
  return connectionFlags(
    command
      .option("-y, --yes", "ask nothing")
      .option("-D, --diff", "show the diffs of changed files")
      .option("--json", "print events as JSON Lines")
      .option("-v, --verbose", "show output and skipped tasks", (_, level: number = 0) => level + 1)
      .option("--deadline <duration>", "stop if it takes longer than this", seconds),
  );
}

export function dryRunFlags(command: Command): Command {
  return command
    .option("-n, --dry-run", "show what would change, and change nothing")
    .addOption(new Option("-C, --check", "the same as --dry-run").implies({ dryRun: true }));
}

export function assumeFlag(command: Command): Command {
  return command.addOption(
    new Option("--assume <outcome>", "settle the commands that are in doubt").choices(["done", "not-done"]),
  );
}
