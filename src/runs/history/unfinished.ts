import { ifKnown } from "../../engine/host-error.ts";
import type { Run } from "../../engine/run.ts";
import { foldHosts } from "../../inventory/fold.ts";
import type { Overview } from "../../journal/history/overview.ts";
import { isInForce } from "../../journal/state.ts";

const MOST_MENTIONED = 3;

/** Tells of those unfinished runs that have changes in force on these hosts. */
export function mentionUnfinished(run: Run, unfinished: Overview[], hosts: ReadonlySet<string>): void {
  const { store } = run.setup;
  const flags = run.site.options.siteFlags ? ` ${run.site.options.siteFlags}` : "";
  const found = unfinished.flatMap((other) => {
    const records = ifKnown(() => [...store.read(other.run).state.changes.values()].filter(isInForce)) ?? [];
    const shared = new Set(records.map(({ intent }) => intent.route.name).filter((name) => hosts.has(name)));
    return shared.size > 0 ? { ...other, hosts: foldHosts([...shared]) } : [];
  });
  for (const one of found.slice(0, MOST_MENTIONED)) {
    const { run: id, playbook, operator, user, machine, reason, latest, hosts: where } = one;
    const who = [`by ${operator ?? user}`, machine && `on ${machine}`, reason && `for "${reason}"`];
    // A run that is being undone cannot be resumed.
    const rest =
      latest && latest.command !== "resume"
        ? `, and its ${latest.command} by ${latest.operator} is unfinished.\nTo finish that: runbook ${latest.command} ${id}${flags}`
        : ` and is unfinished.\nTo finish it: runbook resume ${id}${flags}\nTo undo it: runbook rollback ${id}${flags}`;
    run.notice(`Run ${id} of ${playbook}, ${who.filter(Boolean).join(" ")}, has changed ${where}${rest}`);
  }
  if (found.length > MOST_MENTIONED)
    run.notice(
      `${found.length - MOST_MENTIONED} more runs on these hosts are unfinished: runbook runs --all${flags}`,
    );
}
