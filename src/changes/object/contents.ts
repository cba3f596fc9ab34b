import { sh } from "../../base/shell.ts";
import type { Dict } from "../../base/values/value.ts";
import type { Api } from "./api.ts";
import { at, listAt, textAt } from "./json.ts";
import { type Collection, isCore, isTerminating, keyOf, nameOf, type Ref, refTo } from "./metadata.ts";

/** What the control plane puts in every namespace, or removes along with something else. */
const AUTOMATIC =
  /^(ServiceAccount default|ConfigMap kube-root-ca\.crt|Secret default-token-\w+|(Event|Endpoints|PodMetrics) .*)$/;

/** One request for each kind. Asked for all at once, an old kubectl with no cache looks every API up again for each. */
async function inNamespace(api: Api, namespace: string): Promise<Ref[]> {
  const kinds = await api.text(
    sh`kube api-resources --verbs=list --namespaced --no-headers`,
    "list the kinds",
  );
  const isAutomatic = (kind: string, name = "") => AUTOMATIC.test(`${kind} ${name}`);
  const refs: Ref[] = [];
  for (const line of kinds.trim().split("\n")) {
    const words = line.trim().split(/\s+/);
    const [[plural = ""], [apiVersion = "", , kind = ""]] = [words, words.slice(-3)];
    const of = { apiVersion, kind, plural, namespace };
    for (const one of isAutomatic(kind) ? [] : await api.list(of)) {
      const isOwned = listAt(one, "metadata", "ownerReferences").length > 0;
      if (!isOwned && !isTerminating(one) && !isAutomatic(kind, nameOf(one))) refs.push(refTo(of, one));
    }
  }
  return refs;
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
