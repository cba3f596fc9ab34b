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

/** Clocks that differ by less than this are taken to agree. */
export const CLOCK_SLACK_MS = 300_000;

/** A longer step may be a slow clock being set right, whose error must not be added to the logical time. */
const LONGEST_STEP_MS = 60_000;

/** Later than this, a time has no four-digit year for long, and would not sort as text. */
const LATEST = Date.parse("9000-01-01T00:00:00Z");

/**
 * The time by which events are put in order. It is the wall clock's for as long as that is past every time
 * that it has given or heard of. Otherwise it goes on from the latest of those, at the wall clock's pace.
 */
export class LogicalClock {
  private ahead = 0;
  private latest = 0;
  private lastWall = 0;

  constructor(private readonly wall: Clock) {}

  /** In milliseconds. */
  read(): { wall: number; logical: number } {
    const wall = this.wall.now().getTime();
    const leap = wall - this.lastWall - LONGEST_STEP_MS;
    if (leap > 0) this.ahead = Math.max(0, this.ahead - leap);
    this.lastWall = wall;
    if (wall + this.ahead < this.latest) this.ahead = this.latest + 1 - wall;
    this.latest = wall + this.ahead;
    return { wall, logical: this.latest };
  }

  /** A reading, as an event records it. */
  stamp(): { logicalAt?: string; at: string } {
    const { wall, logical } = this.read();
    const at = new Date(wall).toISOString();
    return logical === wall ? { at } : { logicalAt: new Date(logical).toISOString(), at };
  }

  /** Every reading from now on is later than this time. What is no time is passed over. */
  moveBeyond(time: number): void {
    if (time < LATEST) this.latest = Math.max(this.latest, time + 1);
  }
}
