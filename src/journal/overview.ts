import { isReversible } from "../base/change.ts";
import type { ExitCode } from "../base/problem.ts";
import type { Ending } from "./events.ts";
import { awaitsUndo, findingsOf, type RunState, temporaryFixes } from "./state.ts";

/** A run in a line: what the history needs, without reading every journal. */
export interface Overview {
  run: string;
  playbook: string;
  file: string;
  startedAt: string;
  user?: string;
  schedule?: string;
  inventory: readonly string[];
  /** `unfinished`: it is running now, or was killed. */
  ending: Ending | "unfinished" | "damaged";
  exitCode?: ExitCode;
  endedAt?: string;
  findings: number;
  /** Hosts that it changed, whether or not that has been undone. */
  changedHosts: number;
  failedHosts: number;
  /** How many of its changes a rollback would undo. */
  undoable: number;
  temporary: { play: string; name: string; due: string }[];
}

export function overviewOf(run: string, state: RunState): Overview {
  const { started, summary, command } = state;
  const made = [...state.changes.values()].filter(({ outcome }) => outcome !== "not-done");
  return {
    run,
    playbook: started?.playbook ?? "",
    file: started?.file ?? "",
    startedAt: started?.at ?? "",
    user: command?.user,
    schedule: started?.schedule,
    inventory: started?.inventory ?? [],
    ending: summary?.ending ?? "unfinished",
    exitCode: summary?.exitCode,
    endedAt: summary?.at,
    findings: findingsOf(state).length,
    changedHosts: new Set(made.map(({ intent }) => intent.host)).size,
    failedHosts: state.left.size,
    undoable: made.filter((record) => awaitsUndo(record) && isReversible(record.change)).length,
    temporary: temporaryFixes(state),
  };
}
