import { expect, test } from "vitest";
import { sh } from "../../../src/base/shell.ts";
import { toValue } from "../../../src/base/values/value.ts";
import { Api, ApiError } from "../../../src/changes/object/api.ts";
import { core } from "../../../src/changes/object/metadata.ts";
import { Cluster, withCluster } from "../../../src/modules/kubernetes/objects/cluster.ts";
import { Planner } from "../../../src/modules/kubernetes/objects/planner.ts";
import { unknownFields } from "../../../src/modules/kubernetes/objects/unknown-fields.ts";
import type { Context } from "../../../src/modules/module.ts";

test.each([
  [{ spec: { replica: 2 } }, { spec: { replicas: 1 } }, ["spec.replica"]],
  [{ pods: [{ name: "b", imag: "x" }] }, { pods: [{ name: "a" }, { name: "b" }] }, ["pods[0].imag"]],
  [{ mounts: [{ name: "a", subPath: "x" }] }, { mounts: [{ name: "a" }, { name: "a", subPath: "x" }] }, []],
  [{ paused: false, count: 0, labels: { a: null }, args: [], stringData: { a: "1" } }, {}, []],
  [{ env: [{ name: "A", $patch: "delete" }], strategy: { $retainKeys: ["type"] } }, { strategy: {} }, []],
  [{ cpu: 0.5 }, { cpu: "500m" }, []],
])("of %j, a server that keeps %j does not know %j", (sent, kept, fields) => {
  expect(unknownFields(toValue(sent), toValue(kept))).toEqual(fields);
});

const printed = (text: string) => ({ code: 0, stdout: Buffer.from(text), stderr: Buffer.alloc(0), cut: [] });

/** `listing` is what `kubectl api-resources` prints. Every group but the core has the kind Backup. */
function clusterWith(listing: string): Cluster {
  const resources = [{ name: "backups", kind: "Backup", namespaced: true }];
  const answer = (text: string) =>
    text.includes("api-resources") ? listing : JSON.stringify(text.includes("/apis/") ? { resources } : {});
  return new Cluster(new Api(async ({ text }) => printed(answer(text)), sh`:`), {} as Context);
}

test("a version with no group finds the one group that has the kind, and never guesses", async () => {
  const [one, other] = [
    "backups   bk,bks   velero.io/v1   true   Backup\n",
    "backups   pg.io/v1   true   Backup\n",
  ];
  expect((await clusterWith(`${one}partial\n`).kind("v1", "Backup")).apiVersion).toBe("velero.io/v1");
  expect(await clusterWith(one).findKind("v1", "Queue")).toBeUndefined();
  await expect(clusterWith(one + other).kind("v1", "Backup")).rejects.toThrow("velero.io/v1 and pg.io/v1");
  await expect(clusterWith(`${one}partial\n`).findKind("v1", "Queue")).rejects.toThrow("not all");
});

test.each(["Conflict", "AlreadyExists", "NotFound"])("a plan that meets %s begins again", async (reason) => {
  const host = {
    identity: async () => ({ home: "/root" }),
    run: async () => printed("kubectl\nconfig\nlab\n"),
  };
  let looks = 0;
  const work = async () => {
    if (++looks === 1) throw new ApiError("another host was first", reason);
    return looks;
  };
  expect(await withCluster({}, { host } as unknown as Context, work)).toBe(2);
});

test("a plan for 20,000 pods passes over those that the task has deleted", async () => {
  const refs = Array.from({ length: 20_000 }, (_, n) => ({ ...core("Pod", "jobs"), name: `p${n}` }));
  const recorded = refs.slice(10_000).map((ref) => ({
    change: { kind: "object", action: "delete", client: { text: ":" }, ref },
    isMade: true,
  }));
  const context = { recorded, host: { planned: () => undefined } } as unknown as Context;
  const planner = new Planner(new Cluster(new Api(async () => printed("{}"), sh`:`), context), 1);
  for (const ref of refs) await planner.remove(ref, new Map(), "delete", new Map());
  expect(planner.changes).toHaveLength(10_000);
  expect(refs.every((ref) => planner.touches(ref))).toBe(true);
});
