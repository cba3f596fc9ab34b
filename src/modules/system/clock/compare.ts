import * as z from "zod";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { formatDuration } from "../../../base/text/duration.ts";
import { toJson } from "../../../base/values/value.ts";
import { duration, field, flag, integer } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { depthOf, followersOf, leadOverMost, mayStepAlong } from "./site.ts";
import { type Clock, clockShape } from "./status.ts";
import { describeStep, formatOffset } from "./step.ts";

/** At its default `maxslewrate`, chronyd takes this many seconds to slew one away. */
const SLEW = 12;

export interface Limits {
  max_offset_ms: number;
  max_difference: number;
  settle: number;
  trust_server: boolean;
}

interface Fault {
  fault?: string;
  remedy?: "start" | "slew" | "step";
  obstacle?: string;
}

const relation = (behind: number) => `${formatOffset(behind)} ${behind > 0 ? "behind" : "ahead of"}`;

/** Whether its own clock is the time that it is meant to have. */
function isReference(clock: Clock, clocks: Clock[]): boolean {
  const hasUpstream = clock.source !== null || clock.answers?.some(({ peer }) => !peer);
  const isTop =
    clock.servers.length === 0 || (followersOf(clock, clocks).length > 0 && depthOf(clock, clocks) === 0);
  return clock.state !== "unused" && clock.local && !hasUpstream && isTop;
}

function chronyFault(clock: Clock, reference: boolean, { max_offset_ms, settle }: Limits): Fault {
  const { state, source, behind, answers, servers } = clock;
  if (state === "stopped") return { fault: "chronyd is not running", remedy: "start" };
  if (state === "silent") return { fault: "chronyd does not answer", remedy: "start" };
  if (state === "unused" || reference) return {};
  if (source === null) {
    const named = servers.join(", ") || "it has no server";
    const obstacle = `No time source answers (${named}), so a restart would not help. Mend the source, the way to its UDP port 123, or chrony's configuration`;
    return {
      fault: `chronyd follows no source${clock.local ? ", and serves its own clock" : ""}`,
      ...(answers?.length === 0 ? { obstacle } : { remedy: "start" }),
    };
  }
  const limit = max_offset_ms / 1000;
  const isOff = Math.abs(behind) > limit;
  // The daemon may not poll for many minutes after someone has set the clock. A slew goes on while we measure.
  const agrees = (answer: { behind: number }) =>
    isOff ? Math.abs(answer.behind - behind) <= 1 : Math.abs(answer.behind) <= limit;
  const [first] = answers ?? [];
  if (first && !answers?.some(agrees))
    return {
      fault: `The clock is ${relation(first.behind)} ${first.name}, and chronyd has not noticed`,
      remedy: "start",
    };
  if (!isOff) return {};
  return {
    fault: `The clock is ${relation(behind)} its source, ${source}`,
    remedy: Math.abs(behind) * SLEW < settle ? "slew" : "step",
  };
}

function questionFor(clock: Clock, clocks: Clock[], remedy: Fault["remedy"]) {
  const step = remedy === "step" ? clock.behind : remedy === "start" ? (clock.start_step ?? "unknown") : 0;
  const along = remedy === "start" ? mayStepAlong(clock, clocks).map(({ host }) => host) : [];
  const sentences = [
    remedy === "step" &&
      `The clock of ${clock.host} is to be stepped ${describeStep(step)}, since slewing takes at least ${formatDuration(Math.abs(clock.behind) * SLEW)}.`,
    remedy === "start" &&
      step !== 0 &&
      `A start of chronyd on ${clock.host} may step its clock ${describeStep(step)}.`,
    along.length > 0 &&
      `Once ${clock.host} answers, chronyd may step the clock of ${along.join(", ")} by itself.`,
    step !== "unknown" && step < 0 && "After a large step back, Ceph's daemons need a restart.",
  ].filter(Boolean);
  return {
    question: sentences.join(" ") || null,
    // The offset drifts a little while the question is open.
    max_step: step === "unknown" || step === 0 ? 0 : Math.ceil(Math.abs(step) * 1.05 + 0.5),
    unknown_step: step === "unknown",
  };
}

/** Whether chronyd's own word is too little to call the clock right. */
function needsMeasuring(clock: Clock, clocks: Clock[], reference: boolean, limits: Limits): boolean {
  if (clock.state !== "running" || clock.answers !== null) return false;
  if (reference) return clock.servers.length > 0;
  return clocks.length === 1 || leadOverMost(clock, clocks, limits.max_offset_ms / 1000) !== undefined;
}

export function judge(clock: Clock, clocks: Clock[], limits: Limits) {
  const reference = isReference(clock, clocks);
  const own = chronyFault(clock, reference, limits);
  const lead = leadOverMost(clock, clocks, limits.max_difference);
  const apart = lead === undefined ? undefined : `The clock is ${relation(-lead)} those of most other hosts`;
  const leadsAstray = reference && followersOf(clock, clocks).length > 0 && !limits.trust_server;
  const obstacle = [
    (own.remedy === "start" || own.obstacle) &&
      clock.config_error &&
      `chronyd would not start: ${clock.config_error}`,
    own.obstacle,
    own.remedy === "start" && !clock.unit && "chronyd has no systemd unit here, so restart it by hand",
    apart && clock.state === "unused" && "chrony does not keep this host's time, so set it right by hand",
    apart &&
      leadsAstray &&
      "This time server has no source, and the others would be set to its time. Set its clock or give it a source; if it is right, add -e trust_server=true",
  ].find(Boolean);
  const faults = [own.fault, apart].filter(Boolean);
  return {
    fault: faults.length > 0 ? `${faults.join(". ")}.` : null,
    remedy: own.remedy ?? null,
    obstacle: obstacle ? `${obstacle}.` : null,
    reference,
    doubtful: faults.length === 0 && needsMeasuring(clock, clocks, reference, limits),
    turn: clock.state === "unused" ? clocks.length : depthOf(clock, clocks),
    ...questionFor(clock, clocks, own.remedy),
  };
}

export const clockCompare = defineModule({
  name: "clock_compare",
  summary: "Judges this host's clock, by what `clock_status` read on it and on the others.",
  notes: `Returns:

| Field | Meaning |
|---|---|
| \`fault\` | What is wrong, in words, or none |
| \`remedy\` | \`start\` (or restart) chronyd, let it \`slew\`, \`step\` the clock, or none |
| \`obstacle\` | Why a person must act first, or none |
| \`question\` | What a person must agree to, if the remedy may step this clock or a follower's; or none |
| \`max_step\`, \`unknown_step\` | That step, as \`chrony_start\` takes it |
| \`reference\` | Whether it rightly serves its own clock: it has no server, or is the top one of these hosts and reaches none |
| \`doubtful\` | Whether it shows no fault, but should be read again with \`measure\`: it differs from most other hosts, has none to compare with, or follows none of its servers |
| \`turn\` | A number to sort by, so that each time server comes before its clients |`,
  example: `- clock_compare: { clocks: "{{ ansible_play_hosts | map('extract', hostvars, 'clock') | list }}" }\n  register: verdict`,
  fields: {
    clocks: field(
      "list",
      "The results of `clock_status`, this host's among them.",
      "a list of results of clock_status",
      (value) => z.array(clockShape).safeParse(toJson(value)).data,
    ),
    max_offset_ms: integer("How many milliseconds a clock may be from its source.").default(50),
    max_difference: duration("How far a clock may be from those of most other hosts.").default(5),
    settle: duration("An offset that takes longer than this to slew needs a step.").default(300),
    trust_server: flag("A time server with no source is right, even if most hosts differ.").default(false),
  },
  effect: "none",
  inspect: async (_, { hostName }) => hostName,
  plan({ clocks, ...limits }, hostName) {
    const clock = clocks.find(({ host }) => host === hostName);
    if (!clock) throw new TaskFailure(`clocks has no result of ${hostName}`);
    return { result: judge(clock, clocks, limits) };
  },
});
