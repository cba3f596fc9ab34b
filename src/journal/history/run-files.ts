import { closeSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { syncPath } from "../journal.ts";
import { remove } from "./retired-folder.ts";
import { JOURNAL, lockFolder, OVERVIEW, readPart, replaceFile } from "./run-folder.ts";
import type { RunFiles } from "./store.ts";

// Reads and writes a run's folder as a whole.

const SITE = "site.json";
/** The others are this machine's own. */
const travels = (file: string) => file.endsWith(".json") && file !== OVERVIEW && file !== SITE;

function filesOf(copies: RunFiles["copies"]): [file: string, text: string][] {
  return Object.entries(copies)
    .map(([name, text]): [string, string] => [`${name}.json`, text])
    .filter(([file]) => travels(file));
}

export function readCopies(folder: string): RunFiles["copies"] {
  const files = readdirSync(folder).filter(travels).sort();
  return Object.fromEntries(
    files.map((file) => [basename(file, ".json"), readFileSync(join(folder, file), "utf8")]),
  );
}

/** The folder appears whole or not at all. */
export function createFolder(folder: string, { journal, copies }: RunFiles, site?: string): void {
  // Two commands may fetch one run at the same moment.
  const draft = join(dirname(folder), `.${basename(folder)}${process.pid}`);
  const write = (name: string, content: string | Buffer) =>
    writeFileSync(join(draft, name), content, { mode: 0o600, flush: true });
  try {
    mkdirSync(draft, { recursive: true, mode: 0o700 });
    for (const [file, text] of filesOf(copies)) write(file, text);
    if (site !== undefined) write(SITE, site);
    write(JOURNAL, journal);
    syncPath(draft);
    renameSync(draft, folder);
    syncPath(dirname(folder));
  } catch (error) {
    try {
      remove(draft);
    } catch {
      // A later prune removes it.
    }
    throw error;
  }
}

/** The journal goes last, so a folder that is left half way is fetched again. */
export function updateFolder(folder: string, { journal, copies }: RunFiles): void {
  const lock = lockFolder(folder);
  try {
    const ours = readPart(join(folder, JOURNAL));
    if (!journal.subarray(0, ours.length).equals(ours))
      replaceFile(join(folder, `replaced-${ours.length}.jsonl`), ours);
    for (const [file, text] of filesOf(copies)) replaceFile(join(folder, file), text);
    remove(join(folder, OVERVIEW));
    replaceFile(join(folder, JOURNAL), journal);
    syncPath(folder);
  } finally {
    closeSync(lock);
  }
}
