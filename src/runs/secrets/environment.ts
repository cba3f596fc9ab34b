import { Refusal } from "../../base/errors/problem.ts";
import type { Run } from "../../engine/run.ts";
import type { EnvironmentRead } from "../../journal/events.ts";
import { isInForce, type RunState } from "../../journal/state.ts";
import { environmentVariable } from "../../template/index.ts";
import { hashOf, newSalt } from "./hashes.ts";

// A resume is often typed in another shell, where an `env` lookup would quietly give another value.

function isAsRead({ name, secretHash }: EnvironmentRead): boolean {
  const now = environmentVariable(name);
  if (now === undefined || !secretHash) return now === undefined && !secretHash;
  return hashOf(now, secretHash.salt) === secretHash.hash;
}

/** Records each variable that the run looks up. Any may be a secret, so only its slow hash is kept. */
export function recordEnvironment(run: Run): void {
  if (run.site.purpose !== "run") return;
  const seen = new Set<string>();
  run.site.onEnvironmentRead = (name) => {
    if (seen.has(name)) return;
    seen.add(name);
    const earlier = run.state.environment.get(name);
    if (earlier && isAsRead(earlier)) return;
    const [value, salt] = [environmentVariable(name), newSalt()];
    const secretHash = value === undefined ? undefined : { salt, hash: hashOf(value, salt) };
    run.emit({ type: "environment-read", name, secretHash });
  };
}

/** Refuses a shell in which a variable differs, if a change that stands may rest on it. */
export function checkEnvironment({ environment, changes }: RunState, id: string): void {
  const standing = [...changes.values()].findLast((one) => isInForce(one) && one.outcome !== "failed");
  const differing = [...environment.values()].filter(
    (read) => read.changesBefore < (standing?.id ?? 0) && !isAsRead(read),
  );
  if (differing.length === 0) return;
  const told = differing.map(({ name, secretHash }) => {
    if (!secretHash) return `$${name} was not set`;
    return environmentVariable(name) === undefined ? `$${name} was set` : `$${name} had another value`;
  });
  throw new Refusal({
    message: `this shell's environment is not the one that run ${id} looked up: then, ${told.join(", ")}`,
    hint: `nothing was done; set it as it was, or to go on with this one: runbook resume ${id} --new-environment`,
  });
}
