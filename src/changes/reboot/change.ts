import * as z from "zod";
import type { Command } from "../../base/shell.ts";

export interface PlannedReboot {
  kind: "reboot";
  /** Asks the host to reboot. */
  command: Command;
  /** How long the new boot may take to answer. */
  seconds: number;
  loginSeconds?: number;
}

/** The boot that it ends is the intent's. */
export const rebootChangeSchema = z.object({
  kind: z.literal("reboot"),
  /** The line that asks for it, for people. */
  command: z.string(),
  seconds: z.number(),
  loginSeconds: z.number().optional(),
  /** The host is the machine that drove the run. */
  ownMachine: z.boolean().optional(),
});

export type RebootChange = z.infer<typeof rebootChangeSchema>;
