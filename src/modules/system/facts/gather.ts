import { sh, shellCode } from "../../../base/shell.ts";
import { credentialsInLine } from "../../../base/text/credentials.ts";
import { type Data, type Dict, toValue } from "../../../base/values/value.ts";
import type { HostReader } from "../../../host/reader.ts";
import { listingOf } from "../../../host/replies/output.ts";
import { expanding } from "../../commands/words.ts";
import { common } from "./common.ts";
import { devices } from "./devices.ts";
import { mounts } from "./hardware.ts";
import { interfaces } from "./interfaces.ts";
import { local } from "./local.ts";
import { machine } from "./machine.ts";
import type { FactGroup } from "./names.ts";
import commonScript from "./scripts/common.sh?raw";
import devicesScript from "./scripts/devices.sh?raw";
import interfacesScript from "./scripts/interfaces.sh?raw";
import localScript from "./scripts/local.sh?raw";
import machineScript from "./scripts/machine.sh?raw";
import mountsScript from "./scripts/mounts.sh?raw";
import pythonScript from "./scripts/python.sh?raw";
import functions from "./scripts/sections.sh?raw";
import systemScript from "./scripts/system.sh?raw";
import { Sections } from "./sections.ts";
import { python, system } from "./system.ts";

export const FACT_PATH = "/etc/ansible/facts.d";

const GROUPS: Record<
  FactGroup,
  [script: string, read: (host: Sections) => Record<string, Data | undefined>]
> = {
  common: [commonScript, common],
  system: [systemScript, system],
  python: [pythonScript, python],
  mounts: [mountsScript, mounts],
  devices: [devicesScript, devices],
  machine: [machineScript, machine],
  interfaces: [interfacesScript, interfaces],
  local: [localScript, local],
};

/** The values in the login's environment that are, or hold, a credential. */
export function credentialsInFacts(facts: Dict): string[] {
  const env = facts.get("env");
  return [...(env instanceof Map ? env : [])].flatMap(([name, value]) =>
    typeof value === "string" && credentialsInLine(`${name}=${value}`).length > 0 ? value : [],
  );
}

export async function gatherFacts(host: HostReader, group: FactGroup, factPath = FACT_PATH): Promise<Dict> {
  const [script, read] = GROUPS[group];
  // What a host lacks is a fact too, so only a script that could not get to its end has failed.
  const code = sh`${shellCode(functions)}folder=${expanding(factPath)}\n${shellCode(script)}exit 0`;
  const facts = read(new Sections(await listingOf(host, code, "gather facts")));
  return new Map(
    Object.entries(facts).flatMap(([name, value]) => (value === undefined ? [] : [[name, toValue(value)]])),
  );
}
