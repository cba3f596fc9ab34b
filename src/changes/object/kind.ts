import { TaskFailure } from "../../base/errors/task-failure.ts";
import { rewriteStrings } from "../../base/secrets.ts";
import { readReceipt } from "../../host/receipt.ts";
import type { ChangeKind, Traits } from "../kind.ts";
import { apiOf, applyChange, hasBackup, settleChange } from "./apply.ts";
import { loadBackup } from "./backup.ts";
import type { ObjectChange, PlannedObject } from "./change.ts";
import { compareObject, GONE } from "./compare.ts";
import { describeChange, diffOf, showChange, showUndo } from "./describe.ts";
import { writeJson } from "./json.ts";
import { lockObjects } from "./lease.ts";
import { isCore, keyOf, labelOf } from "./metadata.ts";
import { staleReaders } from "./readers.ts";
import { restartAgain, undoChange, verifyUndo } from "./undo.ts";

/** They say where, when and how many pods run. Any other kind may shape a pod, as a webhook does. */
const INERT =
  /^(Node|Deployment|StatefulSet|DaemonSet|ReplicaSet|Job|CronJob|PodDisruptionBudget|HorizontalPodAutoscaler)$/;

function traitsOf({ action, ref, uid, fields, final, rollout }: ObjectChange): Traits {
  const restarts = action === "restart";
  return {
    subject: labelOf(ref),
    key: keyOf(ref),
    reversible: final === undefined,
    repeatable: restarts,
    readable: !restarts,
    hasOutput: false,
    creates: action === "create",
    identity: uid,
    fields,
    neverAgain: action === "delete" || action === "evict",
    configures: isCore(ref, "ConfigMap", "Secret"),
    inert: INERT.test(ref.kind),
    onlyReloads: restarts,
    reload: restarts || rollout?.starts ? { key: uid } : undefined,
    starts: !restarts && rollout?.starts,
    awaitsEffect: rollout !== undefined,
  };
}

/** An object of a Kubernetes cluster, changed through a host's kubectl. */
export const objectKind: ChangeKind<PlannedObject, ObjectChange> = {
  traits: traitsOf,
  describe: async (planned, task) => ({ planned, change: describeChange(planned, task) }),
  show: showChange,
  showUndo,
  mask(change, { shown, needed }) {
    const { kind, action, uid, sums, client, ref, ...rest } = change;
    return {
      ...rewriteStrings(rest, shown),
      ...rewriteStrings({ client, ref }, needed),
      kind,
      action,
      uid,
      sums,
    };
  },
  predict: (overlay, { planned: { ref, after } }) =>
    void overlay.settings.set(keyOf(ref), after ? writeJson(after) : GONE),
  predictUndo: (overlay, { ref }, { undone }) => void (undone && overlay.settings.set(keyOf(ref), undone)),

  lock: lockObjects,
  apply: applyChange,
  settle: settleChange,

  async settleUndo(user, receipt) {
    // This waits for an undo that still runs. The object then tells the rest.
    await readReceipt(user, receipt);
    return "unknown";
  },
  async compare(host, change, _, receipt) {
    // Nobody can take back a restart, an eviction or a final deletion.
    if (change.action === "restart" || !hasBackup(change)) return { as: "left" };
    if (!receipt) throw new TaskFailure("an object cannot be compared without its backup");
    const backup = await loadBackup(host.user, receipt);
    const { as, differs, undone } = await compareObject(
      apiOf(host.user, change),
      host,
      change,
      receipt,
      backup,
    );
    return { as, differs, undone: undone ? writeJson(undone) : GONE };
  },
  async conflictDiff(user, receipt, change) {
    // Only what was shown when it was made is shown again.
    if (change.diff === undefined || change.ref.name.endsWith("*")) return undefined;
    const [{ before, after = before }, now] = [
      await loadBackup(user, receipt),
      await apiOf(user, change).get(change.ref),
    ];
    return now && diffOf(after, now);
  },
  undo: undoChange,
  reload: restartAgain,
  verify: verifyUndo,
  staleReaders: (user, receipt, change) => staleReaders(apiOf(user, change), user, receipt, change),
  reverses(later, earlier) {
    if (later.uid === undefined || later.uid !== earlier.uid) return false;
    if (earlier.action === "create") return later.action === "delete" || later.action === "evict";
    return (
      earlier.sums !== undefined &&
      later.sums?.from === earlier.sums.to &&
      later.sums.to === earlier.sums.from
    );
  },
};
