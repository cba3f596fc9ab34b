import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { cacheFolder } from "./cache/cache.ts";
import { layersFor, type Packages } from "./cache/layers.ts";
import type { RunOptions } from "./host.ts";
import { checkout } from "./lab.ts";
import { finished, quote, type Result } from "./machine/process.ts";

export interface Tools {
  /** An executable on this machine that runs the program. */
  path(program: string): string;
  run(argv: [string, ...string[]], options?: Omit<RunOptions, "user">): Promise<Result>;
}

/** Programs from the cache, to run as references without booting a lab. See machine/toolbox.sh. */
export async function tools(packages: Packages = {}): Promise<Tools> {
  const layers = (await layersFor(packages)).map((layer) => `${layer}/root`).join(":");
  const toolbox = [join(import.meta.dirname, "machine/toolbox.sh"), cacheFolder, layers, checkout];
  return {
    path(program) {
      const script = `#!/bin/sh\nexec unshare --mount sh ${[...toolbox, program].map(quote).join(" ")} "$@"\n`;
      const folder = join(
        cacheFolder,
        "launchers",
        createHash("sha256").update(script).digest("hex").slice(0, 12),
      );
      const launcher = join(folder, basename(program));
      mkdirSync(folder, { recursive: true });
      writeFileSync(`${launcher}.${process.pid}`, script, { mode: 0o755 });
      renameSync(`${launcher}.${process.pid}`, launcher);
      return launcher;
    },
    run(argv, { env, cwd, input = "" } = {}) {
      const child = spawn("unshare", ["--mount", "sh", ...toolbox, ...argv], {
        cwd,
        env: { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR, ...env },
      });
      const result = finished(child);
      child.stdin.end(input);
      return result;
    },
  };
}
