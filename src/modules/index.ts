import { ansibleModules } from "./ansible/index.ts";
import type { Module } from "./module.ts";
import { repairModules } from "./repair.ts";

export const modules: Module[] = [...ansibleModules, ...repairModules];

export function findModule(name: string): Module | undefined {
  return modules.find((module) => module.name === name || module.aliases?.includes(name));
}
