import { TaskFailure } from "../../../base/errors/task-failure.ts";
import type { Attributes, PlannedPath } from "../../../changes/path/change.ts";
import { octal } from "../../../host/path-state.ts";
import type { HostReader, Identity, PathInfo } from "../../../host/reader.ts";
import { type ArgsOf, text } from "../../fields.ts";
import type { Result } from "../../module.ts";
import { lookUp } from "../../system/accounts/database.ts";
import { fileMode } from "./mode.ts";

export const attributeFields = {
  mode: fileMode("Its permissions, in octal or symbols.").optional(),
  owner: text("Its owner, by name or number.").optional(),
  group: text("Its group, by name or number.").optional(),
};

/** The attributes that a task asks for, with the host's numbers for its names. */
export interface WantedAttributes extends Partial<ArgsOf<typeof attributeFields>> {
  uid?: number;
  gid?: number;
  identity: Identity;
}

/** Undefined if the host does not know the name. */
export async function findNumber(
  host: HostReader,
  kind: "user" | "group",
  name?: string,
): Promise<number | undefined> {
  if (!name) return undefined;
  if (name === "root") return 0;
  if (/^\d+$/.test(name)) return Number(name);
  const number = (await lookUp(host, kind === "user" ? "passwd" : "group", name))?.[2];
  return number === undefined ? undefined : Number(number);
}

/** A user or group of the host's, from its name or its number. A number need not have a name. */
async function identify(
  host: HostReader,
  kind: "user" | "group",
  given?: string,
): Promise<{ id?: number; name?: string }> {
  if (!given) return {};
  if (given === "root" || given === "0") return { id: 0, name: "root" };
  const [name = given, , id] = (await lookUp(host, kind === "user" ? "passwd" : "group", given)) ?? [];
  if (/^\d+$/.test(given)) return { id: Number(given), name };
  if (id === undefined) throw new TaskFailure(`the host has no ${kind} named "${given}"`);
  return { id: Number(id), name: given };
}

export async function wantedAttributes(
  { mode, ...given }: Partial<ArgsOf<typeof attributeFields>>,
  host: HostReader,
): Promise<WantedAttributes> {
  const [user, group, identity] = await Promise.all([
    identify(host, "user", given.owner),
    identify(host, "group", given.group),
    host.identity(),
  ]);
  return { mode, owner: user.name, group: group.name, uid: user.id, gid: group.id, identity };
}

const newMode = (isFolder: boolean, { umask }: Identity) => (isFolder ? 0o777 : 0o666) & ~umask;

/** The mode and owner that `wanted` gives a path that is, or is about to be, of this type. */
export function attributesFor(
  before: PathInfo,
  type: PathInfo["type"],
  wanted: WantedAttributes,
): Attributes {
  const { uid, gid, identity } = wanted;
  if (type === "link") return { uid, gid };
  const isFolder = type === "directory";
  return {
    mode: wanted.mode?.(before.mode ?? newMode(isFolder, identity), isFolder, identity.umask),
    uid,
    gid,
  };
}

export function differs(before: PathInfo, attributes: Attributes): boolean {
  return (["mode", "uid", "gid"] as const).some(
    (name) => (attributes[name] ?? before[name]) !== before[name],
  );
}

/** Corrects the mode and owner of a path that stays as it is otherwise. */
export function attributeChanges(before: PathInfo, wanted: WantedAttributes): PlannedPath[] {
  const { type, target = "" } = before;
  const attributes = attributesFor(before, type, wanted);
  if (type === "absent" || !differs(before, attributes)) return [];
  const after = type === "link" ? { type, target, ...attributes } : { type, ...attributes };
  return [{ kind: "path", before, after }];
}

/** The fields that describe a path once the task is done. */
export function describe(before: PathInfo, type: PathInfo["type"], wanted: WantedAttributes): Result {
  const { identity } = wanted;
  const {
    mode = before.mode ?? (type === "link" ? 0o777 : newMode(type === "directory", identity)),
    uid = before.uid ?? identity.uid,
    gid = before.gid ?? identity.gid,
  } = attributesFor(before, type, wanted);
  const name = (number: number, known?: string) => known || (number === 0 ? "root" : String(number));
  return {
    state: type === "other" ? "file" : type,
    // Unlike stat, the modules that change a path put a 0 before four digits too.
    mode: mode > 0o777 ? `0${octal(mode)}` : octal(mode),
    uid,
    gid,
    owner: name(uid, uid === before.uid ? before.owner : wanted.owner),
    group: name(gid, gid === before.gid ? before.group : wanted.group),
    size: before.size,
  };
}
