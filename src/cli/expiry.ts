import { type Dict, toJson } from "../base/value.ts";
import { savedPlaybook, savedSite } from "../engine/copies.ts";
import { changesOf, dueFixes, expireRun } from "../engine/expire.ts";
import { tryLogins } from "../engine/logins.ts";
import { accountOf } from "../engine/route.ts";
import { PASSWORD_VARIABLES } from "../inventory/snapshot.ts";
import type { Summary } from "../journal/events.ts";
import { sparingJournal } from "../journal/sparing.ts";
import { type RunState, temporaryFixes } from "../journal/state.ts";
import { readRun } from "../journal/store.ts";
import { loadPlaybook } from "../playbook/load.ts";
import type { Driver } from "./drive.ts";
import { type Opened, reopenForUndo } from "./reopen.ts";

/** One `-e` serves all the runs, and each takes only its own secrets from it. */
function secretsFor({ started }: RunState, given: Dict): Dict {
  const names = new Set([...(started?.secrets ?? []), ...PASSWORD_VARIABLES]);
  return new Map([...given].filter(([name]) => names.has(String(name))));
}

const asFlags = (variables: Dict) => [JSON.stringify(toJson(variables))];

/** Takes a run's due fixes through their checks to their undo. Undefined if another process was first. */
export async function expireOpened(
  driver: Driver,
  opened: Opened,
  given: Dict,
  force: boolean,
): Promise<Summary | undefined> {
  const { id } = opened;
  // A state of its own, since most of what happens here is never written to the journal.
  const { events, state } = readRun(id);
  const plays = dueFixes(state).map(({ play }) => play);
  if (plays.length === 0) return undefined;
  const secrets = secretsFor(state, given);
  const { run } = await reopenForUndo(
    driver,
    { id, state, journal: sparingJournal(opened) },
    plays,
    asFlags(secrets),
  );
  const site = await savedSite(id, secrets, driver.passwords);
  const { file, sources } = savedPlaybook(id);
  const playbook = loadPlaybook(file, sources, site.extraVars);
  const stage = { run, site, sources, step: false, verbosity: driver.flags.verbose ?? 0 };
  return driver.drive(run, "expire", () => expireRun(stage, playbook, events, force), `runbook expire ${id}`);
}

/** Logs in wherever the run's fixes will have to be undone. */
export async function rehearseExpiry(driver: Driver, opened: Opened, given: Dict): Promise<void> {
  const { state } = opened;
  const plays = temporaryFixes(state).map(({ play }) => play);
  const { run, site } = await reopenForUndo(driver, opened, plays, asFlags(secretsFor(state, given)));
  const records = plays.flatMap((play) => changesOf(state, play));
  await tryLogins(
    run,
    records.map((record) => accountOf(run, site, record)),
  );
}
