import * as z from "zod";
import type { CommandStarted } from "../events.ts";
import { endingSchema, exitCodeSchema, originShape } from "../schemas.ts";
import {
  findingsOf,
  halfUndoneFixes,
  mayHaveActed,
  type RunState,
  temporaryFixes,
  undoableChanges,
} from "../state.ts";

export const overviewSchema = z.object({
  run: z.string(),
  playbook: z.string(),
  file: z.string(),
  startedAt: z.string(),
  /** The account of the command that is under way or left it as it stands. */
  user: z.string().optional(),
  ...originShape,
  /** The command that is under way or left it as it stands, if that is not the `apply`. */
  latest: z.object({ command: z.string(), ...originShape }).optional(),
  /** Who made its temporary fixes permanent. */
  kept: z.object(originShape).optional(),
  schedule: z.string().optional(),
  inventory: z.array(z.string()).readonly(),
  /** `unfinished`: it is running now, or was killed. */
  ending: z.enum([...endingSchema.options, "unfinished", "damaged"]),
  exitCode: exitCodeSchema.optional(),
  onlyUnchecked: z.literal(true).optional(),
  endedAt: z.string().optional(),
  /** Its clock was behind another's: this is the latest time by that one. */
  logicalAt: z.string().optional(),
  findings: z.number(),
  /** How many tasks the operator skipped, if any. */
  skipped: z.number().optional(),
  /** Hosts that it changed, whether or not that has been undone. */
  changedHosts: z.number(),
  failedHosts: z.number(),
  /** How many of its changes a rollback would undo. */
  undoable: z.number(),
  temporary: z.array(z.object({ play: z.string(), name: z.string(), due: z.string() })),
  /** When the latest of those fixes was made. A clock may be set while a run is at work. */
  lastFixAt: z.string().optional(),
  /** A rollback has left a temporary fix in force, which no longer expires. */
  halfUndone: z.literal(true).optional(),
});

/** A run's summary for listings, so that they need not read every journal. */
export type Overview = z.infer<typeof overviewSchema>;

function latestOf({ command, user, operator = user, machine, reason }: CommandStarted): Overview["latest"] {
  return command === "apply" ? undefined : { command, operator, machine, reason };
}

export function overviewOf(run: string, state: RunState): Overview {
  const { started } = state;
  const { summary, command } = (state.summary && state.decisive) || state;
  const made = [...state.changes.values()].filter(mayHaveActed);
  const temporary = temporaryFixes(state);
  const fixTimes = temporary.map(
    ({ play, due }) => Date.parse(due) - (state.plays.get(play)?.temporary ?? 0) * 1000,
  );
  return {
    run,
    playbook: started?.playbook ?? "",
    file: started?.file ?? "",
    startedAt: started?.at ?? "",
    user: command?.user,
    operator: started?.operator,
    machine: started?.machine,
    reason: started?.reason,
    latest: command && latestOf(command),
    kept: state.keptBy,
    schedule: started?.schedule,
    inventory: started?.inventory ?? [],
    ending: summary?.ending ?? "unfinished",
    exitCode: summary?.exitCode,
    onlyUnchecked: summary?.onlyUnchecked,
    endedAt: summary?.at,
    logicalAt: state.logicalAt,
    findings: findingsOf(state).length,
    skipped: summary?.skipped?.length,
    changedHosts: new Set(made.map(({ intent }) => intent.host)).size,
    failedHosts: state.left.size,
    undoable: undoableChanges(state).length,
    temporary,
    lastFixAt: fixTimes.length > 0 ? new Date(Math.max(...fixTimes)).toISOString() : undefined,
    halfUndone: halfUndoneFixes(state).length > 0 || undefined,
  };
}

/** Whether it has changed a host, and neither reached its end nor been taken back. */
export function isUnfinished({ ending, onlyUnchecked, changedHosts, undoable }: Overview): boolean {
  if (onlyUnchecked) return false;
  if (ending === "failed" || ending === "held") return undoable > 0;
  return changedHosts > 0 && ["unfinished", "interrupted", "needs-person"].includes(ending);
}
