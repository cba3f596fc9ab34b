import { secretsNamedIn } from "../../base/secrets.ts";
import { traitsOf } from "../../changes/change.ts";
import { hostErrorOf } from "../../engine/host-error.ts";
import type { Run } from "../../engine/run.ts";
import { neededTexts } from "../../engine/secrecy/masking.ts";
import { targetOf } from "../../engine/undo/order.ts";
import { ChangeOnHost } from "../../engine/undo/undo.ts";
import { foldHosts } from "../../inventory/fold.ts";
import type { Ending } from "../../journal/events.ts";
import { awaitsUndo, type ChangeRecord, isInForce } from "../../journal/state.ts";

// The first release stored no hash of a secret. A path that a run named after one can still tell.

function unhashedSecrets({ state: { started }, secrets }: Run): string[] {
  return started && !started.secretHashes ? started.secrets.filter((name) => secrets.has(name)) : [];
}

function warn(run: Run, name: string): void {
  run.notice(
    `The secret "${name}" could not be checked, as this run has no hash of it. ` +
      "If it is wrong, the steps that use it do the wrong thing.",
  );
}

async function lookAt(run: Run, record: ChangeRecord): Promise<"there" | "missing" | "unknown"> {
  try {
    const onHost = new ChangeOnHost(run, record);
    const { type } = await onHost.user.path(traitsOf(onHost.change).path ?? "");
    if (type !== "absent") return "there";
    // A path that the run removed is absent under any secret.
    return (await onHost.compare(false)).as === "left" ? "unknown" : "missing";
  } catch (error) {
    if (hostErrorOf(error).bug) throw error;
    return "unknown";
  }
}

async function evidenceFor(run: Run, name: string): Promise<"right" | "wrong" | "none"> {
  let missing = false;
  for (const record of run.state.changes.values()) {
    const isNamed = secretsNamedIn(traitsOf(record.change).path ?? "").includes(name);
    if (!isNamed || record.outcome !== "done" || !awaitsUndo(record) || record.undoIntent) continue;
    const found = await lookAt(run, record);
    if (found === "there") return "right";
    missing ||= found === "missing";
  }
  return missing ? "wrong" : "none";
}

export function warnOfUnhashedSecrets(run: Run): void {
  for (const name of unhashedSecrets(run)) warn(run, name);
}

const needs = ({ change }: ChangeRecord, name: string) =>
  neededTexts(change).flatMap(secretsNamedIn).includes(name);

/**
 * Runs `undo`, but stops it first if the hosts show that a secret is likely wrong. If they cannot tell, what
 * is undone with the secret may not be, and is left for a person to look at.
 */
export async function withUnhashedSecrets(
  run: Run,
  force: boolean,
  undo: () => Promise<Ending>,
): Promise<Ending> {
  const unchecked: string[] = [];
  for (const name of unhashedSecrets(run)) {
    const evidence = await evidenceFor(run, name);
    if (evidence === "wrong" && !force) {
      run.stop(
        "needs-person",
        `Nothing was undone: the secret "${name}" does not seem to be the run's, as no path that the run named after it is there. ` +
          "Give the one that it had, or add --force if those paths were removed since.",
      );
    } else if (evidence !== "right") unchecked.push(name);
  }
  const resting = [...run.state.changes.values()].filter(
    (record) => awaitsUndo(record) && unchecked.some((name) => needs(record, name)),
  );
  const usedBy = (records: ChangeRecord[]) =>
    unchecked.filter((name) => records.some((one) => needs(one, name)));
  if (!run.stopped) for (const name of usedBy(resting)) warn(run, name);
  const ending = await undo();
  const unsure = resting.filter((record) => !isInForce(record) && record.outcome !== "not-done");
  if (unsure.length === 0) return ending;
  const quoted = (names: string[]) => [...new Set(names)].map((name) => `"${name}"`).join(", ");
  run.stop(
    "needs-person",
    `The undo of ${quoted(unsure.map(({ intent }) => intent.task))} used the secret ${quoted(usedBy(unsure))}, ` +
      `which could not be checked. See on ${foldHosts([...new Set(unsure.map(targetOf))])} that it did its work.`,
  );
  return ending;
}
