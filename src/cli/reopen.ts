import { Exit, Refusal } from "../base/problem.ts";
import { rewriteStrings, secretsNamedIn } from "../base/secrets.ts";
import { type Dict, toValue } from "../base/value.ts";
import { playbookCopy, savedPlaybook, savedSite, secretNames, secretsOf } from "../engine/copies.ts";
import type { Stage } from "../engine/job.ts";
import type { Run } from "../engine/run.ts";
import { Site } from "../engine/site.ts";
import { emptyInventory } from "../inventory/inventory.ts";
import { RunFolder } from "../journal/folder.ts";
import { noJournal } from "../journal/journal.ts";
import { awaitsUndo, type RunState } from "../journal/state.ts";
import { readRun } from "../journal/store.ts";
import { parseExtraVars, resolveInputs } from "../playbook/inputs.ts";
import { type LoadedPlaybook, loadPlaybook } from "../playbook/load.ts";
import type { Driver } from "./drive.ts";

export type Opened = Pick<RunFolder, "state" | "journal"> & { id: string; folder?: RunFolder };

/** Takes a stored run in hand for as long as `work` lasts. A dry run only reads it. */
export async function withRun<T>(
  id: string,
  dryRun: boolean | undefined,
  work: (opened: Opened) => Promise<T>,
): Promise<T> {
  const folder = dryRun ? undefined : new RunFolder(id);
  try {
    return await work({
      id,
      folder,
      state: folder?.state ?? readRun(id).state,
      journal: folder?.journal ?? noJournal,
    });
  } finally {
    folder?.close();
  }
}

/** The run's own copy of its playbook, with its secret inputs asked for again. */
export async function reopenPlaybook(
  driver: Driver,
  opened: Opened,
  extraVars: string[] = [],
): Promise<{ stage: Stage; playbook: LoadedPlaybook }> {
  const site = await savedSite(opened.id, parseExtraVars(extraVars), driver.passwords);
  const { file, sources } = savedPlaybook(opened.id);
  const playbook = loadPlaybook(file, sources, site.extraVars);
  for (const [name, value] of await resolveInputs(playbook, site.extraVars, driver.ask))
    site.extraVars.set(name, value);
  const run = driver.newRun(opened, secretsOf(secretNames(playbook), site.extraVars));
  const onSources = () => opened.folder?.save("playbook", playbookCopy(file, sources));
  return {
    playbook,
    stage: { run, site, sources, step: false, verbosity: driver.flags.verbose ?? 0, onSources },
  };
}

function secretsToUndo(state: RunState, plays: string[]): string[] {
  const names = new Set<string>();
  for (const record of state.changes.values()) {
    if (!awaitsUndo(record) || !plays.includes(record.intent.play)) continue;
    const { change } = record;
    const needed = change.kind === "command" ? change.undo?.script : { ...change, diff: undefined };
    rewriteStrings(needed, (text) => {
      for (const name of secretsNamedIn(text)) names.add(name);
      return text;
    });
  }
  return [...names].filter((name) => state.started?.secrets.includes(name));
}

async function askAgain(driver: Driver, names: string[], given: Dict): Promise<void> {
  for (const name of names.filter((one) => !given.has(one))) {
    if (!driver.ask) {
      throw new Refusal({
        message: `undoing this run needs its secret input "${name}"`,
        hint: "give it with -e @FILE, or run this on a terminal",
      });
    }
    const answer = await driver.ask(name, false);
    if (answer === undefined) throw new Refusal({ message: "stopped at a prompt" }, Exit.interrupted);
    given.set(name, toValue(answer));
  }
}

/** For an undo, the journal alone will do: the copy of the inventory only says where passwords are kept. */
export async function reopenForUndo(
  driver: Driver,
  opened: Opened,
  plays: string[],
  extraVars: string[] = [],
): Promise<{ run: Run; site: Site }> {
  const given = parseExtraVars(extraVars);
  await askAgain(driver, secretsToUndo(opened.state, plays), given);
  const options = { tags: [], skipTags: [], become: false, force: false };
  const site = await savedSite(opened.id, given, driver.passwords).catch(
    () => new Site(emptyInventory, options, given, undefined, driver.passwords),
  );
  return { site, run: driver.newRun(opened, secretsOf(opened.state.started?.secrets ?? [], given)) };
}
