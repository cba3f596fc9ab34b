import { existsSync, mkdirSync, readdirSync, rmdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { codeOf, Exit, messageOf, Refusal } from "../base/errors/problem.ts";
import type { Account } from "./machine.ts";
import { isRoot, type ScheduleFile } from "./schedule.ts";

export function thisAccount(): Account {
  return { root: isRoot(), configFolder: resolve(process.env.XDG_CONFIG_HOME || join(homedir(), ".config")) };
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw new Refusal({ message: `cannot read ${folder}: ${messageOf(error)}` }, Exit.failed);
  }
}

export function refuseTaken(files: ScheduleFile[]): void {
  const taken = files.find(({ path }) => existsSync(path));
  if (taken) throw new Refusal({ message: `${taken.path} exists already`, hint: "choose another --name" });
}

export function writeFiles(files: ScheduleFile[]): void {
  for (const { path, text } of files) {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o755 });
      writeFileSync(path, text, { mode: 0o644, flush: true });
    } catch (error) {
      throw new Refusal({ message: `cannot write ${path}: ${messageOf(error)}` }, Exit.failed);
    }
  }
}

export function removeIfEmpty(...folders: string[]): void {
  try {
    for (const folder of folders) rmdirSync(folder);
  } catch {}
}
