import * as z from "zod";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { type Dict, toJson } from "../../../base/values/value.ts";
import { Api } from "../../../changes/object/api.ts";
import { core } from "../../../changes/object/metadata.ts";
import type { HostReader } from "../../../host/reader.ts";
import { bracketed } from "../../network/address.ts";
import { type ClusterArgs, clientFor, clusterFields } from "../objects/client.ts";

const { kubeconfig, context, kubectl } = clusterFields;

/** How a module that looks into pods finds the cluster. */
export const kubectlFields = { kubeconfig, context, kubectl };

/** Short, so that a check of a site whose API is dead ends soon. */
export const ANSWER_SECONDS = 10;

export async function apiOf(host: HostReader, args: ClusterArgs, seconds = ANSWER_SECONDS): Promise<Api> {
  return new Api((command) => host.run(command), await clientFor(host, args), seconds);
}

const texts = z.record(z.string(), z.string()).default({});

const containerSchema = z.object({
  name: z.string(),
  image: z.string().default(""),
  command: z.array(z.string()).default([]),
  args: z.array(z.string()).default([]),
  env: z.array(z.object({ name: z.string(), value: z.string().optional() })).default([]),
  envFrom: z.array(z.unknown()).default([]),
});

const why = z.object({ reason: z.string().optional() }).optional();
const stateSchema = z.object({ running: z.object({}).optional(), waiting: why, terminated: why });

const podSchema = z.object({
  metadata: z.object({
    namespace: z.string(),
    name: z.string(),
    uid: z.string(),
    labels: texts,
    annotations: texts,
    deletionTimestamp: z.string().optional(),
  }),
  spec: z.object({ nodeName: z.string().optional(), containers: z.array(containerSchema) }),
  status: z.object({
    phase: z.string().default("Pending"),
    podIP: z.string().optional(),
    conditions: z.array(z.object({ type: z.string(), status: z.string() })).default([]),
    containerStatuses: z.array(z.object({ name: z.string(), state: stateSchema })).default([]),
  }),
});

export type Container = z.infer<typeof containerSchema>;

/** A pod, and the one of its containers that matters. */
export interface Pod {
  namespace: string;
  name: string;
  uid: string;
  node: string | null;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  container: Container;
  /** Its address, as a URL has it. */
  address: string;
  ready: boolean;
  /** Why no command can run in the container. It completes a sentence about the pod. */
  down: string | null;
}

export const pathOfPod = ({ namespace, name }: Pick<Pod, "namespace" | "name">) => `${namespace}/${name}`;

/** Undefined if it has no such container. */
export function podOf(object: Dict, isWanted: (container: Container) => boolean): Pod | undefined {
  const parsed = podSchema.safeParse(toJson(object));
  if (!parsed.success) throw new TaskFailure("cannot read a pod: it is not what the Kubernetes API sends");
  const { metadata, spec, status } = parsed.data;
  const { deletionTimestamp, ...identity } = metadata;
  const container = spec.containers.find(isWanted);
  if (!container) return undefined;
  const state = status.containerStatuses.find(({ name }) => name === container.name)?.state;
  const reason = state?.waiting?.reason ?? state?.terminated?.reason ?? status.phase;
  const { podIP = "" } = status;
  const runs = state?.running && status.phase === "Running" && podIP;
  return {
    ...identity,
    node: spec.nodeName ?? null,
    container,
    address: bracketed(podIP),
    ready: status.conditions.some((one) => one.type === "Ready" && one.status === "True"),
    down: deletionTimestamp ? "is being deleted" : runs ? null : `does not run (${reason})`,
  };
}

export async function listPods(
  api: Api,
  { namespace, labels }: { namespace?: string; labels: string[] },
  isWanted: (container: Container) => boolean,
): Promise<Pod[]> {
  const objects = await api.list(core("Pod", namespace || undefined), { labelSelector: labels.join(",") });
  return objects.flatMap((object) => podOf(object, isWanted) ?? []);
}

/** Those that can run a command. One that is not ready may be on a dead node, so it comes last. */
export const runningOf = (pods: Pod[]) =>
  pods.filter(({ down }) => !down).toSorted((one, other) => Number(other.ready) - Number(one.ready));
