import { groupBy } from "../../../base/group.ts";
import type { Api } from "../../../changes/object/api.ts";
import { type Container, listPods, type Pod } from "../../kubernetes/pods/pod.ts";
import { quotaOf } from "../survey/installation.ts";
import { type Settings, settingsOf } from "../survey/settings.ts";
import { parseRecord } from "../survey/survey.ts";

const OF_OPERATOR = "etcd_cluster";
/** Bitnami's own labels differ by chart and release, but every pod of a StatefulSet has this one. */
const OF_STATEFUL_SET = "statefulset.kubernetes.io/pod-name";

export const isEtcd = ({ name, image }: Container) => name === "etcd" || /(^|\/)etcd([:@]|$)/.test(image);

export interface PodCluster {
  /** With its namespace. */
  name: string;
  pods: Pod[];
  /** Known only if its pods' spec has all that it takes to ask them from another pod. */
  quota?: number;
}

function settingsIn({ command, args, env }: Container): Settings {
  const variables = env.map(({ name, value = "$unknown" }) => `${name}=${value}`);
  const words = [...command, ...args].flatMap((word) => word.split(/\s+/));
  return settingsOf({
    ...parseRecord(""),
    ...{ Running: "1", Arguments: words.join("\t"), Variables: variables.join("\t") },
  });
}

function plainQuota({ container }: Pod): number | undefined {
  const setting = settingsIn(container);
  if (setting("cert-file") || setting("auto-tls")) return undefined;
  const mayBeElsewhere =
    container.envFrom.length > 0 || /config.file|quota.backend/i.test(JSON.stringify(container));
  return setting("quota-backend-bytes") === null && mayBeElsewhere ? undefined : quotaOf(setting);
}

/** The etcd clusters of StatefulSets and of etcd-operator. Kubernetes' own static pods are neither. */
export async function findPodClusters(api: Api): Promise<PodCluster[]> {
  const all = [
    ...(await listPods(api, { labels: [OF_STATEFUL_SET] }, isEtcd)),
    ...(await listPods(api, { labels: [OF_OPERATOR, `!${OF_STATEFUL_SET}`] }, isEtcd)),
  ];
  const nameOf = ({ namespace, name, labels }: Pod) =>
    `${namespace}/${labels[OF_OPERATOR] ?? name.replace(/-\d+$/, "")}`;
  return [...groupBy(all, nameOf)].map(([name, pods]) => {
    const quotas = new Set(pods.map(plainQuota));
    return { name, pods, quota: quotas.size === 1 ? [...quotas][0] : undefined };
  });
}
