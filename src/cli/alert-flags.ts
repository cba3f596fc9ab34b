import { X509Certificate } from "node:crypto";
import type { Command } from "commander";
import { Refusal } from "../base/errors/problem.ts";
import { LIMITS } from "../base/limits.ts";
import { readTextFile } from "../base/text/file.ts";
import { findPlaybook } from "../playbook/catalogue.ts";
import { type Candidate, loadCandidates } from "../playbook/diagnose/candidates.ts";
import { parseExtraVars } from "../playbook/inputs.ts";
import { loadPlaybook } from "../playbook/load/load.ts";
import { pathFrom } from "../playbook/paths.ts";
import { Sources } from "../playbook/sources.ts";
import type { Alertmanager } from "../runs/diagnose/alerts.ts";
import { collect, seconds, type VariableFlags } from "./flags.ts";
import { readSecretLine, urlOf } from "./secret-url.ts";

const ANSWER_SECONDS = 10;

export interface AlertFlags extends VariableFlags {
  alertmanager?: string;
  alertmanagerTokenFile?: string;
  alertmanagerCa?: string;
  alertmanagerTimeout?: number;
  allow?: string[];
}

/** What `respond` and a schedule of it have in common. */
export function alertFlags(command: Command): Command {
  return command
    .option("--alertmanager <url>", "Alertmanager's URL, or @FILE with that in it")
    .option("--alertmanager-token-file <file>", "send the bearer token that is in this file")
    .option("--alertmanager-ca <file>", "trust only the authorities in this PEM file")
    .option(
      "--alertmanager-timeout <duration>",
      `how long it may take to answer (default: ${ANSWER_SECONDS}s)`,
      seconds,
    )
    .option("--allow <playbooks>", "apply these, as in a,b, if they are confirmed; repeatable", collect);
}

function authoritiesIn(file: string): string {
  const text = readTextFile(pathFrom(process.cwd(), file), LIMITS.playbookBytes);
  try {
    new X509Certificate(text);
  } catch {
    throw new Refusal({
      message: "the file of --alertmanager-ca holds no certificate in PEM",
      place: { file },
    });
  }
  return text;
}

export function alertmanagerOf(flags: AlertFlags): Alertmanager {
  const { alertmanager, alertmanagerTokenFile: tokenFile, alertmanagerCa: ca } = flags;
  if (alertmanager === undefined)
    throw new Refusal({
      message: "say where Alertmanager is",
      hint: "as in --alertmanager http://localhost:9093",
    });
  const url = urlOf(alertmanager, "--alertmanager");
  if (ca !== undefined && url.protocol !== "https:")
    throw new Refusal({ message: "--alertmanager-ca needs a URL that starts with https://" });
  return {
    url,
    seconds: flags.alertmanagerTimeout ?? ANSWER_SECONDS,
    token: tokenFile === undefined ? undefined : readSecretLine(tokenFile, "--alertmanager-token-file"),
    authorities: ca === undefined ? undefined : authoritiesIn(ca),
  };
}

/** The playbooks that name an alert, and of those the ones that `--allow` names. */
export function respondersOf({ allow = [], extraVars = [] }: AlertFlags) {
  const given = parseExtraVars(extraVars);
  const files = allow
    .flatMap((list) =>
      list
        .split(",")
        .map((name) => name.trim())
        .filter(Boolean),
    )
    .map(findPlaybook);
  const { candidates, unloadable } = loadCandidates(given, files);
  const allowed = files.map((file): Candidate => {
    const candidate = candidates.find(({ playbook }) => playbook.file === file);
    // One that is not among them does not load, and this says why.
    const { name, alerts, detect } = candidate?.playbook ?? loadPlaybook(file, new Sources(), given);
    if (candidate && alerts.length > 0 && detect.length > 0) return candidate;
    const lack =
      alerts.length === 0 ? "names no alert, so nothing would start it" : "has no detect to confirm an alert";
    throw new Refusal({
      message: `${name} ${lack}`,
      hint: "an allowed playbook needs alerts and detect in its header",
    });
  });
  const responders = candidates.filter(({ playbook }) => playbook.alerts.length > 0);
  return { candidates: responders, allowed: new Set(allowed), unloadable };
}
