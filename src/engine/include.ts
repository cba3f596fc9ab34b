import { LIMITS } from "../base/limits.ts";
import { TaskFailure } from "../base/task-failure.ts";
import type { Dict } from "../base/value.ts";
import type { Handler, Include, Included } from "../playbook/model.ts";
import { leaves } from "../playbook/walk.ts";
import type { Batch, Frame } from "./batch.ts";
import { evaluate } from "./evaluate.ts";
import { firstFalse, flagOf, textOf } from "./keywords.ts";
import { roundsOf } from "./loop.ts";
import type { Variables } from "./variables.ts";

interface Call {
  round: number;
  target: string;
  included: Included;
  locals: Dict;
}

function identityOf({ node, topics }: Handler): string {
  const [first] = leaves([node]);
  return JSON.stringify([first?.place, topics]);
}

function callsOf(include: Include, scope: Variables, frame: Frame): Call[] {
  let rounds: Dict[];
  try {
    rounds = include.loop ? roundsOf(include.loop, scope) : [new Map()];
  } catch (error) {
    // As in Ansible, a condition may guard a loop over something that is not there.
    if (include.when.length > 0 && firstFalse(include.when, scope) !== undefined) return [];
    throw error;
  }
  return rounds.flatMap((variables, round) => {
    const inRound = scope.with(variables);
    if (firstFalse(include.when, inRound) !== undefined) return [];
    if (frame.prefix.split(">").length > LIMITS.depth) {
      throw new TaskFailure(`includes are nested deeper than the limit of ${LIMITS.depth}`);
    }
    const target = textOf("the name to include", include.target, inRound) ?? "";
    if (scope.reads.hidden) for (const name of variables.keys()) scope.memory.hidden.add(String(name));
    return [{ round, target, included: include.load(target), locals: inRound.locals }];
  });
}

/** Under `run_once`: the host that went into the include before a resume, or else the first. */
function leaderOf(batch: Batch, hosts: string[], prefix: string): string | undefined {
  const { steps } = batch.owner.stage.run.state;
  const hasEntered = (host: string) =>
    [...(steps.get(host)?.keys() ?? [])].some((step) => step.startsWith(prefix));
  return hosts.find(hasEntered) ?? hosts[0];
}

/** Hosts that include the same file in the same round of the loop go through it together. */
export async function runInclude(
  batch: Batch,
  include: Include,
  hosts: string[],
  frame: Frame,
): Promise<string[]> {
  const { stage } = batch.owner;
  const leader = include.runOnce && leaderOf(batch, hosts, `${frame.prefix}${include.id}[`);
  const { values, going } = await evaluate(batch, include, hosts, frame, (scope) => {
    const passed = scope.host !== leader && flagOf("run_once", include.runOnce, scope);
    return passed ? [] : callsOf(include, scope, frame);
  });
  try {
    if (!include.known) stage.onSources?.();
  } catch (error) {
    stage.run.journalFailed(error);
  }
  const groups = new Map<string, { call: Call; locals: Map<string, Dict> }>();
  for (const host of going) {
    for (const call of values.get(host) ?? []) {
      const key = `${call.round}:${call.target}`;
      const group = groups.get(key) ?? { call, locals: new Map() };
      groups.set(key, group);
      group.locals.set(host, call.locals);
    }
  }

  const alive = new Set(going);
  for (const { call, locals } of [...groups.values()].sort((a, b) => a.call.round - b.call.round)) {
    // A role that is included at two places still has each of its handlers once.
    const known = new Set(batch.handlers.map(identityOf));
    batch.handlers.push(...call.included.handlers.filter((handler) => !known.has(identityOf(handler))));
    const members = [...locals.keys()].filter((host) => alive.has(host));
    const prefix = `${frame.prefix}${include.id}[${call.round}]>`;
    const passed = new Set(await batch.nodes(call.included.nodes, members, { ...frame, prefix, locals }));
    if (batch.fatal && passed.size < members.length) return [];
    for (const host of members) if (!passed.has(host)) alive.delete(host);
  }
  return going.filter((host) => alive.has(host));
}
