import { TaskFailure } from "../../base/errors/task-failure.ts";
import { gatherFacts } from "../../modules/system/facts/gather.ts";
import { leavesOf } from "../../playbook/walk.ts";
import { renderDeep } from "../../template/index.ts";
import { Unreachable } from "../../transport/transport.ts";
import type { Destination } from "../connection-pool.ts";
import { ifKnown } from "../host-error.ts";
import { destinationOf, loginOf } from "../keywords/route.ts";
import { recallFacts, withholdFacts } from "../resume/withheld-facts.ts";
import type { Run } from "../run.ts";
import type { HostMemory } from "./site.ts";
import { FactsNeeded, type Variables } from "./variables.ts";

/** So that tasks which need one host's facts at once gather them once. */
const gatherings = new WeakMap<HostMemory, Promise<void>>();

/** How to log in to the host. A task with `connection: local` cannot say, but another of the play can. */
function loginFor({ position: { play, node } }: Variables) {
  const tasks = [node, ...(play ? leavesOf(play) : [])].filter((one) => one?.kind === "task");
  return loginOf(tasks.find(({ connection }) => connection !== "local") ?? tasks[0] ?? {});
}

/** A keyword may wait for these very facts, as `become: "{{ ansible_user_id != 'root' }}"` does. It is left out. */
function destinationFor(scope: Variables): Destination {
  const { connection, remoteUser, become, becomeUser } = loginFor(scope);
  const isKnown = (written: string | boolean = "") => ifKnown(() => renderDeep(written, scope)) !== undefined;
  const login = {
    ...(isKnown(connection) && { connection }),
    ...(isKnown(remoteUser) && { remoteUser }),
    ...(isKnown(become) && isKnown(becomeUser) && { become, becomeUser }),
  };
  try {
    return destinationOf(login, scope);
  } catch (error) {
    if (!(error instanceof FactsNeeded)) throw error;
    throw new TaskFailure(`the login to ${scope.host} depends on facts, which cannot be gathered without it`);
  }
}

async function gather(run: Run, scope: Variables): Promise<void> {
  const { host, memory } = scope;
  const recorded = run.state.facts.get(host);
  const read = () => gatherFacts(run.connections.user(destinationFor(scope)));
  const facts = await (recorded === undefined ? read() : recallFacts(run, host, recorded, read));
  if (recorded === undefined) run.emit({ type: "gathered", host, facts: withholdFacts(run, host, facts) });
  memory.learn(new Map([["ansible_facts", facts]]));
  memory.gathering = "done";
}

/** A template cannot wait for a host. So `work` is stopped when it reads a missing fact, and begun again. */
export async function withFacts<T>(run: Run, scope: Variables, work: () => T | Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof FactsNeeded)) throw error;
      const owner = scope.of(error.host);
      const gathering = gatherings.get(owner.memory) ?? gather(run, owner);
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
