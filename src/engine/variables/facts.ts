import { TaskFailure } from "../../base/errors/task-failure.ts";
import { factsKey } from "../../journal/state.ts";
import { gatherFacts } from "../../modules/system/facts/gather.ts";
import { type FactGroup, subsetOf } from "../../modules/system/facts/names.ts";
import { leavesOf } from "../../playbook/walk.ts";
import { renderDeep } from "../../template/index.ts";
import { Unreachable } from "../../transport/transport.ts";
import type { Destination } from "../connection-pool.ts";
import { ifKnown } from "../host-error.ts";
import { destinationOf, loginOf } from "../keywords/route.ts";
import { recallFacts, withholdFacts } from "../resume/withheld-facts.ts";
import type { Run } from "../run.ts";
import { FactsNeeded } from "./host-facts.ts";
import type { HostMemory } from "./site.ts";
import type { Variables } from "./variables.ts";

/** So that tasks which need one host's facts at once gather them once. */
const gatherings = new WeakMap<HostMemory, Promise<void>>();

/** How to log in to the host. A task with `connection: local` cannot say, but another of the play can. */
function loginFor({ position: { play, node } }: Variables) {
  const tasks = [node, ...(play ? leavesOf(play) : [])].filter((one) => one?.kind === "task");
  return loginOf(tasks.find(({ connection }) => connection !== "local") ?? tasks[0] ?? {});
}

/** A keyword may wait for these very facts, as `become: "{{ ansible_user_id != 'root' }}"` does. It is left out. */
function destinationFor(scope: Variables): Destination {
  const { connection, remoteUser, port, become, becomeUser, becomeMethod } = loginFor(scope);
  const isKnown = (written: string | number | boolean = "") =>
    ifKnown(() => renderDeep(written, scope)) !== undefined;
  const login = {
    ...(isKnown(connection) && { connection }),
    ...(isKnown(remoteUser) && { remoteUser }),
    ...(isKnown(port) && { port }),
    ...(isKnown(become) &&
      isKnown(becomeUser) &&
      isKnown(becomeMethod) && { become, becomeUser, becomeMethod }),
  };
  try {
    return destinationOf(login, scope);
  } catch (error) {
    if (!(error instanceof FactsNeeded)) throw error;
    throw new TaskFailure(`the login to ${scope.host} depends on facts, which cannot be gathered without it`);
  }
}

async function gather(run: Run, scope: Variables, group: FactGroup): Promise<void> {
  const { host, memory } = scope;
  const { factPath, clearedAt, subsets, gathered } = memory;
  const recordedAs = [group, group === "local" && factPath, clearedAt && `after ${clearedAt}`]
    .filter(Boolean)
    .join(" ");
  const source = { host, group: recordedAs === "common" ? undefined : recordedAs };
  const recorded = run.state.facts.get(factsKey(source));
  const read = () => gatherFacts(run.connections.user(destinationFor(scope)), group, factPath);
  const facts = await (recorded === undefined ? read() : recallFacts(run, source, recorded, read));
  if (recorded === undefined)
    run.emit({ type: "gathered", ...source, facts: withholdFacts(run, source, facts) });
  // What a `setup` has read since is newer.
  for (const [name, value] of facts)
    if (subsets.has(subsetOf(`${name}`)) && !gathered.has(name)) gathered.set(name, value);
  memory.gathering = new Set([...(memory.gathering instanceof Set ? memory.gathering : []), group]);
}

/** A template cannot wait for a host. So `work` is stopped when it reads a missing fact, and begun again. */
export async function withFacts<T>(run: Run, scope: Variables, work: () => T | Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof FactsNeeded)) throw error;
      const owner = scope.of(error.host);
      const gathering =
        gatherings.get(owner.memory) ??
        gather(run, owner, error.group).finally(() => gatherings.delete(owner.memory));
      gatherings.set(owner.memory, gathering);
      await gathering.catch((failure: unknown) => {
        if (error.host === scope.host || !(failure instanceof Unreachable)) throw failure;
        // Another host's facts are simply not there if it is down. With some of them, the rest must not seem absent.
        if (owner.memory.gathering instanceof Set)
          throw new TaskFailure(`the other facts of ${error.host} cannot be gathered: ${failure.message}`);
        owner.memory.gathering = undefined;
      });
    }
  }
}
