import { expect, test } from "vitest";
import { dict } from "../../../src/changes/object/metadata.ts";
import { progressOf } from "../../../src/changes/object/rollout.ts";

const progress = (kind, spec, status, apiVersion = "apps/v1") =>
  progressOf(
    dict({
      apiVersion,
      kind,
      metadata: { generation: 2 },
      spec,
      status: { observedGeneration: 2, ...status },
    }),
  );

const pods = (replicas, updatedReplicas, availableReplicas) => ({
  replicas,
  updatedReplicas,
  availableReplicas,
});
const daemons = (updatedNumberScheduled) => ({
  desiredNumberScheduled: 3,
  currentNumberScheduled: 3,
  numberAvailable: 3,
  updatedNumberScheduled,
});
const two = { replicas: 2 };

test.each([
  ["Deployment", two, pods(2, 2, 2), "ready", "2 of 2 pods are ready"],
  [
    "Deployment",
    two,
    { ...pods(2, 2, 2), observedGeneration: 1 },
    "old",
    "its controller has not yet seen the change",
  ],
  ["Deployment", two, pods(3, 1, 2), "old", "1 of 2 pods are new, 2 still old, and 2 of all are ready"],
  ["Deployment", two, pods(2, 2, 1), "updated", "1 of 2 pods are ready"],
  ["Deployment", two, pods(3, 3, 3), "old", "2 of 2 pods are ready, and 1 must go"],
  ["Deployment", { replicas: 0 }, {}, "ready", "0 of 0 pods are ready"],
  ["Deployment", {}, {}, "updated", "0 of 1 pods are ready"],
  ["StatefulSet", two, pods(2, 1, 2), "old", "1 of 2 pods are new, 1 still old, and 2 of all are ready"],
  ["DaemonSet", {}, daemons(2), "old", "2 of 3 pods are new, 1 still old, and 3 of all are ready"],
  ["DaemonSet", {}, daemons(3), "ready", "3 of 3 pods are ready"],
  // These never replace their old pods.
  [
    "StatefulSet",
    { ...two, updateStrategy: { type: "OnDelete" } },
    pods(2, 0, 2),
    "ready",
    "2 of 2 pods are ready",
  ],
  ["ReplicaSet", two, pods(2, undefined, 2), "ready", "2 of 2 pods are ready"],
])("a %s with %j and %j is %s", (kind, spec, status, state, text) => {
  expect(progress(kind, spec, status)).toEqual({
    isUpdated: state !== "old",
    isReady: state === "ready",
    text,
  });
});

test("another kind has no progress, even under a workload's name", () => {
  expect([
    progress("ControllerRevision", two, {}),
    progress("StatefulSet", two, {}, "apps.kruise.io/v1"),
  ]).toEqual([undefined, undefined]);
});
