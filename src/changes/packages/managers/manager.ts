import type { Command } from "../../../base/shell.ts";
import type { HostReader, Output } from "../../../host/reader.ts";
import type { Action, Package, Transaction } from "../change.ts";

export type Host = Pick<HostReader, "run">;

/** One line of a simulation. */
export interface Step {
  name: string;
  action: Action;
  adds?: Package;
  /** Picks, of the packages with its name, those that go. */
  replaces?(installed: Package): boolean;
}

/** What an undo has to do. */
export interface Restoration {
  install: Package[];
  remove: Package[];
  /** All the packages of the names that it restores, as they were. */
  wanted: Package[];
  now: Package[];
}

export interface ScriptLog {
  path: string;
  /** Whether the line records that a package of this name was installed. */
  installs(line: string, name: string): boolean;
  /** That line comes after the output of the package's scripts. */
  followsOutput: boolean;
}

/** All that differs between apt, dnf and zypper. Its commands run after its `functions`. */
export interface Manager {
  /** Shell code that defines `use_copy`, `wait_for_lock`, `offered` and `config_files`: see common.sh. */
  functions: Command;
  /** Without their marks, which take longer to read. */
  installed(host: Host): Promise<Package[]>;
  /** Reads the marks. Gives the test of whether a package came as a dependency. */
  automatic(host: Host): Promise<(one: Package) => boolean>;
  command(transaction: Transaction, simulates: boolean): Command;
  /** Undefined if the simulation failed. */
  steps(simulation: Output): Step[] | undefined;
  /** Why a command failed, if its output says so better than its standard error. */
  complaint?(output: Output): string;
  /** Gives the test of whether what `offered` printed has a version. */
  offers(listing: string): (wanted: Package) => boolean;
  refresh(options: string[]): Command;
  /** `afterwards` sets the marks back. */
  restore(
    host: Host,
    restoration: Restoration,
    options: string[],
  ): Promise<{ transaction?: Transaction; afterwards: Command[] }>;
  /** Matches the output of a package's script that failed, where the exit code may be 0. */
  failedScript?: RegExp;
  /** Where it logs such a failure, if its database keeps no mark of one. */
  scriptLog?: ScriptLog;
}

/** The installed packages with their marks. `known` spares reading the packages again. */
export async function markedPackages(host: Host, manager: Manager, known?: Package[]): Promise<Package[]> {
  const [packages, isAutomatic] = await Promise.all([
    known ?? manager.installed(host),
    manager.automatic(host),
  ]);
  return packages.map((one) => (isAutomatic(one) ? { ...one, auto: true } : one));
}

export const rowsOf = (text: string) => text.split("\n").flatMap((row) => (row ? [row.split("\t")] : []));
