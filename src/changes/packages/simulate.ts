import { type Command, sh } from "../../base/shell.ts";
import type { Output } from "../../host/reader.ts";
import { listing, outputOf } from "../../host/replies/output.ts";
import type { Transaction } from "./change.ts";
import type { Host, Manager, Step } from "./managers/manager.ts";

const END = "\nrunbook-end-of-simulation\n";

export type Simulation =
  | { steps: Step[] /** The versions that can be had of what it touches. */; offered: string }
  | { steps?: undefined; output: Output; complaint: string };

export const complaintOf = (manager: Manager, output: Output) =>
  `${manager.complaint?.(output) ?? output.stderr}`.trim() ||
  `${output.stdout}`.trim() ||
  `exit code ${output.code}`;

function read(manager: Manager, whole: Output): Simulation {
  const [said = "", offered] = outputOf({ ...whole, code: 0 }, "read the simulation").split(END);
  const output = { ...whole, stdout: Buffer.from(said) };
  const steps = offered === undefined ? undefined : manager.steps(output);
  if (steps) return { steps, offered: offered ?? "" };
  return { output: { ...output, code: output.code || 1 }, complaint: complaintOf(manager, output) };
}

const simulation = (manager: Manager, transaction: Transaction) =>
  sh`said=$(${manager.command(transaction, true)}); code=$?; printf '%s\\n%s' "$said" ${END};`;

/**
 * Simulates on a copy of the package manager's cache, since zypper and dnf write to theirs even then.
 * `refresh` brings the copy up to date first. `options` say which repositories an undo would have.
 */
export async function preview(
  host: Host,
  manager: Manager,
  transaction: Transaction,
  { refresh, options }: { refresh?: Command; options: string[] },
): Promise<Simulation> {
  const prepare = refresh ? sh`use_copy fresh; ${refresh} >&2 || exit;` : sh`use_copy;`;
  const offered = sh`printf '%s\\n' "$said" | offered ${options} 2>/dev/null;`;
  return read(
    manager,
    await host.run(
      listing(sh`${manager.functions}${prepare} ${simulation(manager, transaction)} ${offered} exit $code`),
    ),
  );
}

/** Simulates on the real cache, once another program has let go of it, to see what the transaction would do now. */
export async function rehearse(host: Host, manager: Manager, transaction: Transaction): Promise<Simulation> {
  const wait = sh`wait_for_lock ${transaction.lockTimeout ?? 0};`;
  return read(
    manager,
    await host.run(listing(sh`${manager.functions}${wait} ${simulation(manager, transaction)} exit $code`)),
  );
}
