import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { LabHost } from "./host.ts";
import { need } from "./machine/needs.ts";

const PROGRAM = readFileSync(join(import.meta.dirname, "hung-mount.py"), "utf8");

/** Makes a folder on one of the host's small disks hang, as `hung-mount.py` says. Gives the way to wake it. */
export async function hang(host: LabHost, folder: string): Promise<() => Promise<void>> {
  need("userfaultfd");
  const holder = host.start(["python3", "-", folder], { input: PROGRAM });
  await holder.waitFor("hung\n");
  return async () => {
    holder.kill("SIGKILL");
    await holder.done;
  };
}
