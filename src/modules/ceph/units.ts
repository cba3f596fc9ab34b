import * as z from "zod";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh, shellCode } from "../../base/shell.ts";
import { parseJson } from "../../base/values/parse.ts";
import type { HostReader } from "../../host/reader.ts";
import { lastErrorLine } from "../commands/program-output.ts";
import { parseParagraphs } from "../services/systemctl.ts";
import { HAS_ONLY_READER_KEY } from "./client.ts";
import functions from "./units.sh?raw";

const UNIT_STATES = ["running", "failed", "stopped", "stopping"] as const;

/** One daemon as systemd sees it. */
export const unitSchema = z.object({
  name: z.string(),
  unit: z.string(),
  /** Only cephadm's units name their cluster. */
  fsid: z.string().nullable(),
  state: z.enum(UNIT_STATES),
  result: z.string(),
  /** systemd's ID of its latest run. */
  run: z.string(),
  /** Seconds since it was started. */
  age: z.number(),
  hold: z.enum(["masked", "maintenance", "disabled"]).nullable(),
});

export type Unit = z.infer<typeof unitSchema>;

export interface Survey {
  configured: boolean;
  hostname: string;
  fsid: string | null;
  readOnly: boolean;
  units: Unit[];
}

type Properties = Record<string, string | undefined>;

function stateOf({ ActiveState, SubState }: Properties): Unit["state"] {
  if (ActiveState === "failed" || SubState?.startsWith("auto-restart")) return "failed";
  if (ActiveState === "inactive") return "stopped";
  return ActiveState === "deactivating" ? "stopping" : "running";
}

function holdOf({ LoadState, UnitFileState, Maintenance }: Properties): Unit["hold"] {
  if (LoadState === "masked" || UnitFileState?.startsWith("masked")) return "masked";
  if (Maintenance) return "maintenance";
  return UnitFileState === "disabled" ? "disabled" : null;
}

export function parseSurvey(text: string): Survey {
  const [host = {}, ...daemons] = parseParagraphs(text);
  const fsid = host.Fsid || null;
  const units = daemons
    .filter((one) => one.LoadState !== "not-found" && (!one.Fsid || !fsid || one.Fsid === fsid))
    .map((one) =>
      unitSchema.parse({
        name: one.Daemon,
        unit: one.Unit,
        fsid: one.Fsid || null,
        state: stateOf(one),
        result: one.Result ?? "",
        run: one.InvocationID ?? "",
        age: Math.round(Number(host.Uptime) - Number(one.InactiveExitTimestampMonotonic ?? 0) / 1e6),
        hold: holdOf(one),
      }),
    );
  return {
    configured: host.Configured !== undefined,
    hostname: host.Hostname ?? "",
    fsid,
    readOnly: host.ReadOnly !== undefined,
    // When cephadm adopts a daemon, the package's folder may stay behind.
    units: units.filter(
      ({ name, fsid }) => fsid || !units.some((other) => other.name === name && other.fsid),
    ),
  };
}

/** A script that may call the functions of units.sh. */
export const withUnitFunctions = (script: Command) => sh`${shellCode(functions)}\n${script}`;

export async function surveyHost(host: HostReader): Promise<Survey> {
  const output = await host.run(
    withUnitFunctions(sh`${HAS_ONLY_READER_KEY} && echo ReadOnly=yes; survey_ceph`),
  );
  if (output.code !== 0) throw new TaskFailure(`cannot list Ceph's daemons: ${lastErrorLine(output)}`);
  return parseSurvey(`${output.stdout}`);
}

export async function findUnit(host: HostReader, name: string): Promise<Unit> {
  const unit = (await surveyHost(host)).units.find((one) => one.name === name);
  if (!unit) throw new TaskFailure(`this host has no unit for ${name}`);
  return unit;
}

/** What the host's running monitor says of itself, such as `probing`. Its socket answers without a quorum. */
export async function askOwnMonitor(
  host: HostReader,
  units: Unit[],
  seconds: number,
): Promise<string | null> {
  const monitor = units.find(({ name, state }) => name.startsWith("mon.") && state === "running");
  if (!monitor) return null;
  const socket = `/run/ceph/${monitor.fsid ? `${monitor.fsid}/` : ""}ceph-${monitor.name}.asok`;
  const { stdout } = await host.run(sh`timeout -k 2 ${seconds} ceph --admin-daemon ${socket} mon_status`);
  return parseJson(z.object({ state: z.string() }), `${stdout}`)?.state ?? null;
}
