import type { Run } from "./run.ts";

/** Before it changes a Kubernetes object, a run reads the history again if its last reading is older than this. */
const CURRENT_MS = 5000;

const caughtUpAt = new WeakMap<Run, number>();

/** Moves the run's logical clock past every other run that this machine has, or that its keepers have listed. */
export function catchUp(run: Run): void {
  const { store, keepers } = run.setup;
  let latest = keepers?.latestTime() ?? "";
  for (const span of store.spans()) if (span.run !== run.id && span.latest > latest) latest = span.latest;
  run.logicalClock.moveBeyond(Date.parse(latest));
  caughtUpAt.set(run, run.logicalClock.read().logical);
}

/** Another run may have changed an object through another host, whose lock this run never meets. */
export async function catchUpAgain(run: Run): Promise<void> {
  if (run.logicalClock.read().logical - (caughtUpAt.get(run) ?? 0) < CURRENT_MS) return;
  await run.setup.keepers?.listAgain();
  catchUp(run);
}
