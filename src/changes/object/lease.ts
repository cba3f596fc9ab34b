import { endsWithin } from "../../base/clock.ts";
import { Semaphore } from "../../base/semaphore.ts";
import { sh } from "../../base/shell.ts";
import type { Dict } from "../../base/values/value.ts";
import { checksum } from "../../host/bytes.ts";
import { Held } from "../../host/lock.ts";
import { HostUser } from "../../host/user.ts";
import type { SharedLocks } from "../kind.ts";
import { type Api, ApiError } from "./api.ts";
import { apiOf } from "./apply.ts";
import type { ObjectChange } from "./change.ts";
import { listAt, textAt } from "./json.ts";
import { collectionOf, dict, keyOf, labelOf, nameOf, pathOf, type Ref, refTo } from "./metadata.ts";
import { pinnedTo, writeCommand } from "./write.ts";

// A host's lock does not keep out a run that goes through another master. So a run lists the objects that it
// changes in a Lease of its own, and then reads the others'. Of two that do so at once, at least one sees the other.

const LEASES = collectionOf("coordination.k8s.io/v1", "Lease", "kube-system");
const LABEL = "app.kubernetes.io/managed-by";
const OBJECTS = "runbook/objects";
const LASTS_SECONDS = 45;
const RENEW_SECONDS = 15;
/** A broken webhook may be what the run is there to remove, so a Lease is not waited for. */
const REQUEST_SECONDS = 5;

/** A name may be a secret. */
const sumOf = (ref: Ref) => checksum(Buffer.from(keyOf(ref))).slice(0, 16);

/** By the server's clock, since those of two runners may differ. */
const writtenAt = (lease: Dict) =>
  Math.max(
    ...listAt(lease, "metadata", "managedFields").map((one) => Date.parse(textAt(one, "time") ?? "")),
  ) / 1000;

class Lease {
  private readonly ref: Ref;
  private readonly held = new Set<string>();
  /** With those that are being asked for. */
  private listed = new Set<string>();
  private readonly queue = new Semaphore(1);
  private readonly api: Api;
  /** A connection of its own, as a renewal must not wait for a task. */
  private readonly renewer: HostUser;
  private timer?: NodeJS.Timeout;
  private writes = 0;
  private renewedAt = 0;
  private isGivenUp = false;

  constructor(
    user: HostUser,
    private readonly change: ObjectChange,
    private readonly locks: SharedLocks,
    key: string,
  ) {
    // A run has one for each host and client, or they would overwrite each other's lists.
    this.ref = { ...LEASES, name: `runbook-${locks.run}-${checksum(Buffer.from(key)).slice(0, 8)}` };
    this.api = apiOf(user, change, REQUEST_SECONDS);
    this.renewer = new HostUser(user.host.twin(), user.options);
  }

  /** Throws `Held`. */
  take(refs: Ref[]): Promise<void> {
    return this.queue.run(async () => {
      // Once it may have lapsed, as on a laptop that slept, another run may have been let in.
      const isFresh = this.locks.now() - this.renewedAt < LASTS_SECONDS - RENEW_SECONDS;
      if (!isFresh) this.held.clear();
      if (this.isGivenUp || refs.every((ref) => this.held.has(sumOf(ref)))) return;
      try {
        await this.claim(refs);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        this.isGivenUp = true;
        this.locks.warn(`Another run could change the same objects through another host: ${error.message}.`);
      }
    });
  }

  async release(): Promise<void> {
    clearInterval(this.timer);
    const remove = sh`kube delete --raw ${pathOf(this.ref)}`;
    // One that is left behind lapses by itself.
    const removal = this.queue.run(() => this.api.text(remove, "remove it")).catch(() => {});
    await endsWithin(removal, REQUEST_SECONDS);
    await this.renewer.host.close();
  }

  private async claim(refs: Ref[]): Promise<void> {
    const earlier = this.listed;
    this.listed = new Set([...earlier, ...refs.map(sumOf)]);
    const own = await this.write(this.api);
    this.timer ??= setInterval(() => void this.renew(), RENEW_SECONDS * 1000).unref();
    for (const other of await this.api.list(LEASES, { labelSelector: `${LABEL}=runbook` })) {
      if (nameOf(other).startsWith(`runbook-${this.locks.run}-`)) continue;
      if (writtenAt(own) - writtenAt(other) > LASTS_SECONDS) {
        const remove = writeCommand(
          refTo(LEASES, other),
          pinnedTo(other, { method: "delete", body: new Map() }),
        );
        const error = await this.api.text(remove, "remove a lapsed Lease").then(
          () => undefined,
          (one: unknown) => one,
        );
        if (!(error instanceof ApiError && error.reason === "Conflict")) continue;
      }
      const theirs = new Set(textAt(other, "metadata", "annotations", OBJECTS)?.split(" "));
      const taken = refs.find((ref) => theirs.has(sumOf(ref)));
      if (!taken) continue;
      this.listed = earlier;
      await this.write(this.api).catch(() => {});
      throw new Held(
        `${textAt(other, "spec", "holderIdentity")}, which is changing ${labelOf(taken)}. If it was killed, its Lease lapses within ${LASTS_SECONDS}s`,
      );
    }
    for (const ref of refs) this.held.add(sumOf(ref));
    this.renewedAt = this.locks.now();
  }

  private renew(): Promise<void> {
    return this.queue.run(async () => {
      const began = this.locks.now();
      if (began - this.renewedAt > LASTS_SECONDS - REQUEST_SECONDS) this.held.clear();
      const isWritten = await this.write(apiOf(this.renewer, this.change, REQUEST_SECONDS)).then(
        Boolean,
        () => false,
      );
      if (isWritten) this.renewedAt = began;
    });
  }

  private async write(api: Api): Promise<Dict> {
    const { ref, locks } = this;
    const renewTime = new Date(locks.now() * 1000).toISOString().replace("Z", "000Z");
    const body = dict({
      ...{ apiVersion: ref.apiVersion, kind: ref.kind },
      metadata: {
        ...{ name: ref.name, namespace: ref.namespace },
        labels: { [LABEL]: "runbook" },
        annotations: { [OBJECTS]: [...this.listed].join(" ") },
      },
      spec: { holderIdentity: locks.holder, leaseDurationSeconds: LASTS_SECONDS, renewTime },
    });
    const send = (method: "create" | "patch") =>
      api.object(
        writeCommand(ref, method === "create" ? { method, body } : { method, type: "merge", body }),
        `write the Lease ${ref.namespace}/${ref.name}`,
      );
    // An earlier process of this run may have left it, and another run may have removed it.
    const [first, second] =
      this.writes++ === 0 ? (["create", "patch"] as const) : (["patch", "create"] as const);
    return send(first).catch((error: unknown) => {
      if (error instanceof ApiError && /^(AlreadyExists|NotFound)$/.test(error.reason ?? ""))
        return send(second);
      throw error;
    });
  }
}

export async function lockObjects(
  user: HostUser,
  changes: ObjectChange[],
  locks: SharedLocks,
): Promise<void> {
  const [first] = changes;
  if (!first) return;
  const key = `${user.host.target.name} ${first.client.text}`;
  const lease = locks.keep(key, () => new Lease(user, first, locks, key));
  await lease.take(changes.flatMap(({ ref }) => (ref.name.endsWith("*") ? [] : ref)));
}
