import * as z from "zod";
import { groupBy } from "../../../base/group.ts";
import { type Command, sh, shellCode } from "../../../base/shell.ts";
import type { Shell } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import functions from "./survey.sh?raw";

/** A script that may call the functions of survey.sh. */
export const withSurvey = (script: Command) => sh`${shellCode(functions)}${script}`;

const all = z.array(z.string()).default([]);
/** The first value that is not empty. */
const one = all.transform((values) => values.find(Boolean) ?? "");
const number = one.transform((value) => Number(value) || 0);

const recordSchema = z.object({
  Kind: one,
  // The host.
  Endpoints: one,
  Ca: one,
  Cert: one,
  Key: one,
  Path: one,
  Client: one,
  Listener: one,
  Hidden: all,
  // A process, a static pod's manifest, or k3s.
  Running: one,
  Arguments: one,
  Variables: one,
  Service: one,
  ProcessState: one,
  Manifest: one,
  Datastore: one,
  // A unit, in systemd's words.
  Id: one,
  LoadState: one,
  UnitFileState: one,
  ActiveState: one,
  Result: one,
  MainPID: number,
  ExecStart: one,
  Environment: one,
  VariableFile: all,
  FragmentPath: one,
  DropInPaths: one,
  // Its latest run, with times in seconds.
  InvocationID: one,
  Age: number,
  Logged: number,
  Changed: number,
});

/** One of the records that survey.sh prints. What it lacks is empty. */
export type SurveyRecord = z.infer<typeof recordSchema>;

export function parseRecord(text: string): SurveyRecord {
  const byKey = groupBy([...text.matchAll(/^(\w+)=(.*?)\t?$/gm)], ([, key]) => key);
  return recordSchema.parse(
    Object.fromEntries([...byKey].map(([key, lines]) => [key, lines.map(([, , value]) => value)])),
  );
}

export const serviceName = (unit: string) => `${unit.replace(/\.service$/, "")}.service`;

export class Survey {
  private readonly records: (SurveyRecord & { text: string })[];

  constructor(printed: string) {
    this.records = printed.split("\n\n").map((text) => ({ ...parseRecord(text), text }));
  }

  static async of(host: Shell, unit: string): Promise<Survey> {
    const surveyed = await host.run(withSurvey(sh`survey ${serviceName(unit)}`));
    return new Survey(outputOf(surveyed, "look for etcd"));
  }

  get host() {
    return this.all("host")[0] ?? { ...parseRecord(""), text: "" };
  }

  all(kind: "host" | "process" | "unit" | "manifest" | "embedded" | "api" | "k3s") {
    return this.records.filter(({ Kind }) => Kind === kind);
  }
}

/** Bytes free in a folder, or where it would be made. */
export async function roomIn(host: Shell, folder: string | null): Promise<number | undefined> {
  if (folder === null) return undefined;
  const { stdout } = await host.run(withSurvey(sh`room_in ${folder}`));
  const kibibytes = /(\d+) +\d+% /.exec(`${stdout}`)?.[1];
  return kibibytes === undefined ? undefined : Number(kibibytes) * 1024;
}
