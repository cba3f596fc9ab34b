import { resolve } from "node:path";
import type { Command } from "commander";
import { systemClock } from "../../base/clock.ts";
import { Exit } from "../../base/errors/problem.ts";
import { Site } from "../../engine/variables/site.ts";
import { loadInventory, NoInventory } from "../../inventory/load.ts";
import { DiskStore } from "../../journal/history/disk-store.ts";
import { listRuns } from "../../journal/history/store.ts";
import { surveySchedules } from "../../schedule/survey.ts";
import { scheduleListBlocks } from "../../views/commands/schedules.ts";
import { print, toJsonLines } from "../../views/layout/output.ts";
import { unaskedBlocks } from "../../views/run/temporary.ts";
import { openScreen } from "../../views/terminal/screen.ts";
import { access } from "../access.ts";
import { type ConnectionFlags, collect, connectionFlags, type LoginFlags, loginFlags } from "../flags.ts";
import { askPlaces, type Keepers } from "./places.ts";
import { rowOf } from "./rows.ts";

interface Flags extends LoginFlags, ConnectionFlags {
  inventory?: string[];
  local?: boolean;
  json?: boolean;
}

const LOGIN_SECONDS = 1.5;

async function keepersOf(flags: Flags): Promise<Keepers | undefined> {
  if (flags.local) return undefined;
  const inventory = await loadInventory(flags.inventory ?? []).catch((error: unknown) => {
    if (!(error instanceof NoInventory)) throw error;
  });
  if (!inventory) return undefined;
  const screen = await openScreen({ json: flags.json === true, verbosity: 0, diff: false });
  const { passwords } = await access(flags, screen.credentials).finally(screen.close);
  // The logins have a time limit, so they ask nothing.
  const { transport } = await access({ ...flags, askPass: false, askBecomePass: false });
  const { user, become, privateKey: key, forks, timeout } = flags;
  const privateKey = key === undefined || key.startsWith("~") ? key : resolve(key);
  return {
    site: new Site({ inventory, options: { user, become, privateKey }, passwords }),
    access: { transport, forks, clock: systemClock },
    loginSeconds: timeout,
  };
}

async function list(flags: Flags): Promise<void> {
  const { answers, asked, unasked } = await askPlaces(await keepersOf(flags), ({ machine }) =>
    surveySchedules(machine),
  );
  const history = [...listRuns(new DiskStore())];
  const rows = answers.flatMap(({ place, answer }) => {
    const madeThere = history.filter(
      ({ machine }) => (machine ?? place.machine.hostname) === place.machine.hostname,
    );
    return answer.map((one) => rowOf(one, place, place.here ? madeThere : []));
  });
  if (flags.json) {
    process.stdout.write(toJsonLines(rows));
    print(unaskedBlocks(unasked), process.stderr);
  } else print(scheduleListBlocks(rows, asked, unasked), process.stdout);
  if (!answers.some(({ place }) => place.here)) process.exitCode = Exit.failed;
}

export function defineList(command: Command): void {
  command
    .option("-i, --inventory <source>", "the site whose keepers to ask; repeatable", collect)
    .option("--local", "ask no keeper")
    .option("--json", "print them as JSON Lines");
  connectionFlags(loginFlags(command)).action(list);
  command.options.find(({ long }) => long === "--timeout")?.default(LOGIN_SECONDS);
  command.setOptionValueWithSource("timeout", LOGIN_SECONDS, "default");
}
