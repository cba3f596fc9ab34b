import { Semaphore } from "../../base/semaphore.ts";
import { hostErrorOf } from "../../engine/host-error.ts";
import { destinationOfChange } from "../../engine/keywords/route.ts";
import { type Access, Operation } from "../../engine/operation.ts";
import type { Site } from "../../engine/variables/site.ts";
import { markKept } from "../../host/history/fence.ts";
import type { ChangeRecord } from "../../journal/state.ts";

/**
 * Tells the hosts of these changes that they are permanent, so that a copy of the run which has not heard
 * of it cannot expire them. Gives the hosts that could not be told.
 */
export async function markHostsKept(
  access: Access,
  site: Site,
  run: string,
  records: ChangeRecord[],
): Promise<string[]> {
  const operation = new Operation({ ...access, reconnectSeconds: 0 });
  const byRoute = new Map(records.map((record) => [JSON.stringify(record.intent.route), record]));
  const missed = new Set<string>();
  await new Semaphore(access.forks).each(byRoute.values(), (record) =>
    markKept(operation.connections.user(destinationOfChange(site, record)), run).catch((error: unknown) => {
      if (hostErrorOf(error).bug) throw error;
      missed.add(record.intent.route.name);
    }),
  );
  await operation.connections.close();
  return [...missed];
}
