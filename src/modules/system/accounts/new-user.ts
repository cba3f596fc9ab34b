import { posix } from "node:path";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { allOf, sh } from "../../../base/shell.ts";
import { ABSENT, type PlannedSetting } from "../../../changes/setting/change.ts";
import type { HostReader } from "../../../host/reader.ts";
import { lookUp, type Row } from "./database.ts";
import { type Defaults, freeNumber, makesOwnGroups } from "./defaults.ts";
import { addGroup, requireFree } from "./group-changes.ts";
import { passwordCaveat, setAgeing, wantedAgeing } from "./password.ts";
import { accountSetting } from "./setting.ts";
import type { Tables } from "./tables.ts";
import type { UserArgs } from "./user-fields.ts";

export const MAIL_FOLDERS = ["/var/mail", "/var/spool/mail"];

/** The user's line in /etc/passwd is the value of this setting. */
export const aboutUser = (name: string) => ({
  subject: `user ${name}`,
  read: sh`show_fields passwd ${name} 3-7`,
});
export const valueOfUser = (row: Row) => row.slice(2).join(":").trim();

export function requireGroup(tables: Tables, key: string): Row {
  const row = tables.find("group", key);
  if (!row) throw new TaskFailure(`the host has no group "${key}"`);
  return row;
}

export function useradd(
  [name = "", , uid = "", gid = "", comment = "", home = "", shell = ""]: Row,
  flags: string[],
) {
  return sh`useradd ${flags} -M -N -u ${uid} -g ${gid} -c ${comment} -d ${home} -s ${shell} -- ${name}`;
}

export interface NewUser {
  row: Row;
  hasOwnGroup: boolean;
  /** Where SLES's useradd may make an empty mailbox. */
  mailboxes: string[];
}

/** Decides all that useradd would, from the host's defaults. */
export async function inspectNewUser(
  host: HostReader,
  tables: Tables,
  defaults: Defaults,
  args: UserArgs,
): Promise<NewUser> {
  const { name, system, uid_min: min, uid_max: max } = args;
  const uid = args.uid ?? (await freeNumber(host, "passwd", defaults, { system, min, max }));
  const hasOwnGroup = args.group === undefined && !tables.named("group", name) && makesOwnGroups(defaults);
  const shared = defaults.get("GROUP") ?? "100";
  let gid: string | undefined;
  if (args.group !== undefined) gid = requireGroup(tables, args.group)[2];
  else if (hasOwnGroup) gid = `${await freeNumber(host, "group", defaults, { system, preferred: uid })}`;
  else gid = (await lookUp(host, "group", shared))?.[2];
  if (gid === undefined)
    throw new TaskFailure(`the host's default group, ${shared}, does not exist: give a group`);
  const home = args.home ?? posix.join(defaults.get("HOME") ?? "/home", name);
  const row = [name, "x", `${uid}`, gid, args.comment ?? "", home, args.shell ?? defaults.get("SHELL") ?? ""];
  const boxes = await Promise.all(MAIL_FOLDERS.map((folder) => host.path(`${folder}/${name}`)));
  return { row, hasOwnGroup, mailboxes: boxes.flatMap(({ type, path }) => (type === "absent" ? path : [])) };
}

export function addUser(
  tables: Tables,
  { row, hasOwnGroup, mailboxes }: NewUser,
  defaults: Defaults,
  args: UserArgs,
): PlannedSetting[] {
  const { name, system, password, non_unique } = args;
  const [, , uid, gid, , home, shell] = row;
  if (!non_unique) requireFree(tables, "passwd", Number(uid));
  const ownGroup = hasOwnGroup ? [addGroup(tables, name, Number(gid), { system, ofUser: true })] : [];
  const hash = password === undefined ? undefined : `${args.password_lock ? "!" : ""}${password}`;
  const ageing = wantedAgeing(args);
  const usual = ["PASS_MIN_DAYS", "PASS_MAX_DAYS", "PASS_WARN_AGE"].map(
    (key) => !system && defaults.get(key),
  );
  tables.set("passwd", name, row);
  tables.set("shadow", name, [
    name,
    hash ?? "!",
    "",
    ...ageing.map((days, at) => days ?? (usual[at] || "")),
    "",
  ]);
  const setting = accountSetting(tables, {
    ...aboutUser(name),
    from: ABSENT,
    to: valueOfUser(row),
    summary: `new, uid ${uid}, gid ${gid}, home ${home}, shell ${shell || "none"}${hash === undefined ? "" : ", with a password"}`,
    caveat: passwordCaveat(args),
    apply: allOf([
      useradd(row, [...(system ? ["-r"] : []), ...(non_unique ? ["-o"] : [])]),
      ...(hash === undefined
        ? []
        : [sh`set_password ${name} ${hash} && [ "$(show_fields shadow ${name} 2)" = ${hash} ]`]),
      ...setAgeing(name, ageing),
    ]),
    // The run's own shell for a `become_user` may still be there, which only -f lets pass.
    restore: sh`remove_user ${name} -f && for box in ${mailboxes}; do [ ! -f "$box" ] || [ -s "$box" ] || rm -- "$box" || exit; done`,
    encloses: true,
  });
  return [...ownGroup, setting];
}
