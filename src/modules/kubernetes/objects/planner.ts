import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { groupBy } from "../../../base/group.ts";
import { type Dict, Unread, Unreadable, type Value } from "../../../base/values/value.ts";
import { ApiError } from "../../../changes/object/api.ts";
import { type ObjectChange, objectChangeIn, type PlannedObject } from "../../../changes/object/change.ts";
import { blockerOf } from "../../../changes/object/eviction.ts";
import { isEqual, patched } from "../../../changes/object/json.ts";
import {
  contentOf,
  isTerminating,
  keyOf,
  labelOf,
  type Ref,
  uidOf,
  versionOf,
  withMetadata,
} from "../../../changes/object/metadata.ts";
import { pinnedTo, type Write } from "../../../changes/object/write.ts";
import type { Cluster } from "./cluster.ts";
import { unknownFields } from "./unknown-fields.ts";

/** An object whose status moves on faster than a write can follow is given up. */
const MOST_TRIES = 20;

/** An undo is given this long for its pods, at least. */
const UNDO_SECONDS = 120;

/** Whether a strategic merge patch means the same as a plain one. */
const isPlain = (value: Value): boolean =>
  value instanceof Map
    ? [...value].every(([key, item]) => !`${key}`.startsWith("$") && isPlain(item))
    : !Array.isArray(value);

const isClientSide = (write: Write) => write.method === "apply" && !write.serverSide;

type Recorded = ObjectChange & { isMade: boolean };

/** Collects a task's changes to objects. What the task has already made, it does not plan again. */
export class Planner {
  readonly changes: PlannedObject[] = [];
  /** What earlier plans of this task have recorded, in this process or another. */
  readonly recorded: Recorded[];
  readonly madeCount: number;
  private readonly recordsByKey: Map<string, Recorded[]>;
  private readonly changesByKey = new Map<string, PlannedObject>();

  constructor(
    private readonly cluster: Cluster,
    private readonly seconds: number,
  ) {
    this.recorded = cluster.context.recorded.flatMap(({ change, isMade }) => {
      const own = objectChangeIn(change);
      return own ? { ...own, isMade } : [];
    });
    this.madeCount = this.recorded.filter(({ isMade }) => isMade).length;
    this.recordsByKey = groupBy(this.recorded, ({ ref }) => keyOf(ref));
  }

  /** The change that the task has made to the object, if any. */
  made(ref: Ref): ObjectChange | undefined {
    return this.recordsOf(ref).find(({ isMade }) => isMade);
  }

  /** Whether the task has changed the object, or would. */
  touches(ref: Ref): boolean {
    return this.made(ref) !== undefined || this.changesByKey.has(keyOf(ref));
  }

  /** Whether this plan would create the object. */
  creates(ref: Ref): boolean {
    return this.changesByKey.get(keyOf(ref))?.action === "create";
  }

  recordsOf(ref: Ref): Recorded[] {
    const key = keyOf(ref);
    if (!ref.name.endsWith("*")) return this.recordsByKey.get(key) ?? [];
    return this.recorded.filter((one) => keyOf(one.ref).startsWith(key.slice(0, -1)));
  }

  /** `unchecked` says why the server cannot try it out yet. Gives the object as it would be. */
  async create(ref: Ref, write: Write & { body: Dict }, unchecked?: string): Promise<Dict> {
    const isKnown = unchecked === undefined && !this.cluster.isPlanned(ref);
    const tried = isKnown ? await this.cluster.api.preview(ref, write) : write.body;
    this.warnOfUnknown(write, tried);
    // The server makes up another name for the real one.
    const after = ref.name.endsWith("*") ? withMetadata(tried, { name: null }) : tried;
    this.add({ action: "create", ref, after, write, caveat: unchecked && `not tried out, as ${unchecked}` });
    return after;
  }

  /** The first of the `writes` that the server takes for this kind is used. Gives the object as it would be. */
  async edit(ref: Ref, before: Dict, writes: Write[], action: "edit" | "restart" = "edit"): Promise<Dict> {
    if (this.made(ref)) return before;
    if (this.isReplaced(ref, before))
      throw new TaskFailure(
        `${labelOf(ref)} has been replaced since this change was planned, and is left alone`,
      );
    const { after, write } = await this.tryOut(ref, before, writes);
    if (isEqual(contentOf(before), contentOf(after))) return before;
    // A client-side apply would write the version that it is pinned to into its annotation.
    this.add({
      action,
      ref,
      before,
      after,
      write: pinnedTo(before, isClientSide(write) ? { method: "replace", body: after } : write),
    });
    return after;
  }

  /** One that has taken the name of the object that was first planned for is left alone. */
  async remove(ref: Ref, before: Dict, method: "delete" | "evict", options: Dict): Promise<void> {
    const isGoing = isTerminating(before) && !options.has("gracePeriodSeconds");
    if (isGoing || this.made(ref) || this.isReplaced(ref, before)) return;
    const { api } = this.cluster;
    const write = pinnedTo(before, { method, body: options });
    const isReal = !this.cluster.isPlanned(ref);
    const blocker = isReal && method === "evict" ? await blockerOf(api, ref, write) : undefined;
    if (isReal && method === "delete") await api.preview(ref, write);
    this.add({ action: method, ref, before, write, caveat: blocker && `it must wait, as ${blocker}` });
  }

  /** In a newer server's own words, so that nothing is said twice. */
  private warnOfUnknown({ body }: Write, kept: Dict): void {
    for (const field of unknownFields(body, kept)) this.cluster.api.warnings.add(`unknown field "${field}"`);
  }

  private isReplaced(ref: Ref, object: Dict): boolean {
    return this.recordsOf(ref).some(({ uid }) => uid !== undefined && uid !== uidOf(object));
  }

  private async tryOut(
    ref: Ref,
    before: Dict,
    [write, ...others]: Write[],
  ): Promise<{ after: Dict; write: Write }> {
    if (!write) throw new TaskFailure(`${labelOf(ref)} takes no patch of that type`);
    if (this.cluster.isPlanned(ref)) {
      // The server has not seen what this dry run has planned, but a plain merge needs no server.
      if (
        write.method === "patch" &&
        write.type !== "json" &&
        (write.type === "merge" || isPlain(write.body))
      )
        return { after: patched(before, write.body), write };
      throw new Unread(new Unreadable("unknown", `the earlier change to ${labelOf(ref)}`));
    }
    try {
      const after = await this.cluster.api.preview(
        ref,
        isClientSide(write) ? write : pinnedTo(before, write),
      );
      if (versionOf(after) !== versionOf(before))
        throw new ApiError(`${labelOf(ref)} keeps changing`, "Conflict");
      this.warnOfUnknown(write, after);
      return { after, write };
    } catch (error) {
      if (error instanceof ApiError && error.reason === "UnsupportedMediaType")
        return this.tryOut(ref, before, others);
      throw error;
    }
  }

  private add(change: Omit<PlannedObject, "kind" | "client" | "seconds">): void {
    const { ref, action } = change;
    if (this.touches(ref)) throw new TaskFailure(`${labelOf(ref)} is there twice; give each change a task`);
    if (this.recordsOf(ref).length >= MOST_TRIES * (1 + this.madeCount))
      throw new TaskFailure(`${labelOf(ref)} changed each time between reading and writing it`);
    const seconds = action === "evict" ? this.seconds : Math.max(this.seconds, UNDO_SECONDS);
    const planned: PlannedObject = { ...change, kind: "object", client: this.cluster.api.client, seconds };
    this.changes.push(planned);
    this.changesByKey.set(keyOf(ref), planned);
  }
}
