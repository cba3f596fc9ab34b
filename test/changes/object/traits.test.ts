import { expect, test } from "vitest";
import { Reloads } from "../../../src/engine/undo/reloads.ts";
import { emptyState } from "../../../src/journal/state.ts";
import { changeSummaryOf } from "../../../src/views/run/change-summary.ts";

const edit = (kind: string, rollout?: object) => ({
  ...{ kind: "object", action: "edit", uid: kind, rollout },
  ref: { apiVersion: "v1", kind, name: "one" },
});

/** Of a run that has made these changes through one host, in one boot. */
function stateOf(...changes: object[]) {
  const intent = { host: "m1", route: { name: "m1" }, boot: "first" };
  const records = changes.map((change, id) => ({ id, change, intent, outcome: "done", undoIntent: {} }));
  return { ...emptyState(), changes: new Map(records.map((record) => [record.id, record])) };
}

test.each([
  ["Node", false],
  ["CronJob", false],
  ["ConfigMap", true],
  ["MutatingWebhookConfiguration", true],
])("pods that an undo has started before a %s is back are restarted: %s", (kind, restarts) => {
  const state = stateOf(edit(kind), edit("DaemonSet", { starts: true }));
  const [other, workload] = state.changes.values();
  const reloads = new Reloads(state, [other, workload]);
  for (const record of [workload, other]) reloads.noteUndo(record, { outcome: "restored" });
  expect(reloads.resultWithout(workload) === undefined).toBe(restarts);
});

test("an object is not lost with the boot of the host that changed it", () => {
  const { changes } = changeSummaryOf(stateOf(edit("Node"), { kind: "reboot" }));
  expect(changes.map(({ beforeReboot }) => beforeReboot)).toEqual([undefined, undefined]);
});
