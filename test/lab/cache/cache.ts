import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Need, need } from "../machine/needs.ts";
import { finished, LabError } from "../machine/process.ts";

export const cacheFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "runbook-lab");

interface Recipe {
  /** Starts the entry's folder name. */
  kind: string;
  /** Told to the user when the entry has to be made. */
  doing: string;
  /** What the machine must have to make the entry. One that is already made works without. */
  needs?: Need;
  /** A script beside this file. It runs in the new entry, with `$CACHE` set. */
  script: string;
  args: string[];
}

/** Makes an entry unless it exists, and returns its name. The name covers the script's text and arguments. */
export async function cached({ kind, doing, needs, script, args }: Recipe): Promise<string> {
  const path = join(import.meta.dirname, script);
  const digest = createHash("sha256").update(readFileSync(path)).update(JSON.stringify(args));
  const name = `${kind}-${digest.digest("hex").slice(0, 12)}`;
  if (existsSync(join(cacheFolder, name))) return name;

  if (needs) need(needs);
  mkdirSync(cacheFolder, { recursive: true });
  process.stderr.write(`lab: ${doing} (once, into ${cacheFolder})\n`);
  const fill = spawn("sh", [join(import.meta.dirname, "fill.sh"), name, path, ...args], {
    env: { ...process.env, CACHE: cacheFolder, LC_ALL: "C.UTF-8" },
    stdio: "pipe",
  });
  fill.stdin.end();
  const { code, stdout, stderr } = await finished(fill);
  if (code !== 0) throw new LabError(`${doing} failed:\n${(stdout + stderr).slice(-3000)}`);
  return name;
}
