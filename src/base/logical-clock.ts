import type { Clock } from "./clock.ts";

/** Later than this, a time has no four-digit year for long, and would not sort as text. */
const LATEST = Date.parse("9000-01-01T00:00:00Z");

/**
 * The time by which events are put in order. It is the wall clock's for as long as that is past every time
 * that it has given or heard of. Otherwise it goes on from the latest of those, at the wall clock's pace.
 */
export class LogicalClock {
  private ahead = 0;
  private latest = 0;

  constructor(private readonly wall: Clock) {}

  /** In milliseconds. */
  read(): { wall: number; logical: number } {
    const wall = this.wall.now().getTime();
    if (wall + this.ahead < this.latest) this.ahead = this.latest + 1 - wall;
    this.latest = wall + this.ahead;
    return { wall, logical: this.latest };
  }

  /** Every reading from now on is later than this time. What is no time is passed over. */
  moveBeyond(time: number): void {
    if (time < LATEST) this.latest = Math.max(this.latest, time + 1);
  }
}
