import type { Module } from "../module.ts";
import { assert } from "./assert.ts";
import { blockinfile } from "./blockinfile.ts";
import { command } from "./command.ts";
import { copy } from "./copy.ts";
import { debug } from "./debug.ts";
import { fail } from "./fail.ts";
import { fetch } from "./fetch.ts";
import { file } from "./file.ts";
import { find } from "./find.ts";
import { includeVars } from "./include-vars.ts";
import { lineinfile } from "./lineinfile.ts";
import { pause } from "./pause.ts";
import { ping } from "./ping.ts";
import { raw } from "./raw.ts";
import { replace } from "./replace.ts";
import { script } from "./script.ts";
import { service } from "./service.ts";
import { serviceFacts } from "./service-facts.ts";
import { setFact } from "./set-fact.ts";
import { setup } from "./setup.ts";
import { shell } from "./shell.ts";
import { slurp } from "./slurp.ts";
import { stat } from "./stat.ts";
import { sysctl } from "./sysctl.ts";
import { systemd } from "./systemd.ts";
import { tempfile } from "./tempfile.ts";
import { template } from "./template.ts";
import { uri } from "./uri.ts";
import { waitFor } from "./wait-for.ts";

export const ansibleModules: Module[] = [
  assert,
  blockinfile,
  command,
  copy,
  debug,
  fail,
  fetch,
  file,
  find,
  includeVars,
  lineinfile,
  pause,
  ping,
  raw,
  replace,
  script,
  serviceFacts,
  service,
  setFact,
  setup,
  shell,
  slurp,
  stat,
  sysctl,
  systemd,
  tempfile,
  template,
  uri,
  waitFor,
];
