import type { Run } from "../run.ts";

/** Gives the warnings that the run has not given yet, and says whether there was one. To resume again is to accept them. */
export function tellOnce(run: Run, warnings: string[]): boolean {
  if (warnings.length === 0) return false;
  const { events } = run.setup.store.read(run.id);
  const told = new Set(events.flatMap((event) => (event.type === "notice" ? event.text : [])));
  const untold = [...new Set(warnings)].filter((text) => !told.has(run.secrets.mask(text)));
  for (const text of untold) run.notice(text);
  return untold.length > 0;
}
