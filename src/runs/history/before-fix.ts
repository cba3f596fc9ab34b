import { catchUp } from "../../engine/catch-up.ts";
import { ifKnown } from "../../engine/host-error.ts";
import { hostsOf } from "../../engine/play/hosts.ts";
import type { Run } from "../../engine/run.ts";
import { isUnfinished, type Overview } from "../../journal/history/overview.ts";
import { listRuns } from "../../journal/history/store.ts";
import type { Playbook } from "../../playbook/model.ts";
import { mayChange } from "../../playbook/walk.ts";
import { type RepeatLimit, tooManyRepeats } from "../repeats.ts";
import type { Runner } from "../runner.ts";
import type { SiteHistory } from "./site-history.ts";
import { mentionUnfinished } from "./unfinished.ts";

/**
 * Looks at the site's earlier runs before a new one changes anything. It mentions the unfinished ones, and
 * gives a reason not to go on if the fix has been needed too often.
 */
export async function lookBack(
  { store, clock, history }: Runner,
  run: Run,
  playbook: Playbook,
  { keepers, maxRepeats }: { keepers?: SiteHistory; maxRepeats?: RepeatLimit },
): Promise<string | undefined> {
  const { site } = run;
  if (!playbook.plays.some(mayChange)) return undefined;
  const now = clock.now().getTime();
  const period = (maxRepeats?.seconds ?? 0) * 1000;
  // A run that is dated years ahead must not hold the fix up for years.
  const isRecent = ({ startedAt }: Overview) => Math.abs(now - Date.parse(startedAt)) < period;
  const matters = (one: Overview) => one.run !== run.id && (isUnfinished(one) || isRecent(one));
  if (keepers) {
    await keepers.ask();
    const known = new Set([...listRuns(store)].filter(matters).map((one) => one.run));
    const mayBeRecent = (at: string) => maxRepeats !== undefined && Date.parse(at) > now - period;
    await keepers.fetch(
      (head) => head.run !== run.id && (head.open || mayBeRecent(head.at) || known.has(head.run)),
    );
    for (const { hosts, fault } of keepers.keepers.newFaults())
      run.notice(
        `${hosts} could not be asked for the site's runs, or given this one: ${fault}.${keepers.whoElseHasIt()}`,
      );
    const hiding = keepers.hidingRoots;
    if (hiding)
      run.notice(
        `This login cannot read root's runs on ${hiding}, so ${maxRepeats ? "--max-repeats does not count them" : "one may be unfinished"}. To share that history, add -b.`,
      );
  }
  catchUp(run);
  const earlier: Overview[] = [];
  for (const one of [...listRuns(store)].filter(matters)) {
    const sameInventory = one.inventory.join() === site.inventory.sources.join();
    if (sameInventory || (keepers && (await history?.isOfSite(one.run, keepers)))) earlier.push(one);
  }
  const hosts = new Set(
    playbook.plays.flatMap(
      (play) => ifKnown(() => hostsOf(site, play).hosts) ?? [...site.inventory.hosts.keys()],
    ),
  );
  mentionUnfinished(run, earlier.filter(isUnfinished), hosts);
  return maxRepeats && tooManyRepeats(store, earlier.filter(isRecent), hosts, playbook, maxRepeats);
}
