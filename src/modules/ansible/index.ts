import type { Module } from "../module.ts";
import { assert } from "./assert.ts";
import { command } from "./command.ts";
import { debug } from "./debug.ts";
import { fail } from "./fail.ts";
import { finding } from "./finding.ts";
import { includeVars } from "./include-vars.ts";
import { pause } from "./pause.ts";
import { ping } from "./ping.ts";
import { probe } from "./probe.ts";
import { raw } from "./raw.ts";
import { setFact } from "./set-fact.ts";
import { shell } from "./shell.ts";

export const ansibleModules: Module[] = [
  assert,
  command,
  debug,
  fail,
  finding,
  includeVars,
  pause,
  ping,
  probe,
  raw,
  setFact,
  shell,
];
