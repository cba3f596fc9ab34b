import * as z from "zod";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { getOrCreate } from "../../base/get-or-create.ts";
import { LIMITS } from "../../base/limits.ts";
import { HIDDEN, hiddenIdsIn, newHiddenId, type Secrets, stringsIn } from "../../base/secrets.ts";
import { parseJson } from "../../base/values/parse.ts";
import type { Json } from "../../base/values/value.ts";
import type { Change } from "../../changes/change.ts";
import { readRunFile, writeRunFile } from "../../changes/run-files.ts";
import type { HostUser } from "../../host/user.ts";
import type { NewEvent, Route, ValuesStored } from "../../journal/events.ts";
import { json } from "../../journal/schemas.ts";
import { maskChange, neededTexts } from "../secrecy/masking.ts";
import { decrypt, encrypt } from "./encryption.ts";

const entrySchema = z.object({
  id: z.string(),
  /** The host whose value it is. Without one, it is the text of a numbered placeholder. */
  host: z.string().optional(),
  value: json,
  /** What a process that takes the value up must learn to mask. */
  masked: z.array(z.string()),
});
type Entry = z.infer<typeof entrySchema>;

/** How much of other hosts' values is sent along with a host's own. */
const MOST_ALONG = 4 * 1024 * 1024;

const placeOf = (id: string, route: Route) => `${id} ${JSON.stringify(route)}`;

export const numberedIn = (change: Change) => neededTexts(change).flatMap(hiddenIdsIn);

/**
 * The values that a resume or an undo needs, and the journal must not hold. They wait in memory, and go to
 * a host just before it is changed, so a run that only reads writes nothing.
 */
export class WithheldValues {
  private readonly values = new Map<string, Json | Error>();
  /** By host: its values that have not gone with a change of its own. */
  private readonly waiting = new Map<string, Entry[]>();
  /** Those that are on no host yet, with their sizes. */
  private readonly nowhere = new Map<Entry, number>();
  /** Each numbered placeholder with a route that it is stored at. */
  private readonly placed = new Set<string>();

  constructor(private readonly run: { id: string; secrets: Secrets; emit(event: NewEvent): void }) {}

  /** Gives the id under which the journal refers to the value. */
  hold(host: string, value: Json, derived: readonly string[] = [], id = newHiddenId()): string {
    const { secrets } = this.run;
    const within = (secrets.any ? stringsIn(value) : [])
      .flatMap((text) => secrets.split(text))
      .flatMap(({ text, mask }) => (mask === HIDDEN && text !== HIDDEN ? text : []));
    const entry = { id, host, value, masked: [...new Set([...derived, ...within])] };
    this.values.set(id, value);
    getOrCreate(this.waiting, host, () => []).push(entry);
    this.nowhere.set(entry, JSON.stringify(entry).length);
    return id;
  }

  /** Undefined if it was never stored, or is gone. An error if its host could not be asked. */
  get(id: string | undefined): Json | Error | undefined {
    return id === undefined ? undefined : this.values.get(id);
  }

  /** The numbered placeholders that the journal will have for these changes, and the route's host has not. */
  unplaced(route: Route, changes: Change[]): string[] {
    const { secrets } = this.run;
    const ids = changes.flatMap((change) => numberedIn(maskChange(change, secrets)));
    return [...new Set(ids)].filter((id) => !this.placed.has(placeOf(id, route)));
  }

  /** Stores what numbered placeholders stand for. Throws if there is no room, since an undo needs them. */
  async place(user: HostUser, route: Route, ids: string[]): Promise<void> {
    const entries = ids.map((id) => ({ id, value: this.run.secrets.textOf(id), masked: [] }));
    if (!(await this.write(user, route, entries)))
      throw new TaskFailure("the host has no room for the secret text that an undo of this would need");
    for (const id of ids) this.placed.add(placeOf(id, route));
  }

  /** For a task of `host` that is about to make changes. Other hosts' values go along, as those may rest on them. */
  async store(user: HostUser, route: Route, host: string): Promise<void> {
    const entries = this.dueWith(host);
    if (entries.length === 0) return;
    const written = await this.write(user, route, entries);
    this.waiting.delete(host);
    for (const entry of entries) if (written || entry.host === host) this.nowhere.delete(entry);
    if (written || !entries.some((entry) => entry.host === host)) return;
    const text =
      "There is no room to store the run's hidden values, so a resume will stop where it needs one.";
    this.run.emit({ type: "notice", text, hosts: [route.name] });
  }

  /** Takes up what an earlier process stored. */
  async load(user: HostUser, { file, key }: ValuesStored): Promise<void> {
    const data = await readRunFile(user, this.run.id, file, 2 * LIMITS.runResultBytes);
    const text = data === undefined ? undefined : decrypt(key, data);
    for (const { id, host, value, masked } of parseJson(z.array(entrySchema), text ?? "") ?? []) {
      this.values.set(id, value);
      for (const secret of masked) this.run.secrets.hide(secret);
      if (host === undefined) this.run.secrets.learnNumbered(id, String(value));
    }
  }

  /** Notes why the file's values are missing, unless another file had them. */
  noteUnreadable({ ids }: ValuesStored, error: Error): void {
    for (const id of ids.filter((one) => !this.values.has(one))) {
      this.values.set(id, error);
      this.run.secrets.learnNumbered(id, error);
    }
  }

  private dueWith(host: string): Entry[] {
    const due = [...(this.waiting.get(host) ?? [])];
    let room = MOST_ALONG;
    for (const [entry, size] of this.nowhere) {
      if (entry.host === host || size > room) continue;
      room -= size;
      due.push(entry);
    }
    return due;
  }

  private async write(user: HostUser, route: Route, entries: Entry[]): Promise<boolean> {
    const file = `${newHiddenId()}.values`;
    const { key, data } = encrypt(JSON.stringify(entries));
    if (!(await writeRunFile(user, this.run.id, file, data))) return false;
    this.run.emit({ type: "values-stored", route, file, key, ids: entries.map(({ id }) => id) });
    return true;
  }
}
