import { Refusal } from "../base/errors/problem.ts";
import { didYouMean } from "../base/errors/suggest.ts";
import { quote } from "../base/shell.ts";
import type { Dict } from "../base/values/value.ts";
import { HOW_TO_GIVE } from "../base/vault/keyring.ts";
import type { Destination } from "../engine/connection-pool.ts";
import { ifKnown } from "../engine/host-error.ts";
import { hasLockedLogin } from "../engine/keywords/route.ts";
import type { Run } from "../engine/run.ts";
import { warnOfLooseEnds } from "../engine/undo/loose-ends.ts";
import { rollBackPlays } from "../engine/undo/rollback.ts";
import { Site } from "../engine/variables/site.ts";
import { emptyInventory } from "../inventory/inventory.ts";
import type { Summary } from "../journal/events.ts";
import type { RunState } from "../journal/state.ts";
import { parseExtraVars } from "../playbook/inputs.ts";
import { type StoredRun, siteOfRun, withOwnRoutes } from "./history/site-of-run.ts";
import { knownDestinations } from "./history/take-over.ts";
import { drive, needConsent, newRun, type Runner, withRun } from "./runner.ts";
import { savedPlaybook } from "./saved-run.ts";
import { maskInputs, withSecretsToUndo } from "./secrets/inputs.ts";
import { withUnhashedSecrets } from "./secrets/unhashed.ts";

export interface RollbackOptions {
  /** The last play to keep, by name or number. */
  to?: string;
  force?: boolean;
  /** The run's secrets, given again. */
  extraVars?: string[];
}

/** The ids of the plays after the checkpoint. */
function playsAfter(state: RunState, checkpoint: string | undefined): string[] {
  const plays = [...state.plays.values()]
    .filter(({ phase }) => phase === "fix")
    .sort((a, b) => Number(a.play) - Number(b.play));
  if (checkpoint === undefined) return plays.map(({ play }) => play);
  const named = plays.filter(({ name }) => name === checkpoint);
  const number = /^\d+$/.test(checkpoint)
    ? Number(checkpoint)
    : named.length === 1
      ? Number(named[0]?.play)
      : Number.NaN;
  if (number <= Number(plays.at(-1)?.play))
    return plays.filter(({ play }) => Number(play) > number).map(({ play }) => play);
  const list = `its plays are: ${plays.map(({ play, name }) => `${play} "${name}"`).join(", ") || "none"}`;
  throw new Refusal(
    named.length > 1
      ? { message: `${named.length} plays are named "${checkpoint}"`, hint: `give a number; ${list}` }
      : {
          message: `this run has no play "${checkpoint}"`,
          hint:
            didYouMean(
              checkpoint,
              plays.map(({ name }) => name),
            ) ?? list,
        },
  );
}

/** For an undo, the journal alone will do: the copy of the inventory only says where passwords are kept. */
export async function siteForUndo(
  runner: Runner,
  stored: StoredRun,
  plays: string[],
  given: Dict,
): Promise<Site> {
  const [{ passwords, ask }, { state }] = [runner, stored];
  const extraVars = await withSecretsToUndo(state, plays, given, ask);
  const site = await siteOfRun(runner, stored, extraVars).catch(() =>
    withOwnRoutes(new Site({ inventory: emptyInventory, extraVars, passwords }), runner, stored),
  );
  maskInputs(site, state.started?.secrets ?? []);
  return site;
}

/** An undo needs no playbook, so a copy that cannot be loaded gives none. */
function destinationsOfRun({ store }: Runner, { id, at }: StoredRun, site: Site): Destination[] {
  return (
    ifKnown(() =>
      knownDestinations(site, savedPlaybook(store, id, site.extraVars, { elsewhere: at?.fetched }).playbook),
    ) ?? []
  );
}

/** An undo needs no Vault password, but the login may. */
function warnOfLockedLogins(run: Run): void {
  const changed = new Set([...run.state.changes.values()].map(({ intent }) => intent.route.name));
  const hosts = [...changed].filter((host) => hasLockedLogin(run.site, host));
  if (hosts.length > 0)
    run.notice(
      `The login's password is encrypted with Ansible Vault. If a host asks for it, ${HOW_TO_GIVE}.`,
      hosts,
    );
}

export function rollBackRun(
  runner: Runner,
  id: string,
  { to, force = false, extraVars = [] }: RollbackOptions = {},
): Promise<Summary> {
  return withRun(runner, id, async (opened) => {
    const plays = playsAfter(opened.state, to);
    needConsent(runner);
    const context = newRun(
      runner,
      opened,
      await siteForUndo(runner, opened, plays, parseExtraVars(extraVars)),
    );
    const flags = `${to === undefined ? "" : ` --to ${quote(to)}`}${force && runner.dryRun ? " --force" : ""}`;
    const takes = { opened, force, mayChange: () => destinationsOfRun(runner, opened, context.run.site) };
    return drive(
      runner,
      context.run,
      { command: "rollback", again: `runbook rollback ${id}${flags}`, takes },
      () =>
        withUnhashedSecrets(context.run, force, async () => {
          warnOfLockedLogins(context.run);
          await rollBackPlays(context, plays, { cause: "request", force });
          const doubt = await warnOfLooseEnds(context.run, plays, force);
          if (doubt) context.run.stop("needs-person", doubt);
          return "rolled-back";
        }),
    );
  });
}
