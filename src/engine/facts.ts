import { packValue } from "../base/packed-value.ts";
import { gatherFacts } from "../modules/facts.ts";
import type { Task } from "../playbook/model.ts";
import { leavesOf } from "../playbook/walk.ts";
import { Unreachable } from "../transport/transport.ts";
import { unpackDict } from "./masking.ts";
import { login, reach } from "./route.ts";
import type { HostMemory } from "./site.ts";
import { FactsNeeded, type Variables } from "./variables.ts";

const gatherings = new WeakMap<HostMemory, Promise<void>>();

/** A task that runs here cannot say how to log in to its host, but another of the play can. */
function loginFor({ setting: { play } }: Variables, own: Task | undefined): Partial<Task> {
  const tasks = [own, ...(play ? leavesOf(play) : [])].filter((node) => node?.kind === "task");
  return login(tasks.find(({ connection }) => connection !== "local") ?? tasks[0] ?? {});
}

async function gather(scope: Variables, task: Task | undefined): Promise<void> {
  const { run, host, memory } = scope;
  const recorded = run.state.facts.get(host);
  const facts =
    recorded === undefined
      ? await gatherFacts(reach(loginFor(scope, task), scope).account)
      : unpackDict(recorded, run.secrets);
  if (recorded === undefined) run.emit({ type: "gathered", host, facts: packValue(facts) });
  memory.learn(new Map([["ansible_facts", facts]]));
  memory.gathering = "done";
}

/** Evaluation cannot wait for a host, so it is stopped when it reads a fact, and begun again. */
export async function withFacts<T>(
  scope: Variables,
  task: Task | undefined,
  work: () => T | Promise<T>,
): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof FactsNeeded)) throw error;
      const owner = scope.of(error.host);
      const gathering = gatherings.get(owner.memory) ?? gather(owner, task);
      gatherings.set(owner.memory, gathering);
      await gathering.catch((failure: unknown) => {
        gatherings.delete(owner.memory);
        // Another host's facts are simply not there if it is down.
        if (error.host === scope.host || !(failure instanceof Unreachable)) throw failure;
        owner.memory.gathering = undefined;
      });
    }
  }
}
