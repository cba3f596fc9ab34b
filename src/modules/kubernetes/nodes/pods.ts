import * as z from "zod";
import type { Api } from "../../../changes/object/api.ts";
import { countAt } from "../../../changes/object/json.ts";
import { core, isTerminating } from "../../../changes/object/metadata.ts";
import { parseObject } from "./node.ts";

const podSchema = z.object({
  metadata: z.object({
    namespace: z.string(),
    name: z.string(),
    uid: z.string(),
    deletionTimestamp: z.string().optional(),
    deletionGracePeriodSeconds: z.number().optional(),
    finalizers: z.array(z.string()).default([]),
    annotations: z.record(z.string(), z.string()).default({}),
    ownerReferences: z
      .array(z.object({ apiVersion: z.string(), kind: z.string(), name: z.string() }))
      .default([]),
  }),
  spec: z.object({
    tolerations: z
      .array(
        z.object({
          key: z.string().optional(),
          operator: z.string().optional(),
          effect: z.string().optional(),
        }),
      )
      .default([]),
    volumes: z
      .array(z.object({ persistentVolumeClaim: z.object({ claimName: z.string() }).optional() }))
      .default([]),
  }),
  status: z.object({ phase: z.string().optional() }).prefault({}),
});

type Pod = z.infer<typeof podSchema>;

const labelOf = ({ metadata }: Pod) => `${metadata.namespace}/${metadata.name}`;

/** Whether a drain takes it off its node for good. */
function isMovable({ metadata, spec, status }: Pod): boolean {
  const ignoresCordon = spec.tolerations.some(
    ({ key, operator, effect = "NoSchedule" }) =>
      effect === "NoSchedule" && (key ? key === "node.kubernetes.io/unschedulable" : operator === "Exists"),
  );
  return (
    !ignoresCordon &&
    !("kubernetes.io/config.mirror" in metadata.annotations) &&
    !metadata.ownerReferences.some(({ kind }) => kind === "DaemonSet") &&
    !/^(Succeeded|Failed)$/.test(status.phase ?? "")
  );
}

/** Whether a StatefulSet will make another of its name. One that was scaled down will not. */
async function comesBack(api: Api, { metadata: { namespace, name, ownerReferences } }: Pod) {
  const owner = ownerReferences.find(
    ({ apiVersion, kind }) => kind === "StatefulSet" && apiVersion === "apps/v1",
  );
  const set = owner && (await api.get({ ...owner, plural: "statefulsets", namespace }));
  if (!set || isTerminating(set)) return false;
  const place = Number(name.replace(/.*-/, "")) - (countAt(set, "spec", "ordinals", "start") ?? 0);
  return place >= 0 && place < (countAt(set, "spec", "replicas") ?? 1);
}

async function describe(api: Api, pod: Pod) {
  const { namespace, name, uid, finalizers, ownerReferences, deletionGracePeriodSeconds } = pod.metadata;
  const claims = pod.spec.volumes.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []);
  const details = [
    ...ownerReferences.map((owner) => `of ${owner.kind} ${owner.name}`),
    ...claims.map((claim) => `volume ${claim}`),
    ...finalizers.map((finalizer) => `finalizer ${finalizer}`),
  ];
  return {
    uid,
    text: details.length > 0 ? `${labelOf(pod)} (${details.join(", ")})` : labelOf(pod),
    definition: { apiVersion: "v1", kind: "Pod", metadata: { namespace, name, uid } },
    held: deletionGracePeriodSeconds === 0 && finalizers.length > 0,
    comes_back: await comesBack(api, pod),
  };
}

export async function podsOn(api: Api, node: string) {
  const listed = await api.list(core("Pod"), { fieldSelector: `spec.nodeName=${node}` });
  const pods = listed.map((object) => parseObject(podSchema, "Pod", object));
  const ending = pods.filter(({ metadata }) => metadata.deletionTimestamp);
  return {
    movable: pods.filter(isMovable).map(labelOf),
    terminating: await Promise.all(ending.map((pod) => describe(api, pod))),
  };
}
