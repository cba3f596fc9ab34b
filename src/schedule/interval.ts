import { crc32 } from "node:zlib";

/** The values that a field of the clock takes: `first`, and then every `step`. */
export interface Beat {
  first: number;
  step?: number;
}

const FIELDS = [
  { field: "second", unit: 1, size: 60 },
  { field: "minute", unit: 60, size: 60 },
  { field: "hour", unit: 3600, size: 24 },
] as const;

export type Clock = Record<(typeof FIELDS)[number]["field"], Beat>;

/**
 * The times of day that are `seconds` apart, if they are the same every day. The name sets where they
 * start, since two schedules that always began together would always meet each other's locks.
 */
export function clockTimes(seconds: number, name: string): Clock | undefined {
  const fits = FIELDS.some(({ unit, size }) => seconds % unit === 0 && size % (seconds / unit) === 0);
  if (!fits) return undefined;
  const offset = crc32(name) % Math.min(seconds, 3600);
  const beats = FIELDS.map(({ field, unit, size }) => {
    const step = Math.max(seconds / unit, 1);
    return [field, { first: Math.floor(offset / unit) % size, step: step < size ? step : undefined }];
  });
  return Object.fromEntries(beats) as Clock;
}
