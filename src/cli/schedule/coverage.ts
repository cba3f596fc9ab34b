import { resolve } from "node:path";
import { sh } from "../../base/shell.ts";
import type { Run } from "../../engine/run.ts";
import { changesOf } from "../../engine/undo/expiry.ts";
import { Site } from "../../engine/variables/site.ts";
import { LOCAL_NAMES } from "../../inventory/inventory.ts";
import { stateFolder } from "../../journal/history/disk-store.ts";
import { temporaryFixes } from "../../journal/state.ts";
import type { RunSite } from "../../runs/history/history.ts";
import { keeperLogins, keeperNames } from "../../runs/history/keeper-hosts.ts";
import { gather } from "../../schedule/gather.ts";
import type { Invocation } from "../../schedule/invocation.ts";
import type { Schedule } from "../../schedule/schedule.ts";
import type { SurveyedSchedule } from "../../schedule/survey.ts";
import { lackOfSecrets, neededInputs, neededPasswords, needsVaultPassword } from "./needed-secrets.ts";
import type { Place } from "./places.ts";

/** Whether a command that starts in `/` with no `-i` finds an inventory. */
async function hasDefaultInventory({ machine }: Place): Promise<boolean> {
  const { file, hosts } = await gather(machine.shell, {
    file: sh`ls -d /inventory/hosts.yaml /etc/runbook/inventory`,
    hosts: sh`cat /etc/hosts`,
  });
  return file !== "" || /^[^#\n]*\sncn-m\d/m.test(hosts);
}

/** Why a schedule that does not share this run's state folder would not find the run among a keeper's. */
async function whyUnseen(
  { id, state }: Run,
  { own: site, history }: RunSite,
  place: Place,
  { keepers }: Schedule,
  { local, inventory, user, become }: Invocation,
): Promise<string | undefined> {
  const { keeper, machine } = place;
  if (!keeper) return "it has another state folder";
  if (local) return "it has --local, and so does not see the site's runs";
  const changes = temporaryFixes(state).flatMap(({ play }) => changesOf(state, play));
  const unlisted = changes
    .map(({ intent }) => intent.route)
    .filter(({ local, name }) => local && LOCAL_NAMES.has(name))
    .map(({ from }) => from ?? state.started?.machine ?? "localhost")
    .find((name) => !site.inventory.hosts.has(name));
  if (unlisted) return `the fix was made on ${unlisted} itself, which is no host of the inventory`;
  if (!history?.has(id)) return "no keeper has a copy of this run";
  if (inventory.length === 0 && !(await hasDefaultInventory(place)))
    return "it has no --inventory and finds none, and so does not see the site's runs";
  if (keepers && !keeperNames(site).some((name) => keepers.includes(name)))
    return "its inventory had none of this site's keepers when it was added";
  const logins = keeperLogins(new Site({ inventory: site.inventory, options: { user, become } }));
  const route = logins.find((login) => login.route.name === keeper)?.route;
  const owner = route?.become ?? route?.user ?? machine.user;
  return owner === machine.user ? undefined : `it covers the runs of ${owner}, and not of ${machine.user}`;
}

/** Why a schedule of `expire` would not end the run's temporary fixes. Undefined if it would. */
export async function objectionTo(
  { scheduler, schedule, status, invocation }: SurveyedSchedule,
  place: Place,
  run: Run,
  at: RunSite,
): Promise<string | undefined> {
  if (status.trouble || typeof schedule === "string" || !invocation) return status.trouble ?? "it is damaged";
  const { command, argument, acts, extraVars } = invocation;
  if (command !== "expire" || !acts) return "its command was changed, and undoes nothing";
  if (argument !== undefined && !run.id.startsWith(argument)) return `it is only for the run ${argument}`;
  const lastDue = Math.max(...temporaryFixes(run.state).map(({ due }) => Date.parse(due)));
  if (await scheduler.endsBefore(schedule, new Date(lastDue), place.machine))
    return "it does not run again once the fix is due";
  const isOwn = place.here && resolve("/", invocation.stateFolder ?? schedule.stateFolder) === stateFolder();
  const unseen = isOwn ? undefined : await whyUnseen(run, at, place, schedule, invocation);
  const needed = [...neededInputs(run, at), ...(isOwn ? neededPasswords(run) : [])];
  if (unseen === undefined && invocation.vaultFiles.length === 0 && needsVaultPassword(run))
    return "it is given no Vault password, and this run has used one";
  return unseen ?? lackOfSecrets(run, needed, place.machine.shell, extraVars);
}
