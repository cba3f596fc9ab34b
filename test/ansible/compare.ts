import { expect } from "vitest";
import type { Lab } from "../lab/lab.ts";
import type { Case, Recordings } from "./cases.ts";
import { comparable, currentFiles, outcomeOf, prepare } from "./outcome.ts";
import { runRunbook } from "./run.ts";

/** Runs the case, holds the outcome against Ansible's, and rolls it back. */
export async function compare(lab: Lab, one: Case, recorded: Recordings[string]) {
  expect(recorded?.digest, "the recording is stale: npm run record:ansible").toBe(one.digest);
  const before = await prepare(lab, one, one.playbook);
  const { code, events, steps, said } = await runRunbook(lab, one);
  const { registered, ...outcome } = await outcomeOf(lab, one, code, steps);
  expect({ ...outcome, digest: one.digest }, said).toEqual({ ...recorded, registered: undefined });
  expect(registered).toMatchObject(comparable(recorded.registered, one.ignore));

  if (events.some(({ type }) => type === "intent")) {
    const rollback = await lab.runbook(["rollback", "--yes"]);
    expect(rollback.code, rollback.stdout + rollback.stderr).toBe(0);
    expect(await currentFiles(lab, one), "after a rollback").toEqual(before);
  } else {
    expect(outcome.files, "with no change recorded").toEqual(before);
  }
}
