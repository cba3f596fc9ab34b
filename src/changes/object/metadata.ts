import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Data, type Dict, toValue } from "../../base/values/value.ts";
import { at, listAt, patched, textAt, without } from "./json.ts";

/** Objects of one kind. Without a namespace: those of the whole cluster. */
export interface Collection {
  apiVersion: string;
  kind: string;
  plural: string;
  namespace?: string;
}

/** Names one object. While the server has yet to finish a `generateName`, the name ends in a star. */
export interface Ref extends Collection {
  name: string;
}

/** An empty name would make a request for one object a request for all of them. */
function segment(name: string): string {
  if (/^\.{0,2}$|[/%]/.test(name)) throw new TaskFailure(`"${name}" cannot be a name in Kubernetes`);
  return encodeURIComponent(name);
}

export const groupPath = (apiVersion: string) =>
  `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion.split("/").map(segment).join("/")}`;

export const collectionPath = ({ apiVersion, plural, namespace }: Collection) =>
  `${groupPath(apiVersion)}${namespace === undefined ? "" : `/namespaces/${segment(namespace)}`}/${plural}`;

export const pathOf = (ref: Ref) => `${collectionPath(ref)}/${segment(ref.name)}`;

export const labelOf = ({ kind, namespace, name }: Ref) =>
  `${kind} ${namespace === undefined ? "" : `${namespace}/`}${name}`;

export const groupOf = ({ apiVersion }: Pick<Collection, "apiVersion">) =>
  apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));

/** The same in every version of its API. */
export const keyOf = (ref: Ref) => `${groupOf(ref)}/${labelOf(ref)}`;

/** For a kind whose plural only adds an s. */
export const collectionOf = (apiVersion: string, kind: string, namespace?: string): Collection => ({
  apiVersion,
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespace,
});

export const core = (kind: string, namespace?: string) => collectionOf("v1", kind, namespace);

export const isCore = (of: Collection, ...kinds: string[]) =>
  of.apiVersion === "v1" && kinds.includes(of.kind);

export const nameOf = (object: Dict) => textAt(object, "metadata", "name") ?? "";
export const uidOf = (object: Dict | undefined) => textAt(object, "metadata", "uid");
export const versionOf = (object: Dict | undefined) => textAt(object, "metadata", "resourceVersion");
export const isTerminating = (object: Dict) => textAt(object, "metadata", "deletionTimestamp") !== undefined;

export const refTo = ({ apiVersion, kind, plural }: Collection, object: Dict): Ref => ({
  ...{ apiVersion, kind, plural },
  namespace: textAt(object, "metadata", "namespace"),
  name: nameOf(object),
});

export const controllerOf = (object: Dict) =>
  listAt(object, "metadata", "ownerReferences").find((owner) => at(owner, "controller") === true);

/** Who has written its fields. A write of ours names itself there, and so can be known again. */
export const managersOf = (object: Dict) =>
  listAt(object, "metadata", "managedFields").flatMap((entry) => textAt(entry, "manager") ?? []);

export function dict(data: { readonly [key: string]: Data | undefined }): Dict {
  const value = toValue(data);
  return value instanceof Map ? value : new Map();
}

export const withMetadata = (object: Dict, metadata: { readonly [key: string]: Data | undefined }) =>
  patched(object, dict({ metadata }));

const SET_BY_SERVER = [
  ["status"],
  ...["uid", "resourceVersion", "generation", "managedFields", "selfLink"].map((key) => ["metadata", key]),
  ...["creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"].map((key) => ["metadata", key]),
  ["metadata", "annotations", "deprecated.daemonset.template.generation"],
  ["metadata", "annotations", "deployment.kubernetes.io/revision"],
];

/** The object without the fields that the server manages. */
export const contentOf = (object: Dict): Dict => SET_BY_SERVER.reduce(without, object);

export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** A new one would not be what was lost, or would do its work a second time. */
const NOT_RECREATED = new Map([
  ["Namespace", "all that is in it goes too"],
  ["CustomResourceDefinition", "all objects of that kind go too"],
  ["PersistentVolumeClaim", "its data may go too"],
  ["PersistentVolume", "its data may go too"],
  ["Job", "a new one would run again"],
  ["Node", "only its kubelet registers it"],
  ["CertificateSigningRequest", "its approval goes too"],
  ["VolumeAttachment", "its controller makes it"],
  ["Event", "it is a record of the past"],
  ["Lease", "its holder makes it"],
]);

export const BEING_DELETED = "it is being deleted already";

/** Why it means nothing to create the object again. Undefined if it does mean something. */
export function whyNotRecreated({ kind }: Collection, object: Dict): string | undefined {
  const controller = controllerOf(object);
  if (isTerminating(object)) return BEING_DELETED;
  if (NOT_RECREATED.has(kind)) return NOT_RECREATED.get(kind);
  if (controller) return `it belongs to ${textAt(controller, "kind")} ${textAt(controller, "name")}`;
  const mayEnd = kind === "Pod" && textAt(object, "spec", "restartPolicy") !== "Always";
  return mayEnd ? "a new one would run again" : undefined;
}
