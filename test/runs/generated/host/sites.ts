import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { startLab } from "../../../lab/lab.ts";
import { sharedWith } from "../seeds.ts";
import { SiteHost, siteHostSpec } from "./site-host.ts";

export interface Sites {
  sites: SiteHost[];
  /** For the playbooks. */
  folder: string;
  stop(): Promise<void>;
}

/** A lab with enough hosts for this many seeds. */
export async function startSites(seeds: number): Promise<Sites> {
  const folder = mkdtempSync(join(tmpdir(), "runbook-generated-"));
  // A rollback waits to see a service stay up, so there are more hosts than cores.
  const length = Math.min(seeds, 3 * availableParallelism(), 12);
  const lab = await startLab({
    hosts: Array.from({ length }, (_, index) => siteHostSpec(`node${index}`)),
    share: sharedWith(folder),
  });
  const stop = () => lab.stop().finally(() => rmSync(folder, { recursive: true }));
  try {
    return { sites: await Promise.all(lab.hosts.map(SiteHost.build)), folder, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
