import { TaskFailure } from "../../base/errors/task-failure.ts";
import { LIMITS } from "../../base/limits.ts";
import { sh } from "../../base/shell.ts";
import type { ReceiptId } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import { readRunFile, writeRunFile } from "../run-files.ts";
import { type Api, ApiError } from "./api.ts";
import type { ObjectChange } from "./change.ts";
import { isCore, labelOf, type Ref } from "./metadata.ts";

// A pod keeps what it read of a ConfigMap or Secret at its start. A pod's times are too coarse to say whether that
// was while a change was in place. So the pods are listed before the change, and again before its undo.

/** Where a pod's spec can name one: in its environment, a volume or a projected volume. */
const MENTIONS: Record<string, string[]> = {
  ConfigMap: ["configMapRef.name", "configMapKeyRef.name", "configMap.name"],
  Secret: ["secretRef.name", "secretKeyRef.name", "secret.secretName", "secret.name"],
};

type Moment = "readers-before" | "readers-since";

/** The names of the pods that read the object and have not ended, by their UID and count of restarts. */
async function readersOf(api: Api, ref: Ref): Promise<Map<string, string>> {
  const mentions = MENTIONS[ref.kind]?.map((path) => `{.spec..${path}}`).join(" ");
  const restarts = "{.status.containerStatuses[*].restartCount}";
  const line = `{.metadata.name}|{.metadata.uid}|${restarts}|{.metadata.deletionTimestamp}|${mentions}`;
  const words = [
    `--namespace=${ref.namespace}`,
    "--field-selector=status.phase!=Succeeded,status.phase!=Failed",
    `--output=jsonpath={range .items[*]}${line}{"\\n"}{end}`,
  ];
  const text = await api.text(sh`kube get pods ${words}`, `list the pods that read ${labelOf(ref)}`);
  const readers = new Map<string, string>();
  for (const one of text.split("\n")) {
    const [name = "", uid, counts = "", ending, named = ""] = one.split("|");
    const count = counts.split(" ").reduce((sum, each) => sum + Number(each), 0);
    if (!ending && named.split(" ").includes(ref.name)) readers.set(`${uid}/${count}`, name);
  }
  return readers;
}

const fileOf = ({ id }: ReceiptId, moment: Moment) => `${id}.${moment}`;

/** The pods at one moment, or why they could not be listed. */
type Listing = { pods: string[] } | { failure: string };

async function load(user: HostUser, receipt: ReceiptId, moment: Moment): Promise<Listing> {
  const text = await readRunFile(user, receipt.run, fileOf(receipt, moment), LIMITS.editedFileBytes);
  if (text === undefined) return { failure: "the host had no room for the list of pods, or has lost it" };
  const [first, ...words] = text.split(" ");
  return first === "pods" ? { pods: words } : { failure: words.join(" ") };
}

/** A role may allow changing the object, and not listing pods. That does not hold up the change or its undo. */
async function save(user: HostUser, receipt: ReceiptId, moment: Moment, list: () => Promise<string[]>) {
  const words = await list().then(
    (pods) => ["pods", ...pods],
    (error: unknown) => {
      if (error instanceof ApiError) return ["failure", error.message];
      throw error;
    },
  );
  await writeRunFile(user, receipt.run, fileOf(receipt, moment), words.join(" "));
}

const mayBeRead = ({ ref }: ObjectChange) => isCore(ref, "ConfigMap", "Secret") && !ref.name.endsWith("*");

export async function noteReadersBefore(api: Api, user: HostUser, receipt: ReceiptId, change: ObjectChange) {
  if (mayBeRead(change))
    await save(user, receipt, "readers-before", async () => [...(await readersOf(api, change.ref)).keys()]);
}

export async function noteReadersSince(api: Api, user: HostUser, receipt: ReceiptId, change: ObjectChange) {
  const before = mayBeRead(change) && (await load(user, receipt, "readers-before"));
  if (!before || "failure" in before) return;
  const known = new Set(before.pods);
  await save(user, receipt, "readers-since", async () =>
    [...(await readersOf(api, change.ref)).keys()].filter((one) => !known.has(one)),
  );
}

/** The pods that started while the change was in place, and still run. */
export async function staleReaders(api: Api, user: HostUser, receipt: ReceiptId, change: ObjectChange) {
  if (!mayBeRead(change)) return [];
  const before = await load(user, receipt, "readers-before");
  const since = "failure" in before ? before : await load(user, receipt, "readers-since");
  if ("pods" in since && since.pods.length === 0) return [];
  const now = await readersOf(api, change.ref);
  if ("pods" in since) return since.pods.flatMap((one) => now.get(one) ?? []).map((name) => `pod ${name}`);
  if (now.size > 0) throw new TaskFailure(since.failure);
  return [];
}
