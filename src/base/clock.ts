import { setTimeout as sleep } from "node:timers/promises";

/** A run's source of time. Tests pass in one that does not wait. */
export interface Clock {
  now(): Date;
  /** Ends early, and without an error, once `signal` is aborted. */
  sleep(seconds: number, signal: AbortSignal): Promise<void>;
}

/** Node fires a timer at once if it is set for longer than this. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => new Date(),
  sleep: (seconds, signal) =>
    sleep(Math.min(seconds * 1000, LONGEST_TIMER_MS), undefined, { signal }).catch(() => {}),
};

/** Whether the work ends in time. The time is real, as it is the network's. Work that is late goes on. */
export function endsWithin(work: Promise<unknown>, seconds: number): Promise<boolean> {
  return new Promise((resolve) => {
    // After a stall of this process, the replies that are waiting are read first.
    const timer = setTimeout(
      () => setTimeout(() => resolve(false), 20),
      Math.min(seconds * 1000, LONGEST_TIMER_MS),
    );
    const end = () => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(end, end);
  });
}
