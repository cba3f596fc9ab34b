import { type Command, sh } from "../../base/shell.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import { printBytes } from "../../host/bytes.ts";
import { patched, writeJson } from "./json.ts";
import {
  collectionPath,
  dict,
  groupOf,
  pathOf,
  type Ref,
  uidOf,
  versionOf,
  withMetadata,
} from "./metadata.ts";

export type Write =
  | { method: "create"; body: Dict }
  | { method: "replace"; body: Dict }
  | { method: "patch"; type: "strategic" | "merge"; body: Dict }
  | { method: "patch"; type: "json"; body: Value[] }
  | { method: "apply"; body: Dict; serverSide?: { manager: string; force: boolean } }
  /** The body is the `DeleteOptions`. */
  | { method: "delete" | "evict"; body: Dict };

/** The same write, which the server refuses unless the object is still this very one, in this version. */
export function pinnedTo(object: Dict, write: Write): Write {
  const [uid, resourceVersion] = [uidOf(object), versionOf(object)];
  if (write.method === "delete" || write.method === "evict") {
    // An eviction may wait long for its budget, and a pod's status moves on meanwhile.
    const preconditions = write.method === "evict" ? { uid } : { uid, resourceVersion };
    return { ...write, body: patched(write.body, dict({ preconditions })) };
  }
  // No other object of this name can have the same version.
  if (write.method !== "patch" || write.type !== "json")
    return { ...write, body: withMetadata(write.body, { resourceVersion }) };
  const pin = dict({ op: "replace", path: "/metadata/resourceVersion", value: resourceVersion });
  return { ...write, body: [...write.body, pin] };
}

/** For `Api.script`. It prints the server's answer. `manager` is recorded beside the fields that it writes. */
export function writeCommand(ref: Ref, write: Write, { dryRun = false, manager = "runbook" } = {}): Command {
  const send = (body: Value, words: Command) =>
    sh`${printBytes(Buffer.from(writeJson(body)))} | kube ${words}`;
  const query = `?fieldManager=${manager}${dryRun ? "&dryRun=All" : ""}`;
  const flags = sh`-o json --show-managed-fields ${dryRun ? ["--dry-run=server"] : []}`;
  const { name, namespace } = ref;
  switch (write.method) {
    case "create":
      return send(write.body, sh`create -f - --raw ${collectionPath(ref) + query}`);
    case "replace":
      return send(write.body, sh`replace -f - --raw ${pathOf(ref) + query}`);
    case "patch": {
      const resource = `${ref.plural}.${ref.apiVersion.replace(/.*\//, "")}.${groupOf(ref)}/${name}`;
      const how = sh`--type ${write.type} --patch-file /dev/stdin --field-manager ${manager}`;
      return send(
        write.body,
        sh`patch ${resource} ${namespace ? [`--namespace=${namespace}`] : []} ${how} ${flags}`,
      );
    }
    case "apply": {
      const { serverSide } = write;
      const how = serverSide
        ? ["--server-side", `--field-manager=${serverSide.manager}`, `--force-conflicts=${serverSide.force}`]
        : [];
      return send(write.body, sh`apply -f - --validate=false ${how} ${flags}`);
    }
    default: {
      // With a body, the server reads a deletion's options from there alone.
      const options = patched(write.body, dict({ dryRun: dryRun ? ["All"] : undefined }));
      if (write.method === "delete") return send(options, sh`delete -f - --raw ${pathOf(ref)}`);
      const metadata = { name, namespace };
      const eviction = dict({ apiVersion: "policy/v1", kind: "Eviction", metadata, deleteOptions: options });
      return send(eviction, sh`create -f - --raw ${`${pathOf(ref)}/eviction${query}`}`);
    }
  }
}
