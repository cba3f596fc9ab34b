import { expect, test } from "vitest";
import { toValue } from "../../../src/base/values/value.ts";
import { findPodClusters } from "../../../src/modules/etcd/pods/find.ts";
import { summaryOf } from "../../../src/modules/etcd/pods/glance.ts";

async function clustersOf(container: object, count = 1) {
  const pods = Array.from({ length: count }, (_, index) => ({
    metadata: { namespace: "n", name: `store-${index}`, uid: "u" },
    spec: { containers: [{ name: "etcd", ...container }] },
    status: {
      phase: "Running",
      podIP: `pod${index}`,
      containerStatuses: [{ name: "etcd", state: { running: {} } }],
    },
  }));
  const lists = [pods.map(toValue), []];
  return findPodClusters({ list: async () => lists.shift() });
}

const quota = (value: string) => ({ env: [{ name: "ETCD_QUOTA_BACKEND_BYTES", value }] });

test.each([
  [{}, 2 ** 31],
  [quota("100"), 100],
  [{ command: ["sh", "-c", "exec etcd --quota-backend-bytes=200"] }, 200],
  [{ args: ["--quota-backend-bytes=$(QUOTA)"] }, undefined],
  [{ args: ["--config-file=/etc/etcd.yaml"] }, undefined],
  [{ envFrom: [{}] }, undefined],
  [{ args: ["--cert-file=/tls/server.crt"] }, undefined],
])("the spec %j gives the quota %s", async (container, bytes) => {
  expect(await clustersOf(container)).toMatchObject([{ name: "n/store", quota: bytes }]);
});

test("a StatefulSet of something else is no cluster", async () => {
  expect(await clustersOf({ name: "backup", image: "registry/etcd-backup:1" })).toEqual([]);
});

test.each([
  [{}, true, "n/store-0"],
  [{ errors: ["memberID:1 alarm:NOSPACE "] }, false, "n/store-1"],
  [{ errors: ["alarm:UNKNOWN"] }, false, "n/store-1"],
  [{ dbSize: 100 }, false, "n/store-1"],
  [{ leader: undefined }, false, "n/store-0"],
])("a cluster whose one answer has %j is clear: %s", async (differences, clear, first) => {
  const [cluster] = await clustersOf(quota("100"), 2);
  const Status = { header: { member_id: 1, revision: 5 }, leader: 1, dbSize: 99, ...differences };
  const summary = summaryOf(cluster, [
    `n/store ${JSON.stringify([{ Endpoint: "http://pod1:2379", Status }])}`,
  ]);
  expect([summary.clear, summary.pods[0]]).toEqual([clear, first]);
  expect(summaryOf(cluster, []).clear).toBe(false);
});
