import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "../../lab/cache/cache.ts";
import { layersFor } from "../../lab/cache/layers.ts";
import { quote } from "../../lab/machine/process.ts";

/** Writes an `ansible-playbook` into `folder` that starts conda-forge's `ansible`, with its collections, from the lab's cache. */
export async function ansibleFromCache(folder: string): Promise<string> {
  const layer = (await layersFor({ conda: ["ansible=13"] })).find((name) => name.startsWith("conda-")) ?? "";
  const programs = join(cacheFolder, layer, "root/opt/conda", layer, "bin");
  const launcher = join(folder, "ansible-playbook");
  const command = [join(programs, "python"), "-B", join(programs, "ansible-playbook")].map(quote).join(" ");
  writeFileSync(launcher, `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  return launcher;
}
