import type { Dict } from "../../base/values/value.ts";
import type { Decided } from "../../journal/events.ts";
import type { Include, Meta } from "../../playbook/model.ts";
import type { LoopList } from "../resume/loop-list.ts";
import type { Variables } from "../variables/variables.ts";
import { type ResolvedLoop, resolveLoop } from "./loop.ts";
import { firstFalse, flagOf, textOf } from "./values.ts";

/** One round of an include's loop, on one host. */
export interface Inclusion {
  round: number;
  /** The file or role. */
  target: string;
  locals: Dict;
  /** The seconds to wait before it. */
  pause: number;
}

/** Under `no_log`, an error in the node's keywords is hidden, as one that reads a hidden value is. */
function readNoLog(node: Include | Meta, scope: Variables): void {
  if (flagOf("no_log", node.noLog, scope)) scope.reads.hidden ??= "no_log";
}

/** Whether the `meta` applies to this host. As in Ansible, `run_once` makes no difference to that. */
export function metaKeywords(meta: Meta, scope: Variables): boolean {
  readNoLog(meta, scope);
  flagOf("run_once", meta.runOnce, scope);
  return firstFalse("when", meta.when, scope) === undefined;
}

function loopOf({ loop, when }: Include, scope: Variables, list: LoopList): ResolvedLoop {
  try {
    return loop ? resolveLoop(loop, scope, list) : { rounds: [new Map()], pause: 0 };
  } catch (error) {
    // As in Ansible, a condition may guard a loop over something that is not there.
    if (when.length > 0 && firstFalse("when", when, scope) !== undefined) return { rounds: [], pause: 0 };
    throw error;
  }
}

/** `leads` says whether this host is the one that a `run_once` is for, and `earlier` how it came out before a resume. */
export function includeKeywords(
  include: Include,
  scope: Variables,
  leads: boolean,
  list: LoopList,
  earlier?: Decided["rounds"],
): Inclusion[] {
  readNoLog(include, scope);
  if (flagOf("run_once", include.runOnce, scope) && !leads) return [];
  if (earlier?.length === 0) return [];
  const { rounds, pause } = loopOf(include, scope, list);
  const breakWhen = earlier ? undefined : include.loop?.breakWhen;
  const last = breakWhen
    ? rounds.findIndex((one) => firstFalse("break_when", breakWhen, scope.with(one)) === undefined)
    : -1;
  const earlierRounds = new Map(earlier?.map((one) => [one.round, one]));
  return rounds.slice(0, last < 0 ? undefined : last + 1).flatMap((variables, round) => {
    const inRound = scope.with(variables);
    const chosen = earlierRounds.get(round);
    if (earlier ? !chosen : firstFalse("when", include.when, inRound) !== undefined) return [];
    const target = chosen?.target ?? textOf("the name to include", include.target, inRound) ?? "";
    if (scope.reads.hidden) for (const name of variables.keys()) scope.memory.hidden.add(String(name));
    return [{ round, target, locals: inRound.locals, pause: round > 0 ? pause : 0 }];
  });
}
