import { formatDuration } from "../../base/text/duration.ts";
import { secondsBetween } from "../layout/text.ts";

const MOST_TICKS = 6;
const TIME_STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600];

/** Round values that cover `low` to `high`. */
export function valueTicks(low: number, high: number): number[] {
  const least = (high - low || 1) / (MOST_TICKS - 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length: count }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

interface Pause {
  askedAt: string;
  at: string;
}

/** Gives the seconds of `pauses`, which follow one another, that lie before a time. */
function pausedBefore(pauses: Pause[]): (until: string) => number {
  const lengthOf = ({ askedAt }: Pause, end: string) => Math.max(secondsBetween(askedAt, end), 0);
  const sums = [0];
  for (const pause of pauses) sums.push((sums.at(-1) ?? 0) + lengthOf(pause, pause.at));
  return (until) => {
    // A rolling run may have a prompt for each host, so the first pause that has not ended is found by halving.
    let [ended, limit] = [0, pauses.length];
    while (ended < limit) {
      const middle = (ended + limit) >> 1;
      if ((pauses[middle]?.at ?? until) < until) ended = middle + 1;
      else limit = middle;
    }
    const open = pauses[ended];
    return (sums[ended] ?? 0) + (open ? lengthOf(open, until) : 0);
  };
}

/** Places times between `from` and `to` on a scale of 0 to 1, as if the clock had stood still during `pauses`. */
export function timeAxis(from: string, to: string, pauses: Pause[] = []) {
  const paused = pausedBefore(pauses);
  const elapsed = (at: string) => secondsBetween(from, at) - paused(at);
  const seconds = Math.max(elapsed(to), 0.1);
  const step =
    TIME_STEPS.find((size) => seconds / size < MOST_TICKS) ??
    Math.ceil(seconds / MOST_TICKS / 86_400) * 86_400;
  return {
    paused: paused(to),
    place: (at: string) => elapsed(at) / seconds,
    ticks: Array.from({ length: Math.floor(seconds / step) + 1 }, (_, index) => ({
      place: (index * step) / seconds,
      label: formatDuration(index * step),
    })),
  };
}
