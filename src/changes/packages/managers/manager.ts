import type { Command } from "../../../base/shell.ts";
import type { Output, Shell } from "../../../host/reader.ts";
import type { Action, Package, Transaction } from "../change.ts";

export type Host = Pick<Shell, "run">;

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

/** All that differs between apt, dnf and zypper. Its commands run after its `functions`. */
export interface Manager {
  /** Shell code that defines `use_copy`, `wait_for_lock`, `offered` and `config_files`: see common.sh. */
  functions: Command;
  /** Reading the marks may take longer. */
  installed(host: Host, marks: boolean): Promise<Package[]>;
  command(transaction: Transaction, simulates: boolean): Command;
  /** Undefined if the simulation failed. */
  steps(simulation: Output): Step[] | undefined;
  /** Why a command failed, if its output says so better than its standard error. */
  complaint?(output: Output): string;
  /** Whether what `offered` printed has this version. */
  offers(listing: string, wanted: Package): boolean;
  refresh(options: string[]): Command;
  /** `afterwards` sets the marks back. */
  restore(
    host: Host,
    restoration: Restoration,
    options: string[],
  ): Promise<{ transaction?: Transaction; afterwards: Command[] }>;
  /** Matches the output of a package's script that failed, where the exit code may be 0. */
  failedScript?: RegExp;
}

export const rowsOf = (text: string) => text.split("\n").flatMap((row) => (row ? [row.split("\t")] : []));
