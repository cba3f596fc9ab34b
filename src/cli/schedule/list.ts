import type { Command } from "commander";
import { systemClock } from "../../base/clock.ts";
import { Exit, Refusal } from "../../base/errors/problem.ts";
import { Site } from "../../engine/variables/site.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import { loadInventory, NoInventory } from "../../inventory/load.ts";
import { DiskStore } from "../../journal/history/disk-store.ts";
import { listRuns } from "../../journal/history/store.ts";
import { keeperLogins } from "../../runs/history/keeper-hosts.ts";
import { keyPath } from "../../runs/site-flags.ts";
import { surveySchedules } from "../../schedule/survey.ts";
import { NO_SITE } from "../../views/commands/history.ts";
import { scheduleListBlocks } from "../../views/commands/schedules.ts";
import { print, toJsonLines } from "../../views/layout/output.ts";
import { warn } from "../../views/problems.ts";
import { unaskedBlocks } from "../../views/run/temporary.ts";
import { openScreen } from "../../views/terminal/screen.ts";
import { access } from "../access.ts";
import { type ConnectionFlags, connectionFlags, type HistoryFlags, historyFlags } from "../flags.ts";
import { historyOptions } from "../history.ts";
import { askPlaces, type Keepers } from "./places.ts";
import { rowOf } from "./rows.ts";

type Flags = HistoryFlags & ConnectionFlags & { json?: boolean };

const LOGIN_SECONDS = 1.5;

/** A faulty inventory that nobody named must not hide this machine's schedules. */
async function inventoryOf({ inventory = [], local }: Flags) {
  try {
    return local ? undefined : await loadInventory(inventory);
  } catch (error) {
    if (!(error instanceof Refusal) || inventory.length > 0) throw error;
    if (error instanceof NoInventory) return undefined;
    warn(`the site was not asked for its schedules: ${error.message}`);
    return undefined;
  }
}

async function keepersOf(flags: Flags, inventory: Inventory | undefined): Promise<Keepers> {
  const { user, become, privateKey, forks, timeout } = flags;
  const screen = await openScreen({ json: flags.json === true });
  const { passwords } = await access(flags, screen.credentials).finally(screen.close);
  const loginSeconds = Math.max(timeout, historyOptions(flags).patienceSeconds ?? 0);
  // The logins have a time limit, so they ask nothing.
  const { transport } = await access({
    ...flags,
    timeout: loginSeconds,
    askPass: false,
    askBecomePass: false,
  });
  const options = { user, become, privateKey: privateKey && keyPath(privateKey) };
  return {
    logins: inventory ? keeperLogins(new Site({ inventory, options, passwords })) : [],
    access: { transport, forks, clock: systemClock },
    loginSeconds,
  };
}

async function list(flags: Flags): Promise<void> {
  const inventory = await inventoryOf(flags);
  const { answers, asked, unasked } = await askPlaces(await keepersOf(flags, inventory), ({ machine }) =>
    surveySchedules(machine),
  );
  const history = [...listRuns(new DiskStore())];
  const rows = answers.flatMap(({ place, answer }) => {
    const madeThere = history.filter(
      ({ machine }) => (machine ?? place.machine.hostname) === place.machine.hostname,
    );
    return answer.map((one) => rowOf(one, place, place.here ? madeThere : []));
  });
  const caveat = inventory || flags.local ? [] : [NO_SITE];
  if (flags.json) {
    process.stdout.write(toJsonLines(rows));
    print(unaskedBlocks(unasked), process.stderr);
  } else print([...caveat, ...scheduleListBlocks(rows, asked, unasked)], process.stdout);
  if (!answers.some(({ place }) => place.here)) process.exitCode = Exit.failed;
}

export function defineList(command: Command): void {
  connectionFlags(historyFlags(command), LOGIN_SECONDS)
    .option("--json", "print them as JSON Lines")
    .action(list);
}
