import { Refusal } from "../../base/errors/problem.ts";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Dict } from "../../base/values/value.ts";
import { stepsInside } from "../../journal/state.ts";
import type { Handler, Include, Included } from "../../playbook/model.ts";
import { ON_FIRST_MACHINE } from "../../playbook/sources.ts";
import { leaves } from "../../playbook/walk.ts";
import { type Inclusion, includeKeywords } from "../keywords/include.ts";
import { Decision } from "../resume/decision.ts";
import { LoopList } from "../resume/loop-list.ts";
import { CannotResume } from "../resume/lost.ts";
import type { Variables } from "../variables/variables.ts";
import type { Batch, Frame, RunNodes } from "./batch.ts";
import { resolveControlNode } from "./control-node.ts";

type Loaded = Inclusion & { included: Included };

function identityOf({ node, topics }: Handler): string {
  const [first] = leaves([node]);
  return JSON.stringify([first?.place, topics]);
}

function load(include: Include, inclusion: Inclusion, frame: Frame, { site }: Variables): Loaded {
  if (frame.prefix.split(">").length > LIMITS.depth)
    throw new TaskFailure(`includes are nested deeper than the limit of ${LIMITS.depth}`);
  try {
    return { ...inclusion, included: include.load(inclusion.target) };
  } catch (error) {
    if (!site.sources.elsewhere || !(error instanceof Refusal)) throw error;
    const why = `"${inclusion.target}" cannot be included from the run's copy of its files: ${error.message}`;
    throw new CannotResume(why, ON_FIRST_MACHINE);
  }
}

/** Under `run_once`: the host that went into the include before a resume, or else the first. */
function leaderOf(batch: Batch, hosts: string[], step: string): string | undefined {
  return hosts.find((host) => stepsInside(batch.context.run.state, host, step).length > 0) ?? hosts[0];
}

/** Hosts that include the same file in the same round of the loop go through it together. */
function groupsOf(
  hosts: string[],
  byHost: Map<string, Loaded[]>,
): { loaded: Loaded; locals: Map<string, Dict> }[] {
  const groups = new Map<string, { loaded: Loaded; locals: Map<string, Dict> }>();
  for (const host of hosts) {
    for (const loaded of byHost.get(host) ?? []) {
      const key = `${loaded.round}:${loaded.target}`;
      const group = groups.get(key) ?? { loaded, locals: new Map() };
      groups.set(key, group);
      group.locals.set(host, loaded.locals);
    }
  }
  return [...groups.values()].sort((a, b) => a.loaded.round - b.loaded.round);
}

/** Gives the hosts that go on. */
export async function runInclude(
  batch: Batch,
  include: Include,
  hosts: string[],
  frame: Frame,
  runNodes: RunNodes,
): Promise<string[]> {
  const { run, executor, saveSources } = batch.context;
  const step = { id: frame.prefix + include.id, name: include.name };
  const leader = include.runOnce && leaderOf(batch, hosts, step.id);
  const { values, going } = await resolveControlNode(batch, include, hosts, frame, (scope) => {
    const decision = new Decision(run, scope, { play: batch.play.id, step: step.id });
    const list = LoopList.ofInclude(run, scope, step);
    const loaded = includeKeywords(include, scope, scope.host === leader, list, decision.recall()).map(
      (inclusion) => load(include, inclusion, frame, scope),
    );
    decision.record(loaded);
    return loaded;
  });
  try {
    for (const { loaded, locals } of include.known ? [] : groupsOf(going, values))
      saveSources?.({ play: batch.play, included: loaded.included, locals });
  } catch (error) {
    run.stopAsUnwritable(error);
  }

  const includes = [...(frame.includes ?? []), include];
  const alive = new Set(going);
  for (const { loaded, locals } of groupsOf(going, values)) {
    const { included, round, pause } = loaded;
    // A role that is included at two places still has each of its handlers once.
    const known = new Set(batch.handlers.map(identityOf));
    batch.handlers.push(...included.handlers.filter((handler) => !known.has(identityOf(handler))));
    const members = [...locals.keys()].filter((host) => alive.has(host));
    if (pause > 0 && members.length > 0) await executor.pause(pause);
    executor.noteReached?.(include, included);
    const prefix = `${frame.prefix}${include.id}[${round}]>`;
    const passed = new Set(
      await runNodes(batch, included.nodes, members, { ...frame, prefix, locals, includes }),
    );
    if (batch.fatal && passed.size < members.length) return [];
    for (const host of members) if (!passed.has(host)) alive.delete(host);
  }
  return going.filter((host) => alive.has(host));
}
