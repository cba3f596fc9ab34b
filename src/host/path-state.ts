import * as z from "zod";

export const pathStateSchema = z.object({
  type: z.enum(["absent", "file", "directory", "link", "other"]),
  /** A file's SHA-256. */
  sum: z.string().optional(),
  /** Where a link points. */
  target: z.string().optional(),
  mode: z.number().optional(),
  uid: z.number().optional(),
  gid: z.number().optional(),
});

/** What stands at a path. A field that is left out is not compared. */
export type PathState = z.infer<typeof pathStateSchema>;

export function stateOf({ type, sum, target, mode, uid, gid }: PathState): PathState {
  return { type, sum, target, mode, uid, gid };
}

/** Whether `actual` is what `expected` describes. */
export function fits(actual: PathState, expected: PathState): boolean {
  const fields = ["type", "sum", "target", "mode", "uid", "gid"] as const;
  return fields.every((field) => expected[field] === undefined || expected[field] === actual[field]);
}

export function octal(mode: number): string {
  return mode.toString(8).padStart(4, "0");
}
