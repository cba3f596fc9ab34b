import { sh } from "../../base/shell.ts";
import type { Dict } from "../../base/values/value.ts";
import type { Api } from "./api.ts";
import { at, listAt, textAt } from "./json.ts";
import { type Collection, isCore, keyOf, nameOf, type Ref, refTo } from "./metadata.ts";

/** What the control plane puts in every namespace, or removes along with something else. */
const AUTOMATIC =
  /^(ServiceAccount default|ConfigMap kube-root-ca\.crt|Secret default-token-\w+|(Event|Endpoints|PodMetrics) .*)$/;

const COLUMNS =
  "a:.apiVersion,k:.kind,n:.metadata.name,o:.metadata.ownerReferences[0].uid,d:.metadata.deletionTimestamp";

async function inNamespace(api: Api, namespace: string): Promise<Ref[]> {
  const all = sh`kinds=$(kube api-resources --verbs=list --namespaced -o name) || exit
kube get "$(printf %s "$kinds" | tr '\\n' ,)" ${`--namespace=${namespace}`} --no-headers -o ${`custom-columns=${COLUMNS}`}`;
  const lines = (await api.text(all, `list what is in the namespace ${namespace}`)).split("\n");
  return lines.flatMap((line) => {
    const [apiVersion = "", kind = "", name = "", owner, deleted] = line.split(/\s+/);
    const stays = owner === "<none>" && deleted === "<none>" && !AUTOMATIC.test(`${kind} ${name}`);
    return stays ? { apiVersion, kind, plural: "", namespace, name } : [];
  });
}

/** The kind that a CustomResourceDefinition defines, in one of its versions. */
export function definedBy(definition: Dict, version?: string): Collection & { isNamespaced: boolean } {
  const served = listAt(definition, "spec", "versions").find((one) => at(one, "served") === true);
  return {
    apiVersion: `${textAt(definition, "spec", "group")}/${version ?? textAt(served, "name")}`,
    kind: textAt(definition, "spec", "names", "kind") ?? "",
    plural: textAt(definition, "spec", "names", "plural") ?? "",
    isNamespaced: textAt(definition, "spec", "scope") === "Namespaced",
  };
}

/** The objects that deleting a namespace or a definition would take along. `isGone` is for a dry run. */
export async function contentsOf(
  api: Api,
  ref: Ref,
  object: Dict,
  isGone: (key: string) => boolean,
): Promise<Ref[]> {
  const defined = ref.kind === "CustomResourceDefinition" ? definedBy(object) : undefined;
  const refs = isCore(ref, "Namespace")
    ? await inNamespace(api, nameOf(object))
    : defined
      ? (await api.list(defined)).map((one) => refTo(defined, one))
      : [];
  return refs.filter((one) => !isGone(keyOf(one)));
}
