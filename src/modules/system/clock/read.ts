import * as z from "zod";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { library } from "../../../host/shell.ts";
import { parseParagraphs } from "../../services/systemctl.ts";
import source from "./chrony.sh?raw";
import { type Config, parseConfig } from "./config.ts";

const FUNCTIONS = library(source);
const SECONDS = 25;
const LOCAL_REFERENCE = "7F7F0101";

const number = z
  .string()
  .regex(/^[-+]?\d+(\.\d+)?$/)
  .transform(Number);
const word = z.string();
const trackingShape = z
  .tuple([word, word, number, number, number, number, word, word, word, word, word, word, number, word])
  .transform(([reference, , , , behind, , , , , , , , interval, leap]) => ({
    reference,
    behind,
    interval,
    leap,
  }));
const sourceShape = z
  .tuple([word, word, word, number, number, number], word)
  .transform(([mode, state, address, , , reach]) => ({ mode, state, address, reach }));

export interface Chrony {
  /** `unused`: not installed, not enabled, or another daemon keeps the time. `silent`: it runs and does not answer. */
  state: "unused" | "stopped" | "silent" | "running";
  unit?: string;
  /** The host's name and addresses. */
  names: string[];
  /** Absent if chronyd refuses it, or is too old to print it. */
  config?: Config;
  configError?: string;
  /** With `-s`, a start sets the clock from the hardware clock or the drift file. */
  setsFromRtc: boolean;
  /** The addresses of the running daemon's servers. */
  servers: string[];
  /** The one that it follows, and still hears from. */
  source?: string;
  /** It serves its own clock, under `local`, and then calls itself synchronised. */
  isLocal: boolean;
  /** Seconds that the clock is behind, as far as the daemon knows. */
  behind: number;
  hasUpdated: boolean;
}

function parseUnits(printed: string) {
  const units = parseParagraphs(printed).map((unit) => ({
    id: unit.Id ?? "",
    isLoaded: unit.LoadState === "loaded",
    state: unit.ActiveState,
    isEnabled: unit.UnitFileState?.startsWith("enabled") === true,
  }));
  const own = units.filter(({ id, isLoaded }) => id.startsWith("chrony") && isLoaded);
  return {
    own: own.find(({ state }) => state !== "inactive") ?? own.find(({ isEnabled }) => isEnabled) ?? own[0],
    hasRival: units.some(({ id, state }) => !id.startsWith("chrony") && state === "active"),
  };
}

export function parseSurvey(printed: string): Chrony {
  const sections = new Map(
    printed.split("\n== ").map((part) => [part.split("\n", 1)[0], part.replace(/^.*\n?/, "").trim()]),
  );
  const { own, hasRival } = parseUnits(sections.get("units") ?? "");
  const [first = [], ...rest] = (sections.get("daemon") ?? "").split("\n").map((line) => line.split(","));
  const tracking = trackingShape.safeParse(first).data;
  if (!tracking && first.length > 5) throw new TaskFailure(`cannot read chronyc's tracking: ${first}`);
  const sources = rest.flatMap((fields) => sourceShape.safeParse(fields).data ?? []);
  const selected = sources.find(({ state, reach }) => state === "*" && reach > 0);
  const isLocal = tracking?.reference === LOCAL_REFERENCE;
  const [config, refusal] = [sections.get("config"), sections.get("refusal")];

  const isWanted = own && !hasRival && (own.isEnabled || own.state !== "inactive");
  const runs = own?.state === "active" || sections.get("process")?.includes("chronyd");
  const idle = runs ? "silent" : isWanted ? "stopped" : "unused";
  return {
    state: tracking ? "running" : idle,
    unit: own?.id,
    names: sections.get("names")?.split(/\s+/) ?? [],
    config: config === undefined ? undefined : parseConfig(config),
    configError: /Fatal error : (.*)/.exec(refusal ?? "")?.[1],
    setsFromRtc: /[ "'=]-[46dmnrRx]*s[46dmnrRx]*(?![^\s"';])/.test(sections.get("options") ?? ""),
    servers: sources.filter(({ mode }) => mode === "^").map(({ address }) => address),
    source: isLocal || tracking?.leap === "Not synchronised" ? undefined : selected?.address,
    isLocal,
    behind: tracking?.behind ?? 0,
    hasUpdated: (tracking?.interval ?? 0) > 0,
  };
}

export async function readChrony(host: HostReader): Promise<Chrony> {
  const output = await host.run({ script: sh`${FUNCTIONS}survey`, seconds: SECONDS });
  const chrony = parseSurvey(outputOf(output, "read chrony"));
  if (chrony.state === "silent" && (await host.identity()).uid !== 0)
    throw new TaskFailure("chronyd does not answer this user; it needs -b, or become");
  return chrony;
}

export interface Answer {
  name: string;
  isPeer: boolean;
  /** Seconds that the host's clock is behind this source. */
  behind: number;
}

/** A real request to each source. One by one, since a start may follow whichever answers first. */
export async function askSources(host: HostReader, config: Config | undefined): Promise<Answer[]> {
  if (!config?.sources.length) return [];
  const asks = config.sources.map(
    ({ directive }, index) => sh`ask ${index} ${directive} ${config.access} &\n`,
  );
  const output = await host.run({ script: sh`${FUNCTIONS}${asks}wait`, seconds: SECONDS });
  const printed = outputOf(output, "ask the time sources");
  return config.sources.flatMap(({ name, isPeer }, index) => {
    const behind = number.safeParse(new RegExp(`^${index} wrong by (.*)`, "m").exec(printed)?.[1]).data;
    return behind === undefined ? [] : [{ name, isPeer, behind }];
  });
}

/** This machine's time, in a way that no step of its own clock disturbs. */
const now = () => (performance.timeOrigin + performance.now()) / 1000;

/** Bounds on how far the host's clock is ahead of this machine's. A slow link only widens them. */
export async function readLead(host: HostReader, samples: number): Promise<[number, number]> {
  let [least, most] = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  await host.identity();
  for (let sample = 0; sample < samples; sample++) {
    const sent = now();
    const printed = outputOf(await host.run({ script: sh`date +%s.%N`, seconds: SECONDS }), "read the clock");
    const time = Number.parseFloat(printed);
    if (Number.isNaN(time)) throw new TaskFailure(`cannot read the clock: date printed ${printed}`);
    // Busybox's date may give only whole seconds.
    const coarseness = /\.\d{9}/.test(printed) ? 0 : 1;
    [least, most] = [Math.max(least, time - now()), Math.min(most, time + coarseness - sent)];
  }
  return [Math.min(least, most), Math.max(least, most)];
}
