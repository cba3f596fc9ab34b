import { Refusal } from "../base/errors/problem.ts";
import { didYouMean } from "../base/errors/suggest.ts";
import { quote } from "../base/shell.ts";
import type { Dict } from "../base/values/value.ts";
import { warnOfLooseEnds } from "../engine/undo/loose-ends.ts";
import { rollBackPlays } from "../engine/undo/rollback.ts";
import { Site } from "../engine/variables/site.ts";
import { emptyInventory } from "../inventory/inventory.ts";
import type { Summary } from "../journal/events.ts";
import type { OpenRun } from "../journal/history/store.ts";
import type { RunState } from "../journal/state.ts";
import { parseExtraVars } from "../playbook/inputs.ts";
import { drive, needConsent, newRun, type Runner, withRun } from "./runner.ts";
import { savedSite } from "./saved-run.ts";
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
  { store, passwords, ask }: Runner,
  { id, state }: Pick<OpenRun, "id" | "state">,
  plays: string[],
  given: Dict,
): Promise<Site> {
  const extraVars = await withSecretsToUndo(state, plays, given, ask);
  const site = await savedSite(store, id, extraVars, { passwords, purpose: "run" }).catch(
    () => new Site({ inventory: emptyInventory, extraVars, passwords }),
  );
  maskInputs(site, state.started?.secrets ?? []);
  return site;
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
    return drive(runner, context.run, { command: "rollback", again: `runbook rollback ${id}${flags}` }, () =>
      withUnhashedSecrets(context.run, force, async () => {
        await rollBackPlays(context, plays, { cause: "request", force });
        const doubt = await warnOfLooseEnds(context.run, plays, force);
        if (doubt) context.run.stop("needs-person", doubt);
        return "rolled-back";
      }),
    );
  });
}
