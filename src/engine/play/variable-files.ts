import { groupBy } from "../../base/group.ts";
import { Semaphore } from "../../base/semaphore.ts";
import type { HostError } from "../host-error.ts";
import { resolve } from "../keywords/boundary.ts";
import { playFilesScope, readPlayFiles } from "../variables/play-files.ts";
import type { Batch, Frame } from "./batch.ts";
import { reportErrors } from "./control-node.ts";

/** As in Ansible, the names are worked out before each step, since facts and groups change. Gives the hosts that go on. */
export async function withVariableFiles(
  batch: Batch,
  hosts: string[],
  step: string,
  frame: Frame,
): Promise<string[]> {
  const { context, play } = batch;
  const { run } = context;
  const errors = new Map<string, HostError>();
  const warnings: { host: string; why: string }[] = [];
  await new Semaphore(run.setup.forks).each(hosts, async (host) => {
    const scope = playFilesScope(run.site, play, host);
    const read = await resolve(run, scope, () => readPlayFiles(scope, play));
    if (read.error) errors.set(host, read.error);
    const { warned } = batch.status(host);
    for (const why of read.error ? [] : read.value)
      if (!warned.has(why) && warned.add(why)) warnings.push({ host, why });
  });
  for (const [why, some] of groupBy(warnings, (one) => one.why))
    run.notice(
      `${why}, so that item is passed over.`,
      some.map(({ host }) => host),
    );
  if (errors.size === 0) return hosts;
  reportErrors(batch, { step: `${step}/vars_files`, name: "Read vars_files", module: "meta" }, frame, errors);
  return batch.withinLimits(
    hosts.filter((host) => !errors.has(host)),
    hosts,
    frame,
  );
}
