import { foldHosts } from "../../inventory/fold.ts";
import type { Run } from "../run.ts";

/** Says how the run goes on once this process has ended with its machine, which the inventory names `host`. */
export async function sayHowToGoOn(run: Run, host: string): Promise<void> {
  const others = run.setup.keepers?.upToDate().filter((name) => name !== host) ?? [];
  const resume = `runbook resume ${run.id}`;
  const elsewhere = `${resume} ${run.state.started?.siteFlags ?? ""}`.trim();
  const how =
    others.length > 0
      ? `The run is kept on ${foldHosts(others)}. To go on, from another machine or from this one once it is back: ${elsewhere}`
      : `No other keeper has the run, so no other machine can go on with it meanwhile. To go on, from this one once it is back: ${resume}`;
  run.notice(`runbook runs on this host, and will end with the reboot. ${how}`, [host]);
  await run.sync();
}
