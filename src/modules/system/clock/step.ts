import { formatDuration } from "../../../base/text/duration.ts";
import type { Answer, Chrony } from "./read.ts";

/** The daemon measures again, so an offset that is nearly at its threshold may be over it. */
const MARGIN = 0.8;

/** By how many seconds a start of chronyd may step the clock forward: 0 if it will not. */
export function stepAtStart({ config, setsFromRtc }: Chrony, answers: Answer[]): number | "unknown" {
  if (!config || setsFromRtc) return "unknown";
  const threshold = Math.min(config.makestep?.threshold ?? Infinity, config.firstStep ?? Infinity);
  if (threshold === Infinity || (config.sources.length === 0 && !config.hasRefclock)) return 0;
  if (config.hasRefclock || answers.length === 0) return "unknown";
  const [worst = 0] = answers
    .map(({ behind }) => behind)
    .sort((one, other) => Math.abs(other) - Math.abs(one));
  return Math.abs(worst) > threshold * MARGIN ? worst : 0;
}

export const formatOffset = (seconds: number) =>
  Math.abs(seconds) < 1 ? `${Math.round(Math.abs(seconds) * 1000)} ms` : formatDuration(Math.abs(seconds));

export const describeStep = (step: number | "unknown") =>
  step === "unknown"
    ? "by an amount that could not be measured"
    : `${step > 0 ? "forward" : "back"} by ${formatOffset(step)}`;
