import * as z from "zod";
import type { Command } from "../../base/shell.ts";
import type { Dict } from "../../base/values/value.ts";
import { scriptSchema } from "../../host/script.ts";
import type { Ref } from "./metadata.ts";
import type { Write } from "./write.ts";

const ACTIONS = ["create", "edit", "delete", "evict", "restart"] as const;

export interface PlannedObject {
  kind: "object";
  action: (typeof ACTIONS)[number];
  /** See `Api`. */
  client: Command;
  ref: Ref;
  before?: Dict;
  /** As the server's dry run gave it. */
  after?: Dict;
  /** Pinned to `before`. */
  write: Write;
  /** How long an eviction waits for its budget, and an undo for the pods. */
  seconds: number;
  /** Shown with the change. */
  caveat?: string;
}

// The objects themselves stay on the host, and so does the resource version: a status that moves on
// while the operator reads the prompt is no reason to ask again.
export const objectChangeSchema = z.object({
  kind: z.literal("object"),
  action: z.enum(ACTIONS),
  client: scriptSchema,
  ref: z.object({
    apiVersion: z.string(),
    kind: z.string(),
    plural: z.string(),
    namespace: z.string().optional(),
    name: z.string(),
  }),
  /** Of a new object, it is known once that is created. */
  uid: z.string().optional(),
  /** For an edit. */
  fields: z.array(z.string()).optional(),
  /** If it is of one field, with short values. */
  values: z.object({ from: z.string(), to: z.string() }).optional(),
  diff: z.string().optional(),
  /** Checksums of those fields' values. Absent if one may be a secret. */
  sums: z.object({ from: z.string(), to: z.string() }).optional(),
  /** Why it cannot be undone. */
  final: z.string().optional(),
  /** For a workload whose pods the undo waits for. `starts`: the undo brings about new pods. */
  rollout: z
    .object({
      seconds: z.number(),
      wasReady: z.boolean(),
      starts: z.boolean(),
      oldPods: z.number().optional(),
    })
    .optional(),
  caveat: z.string().optional(),
});

export type ObjectChange = z.infer<typeof objectChangeSchema>;

export const objectChangeIn = (change: unknown) => objectChangeSchema.safeParse(change).data;
