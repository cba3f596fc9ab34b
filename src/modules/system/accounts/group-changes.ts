import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { type Command, sh } from "../../../base/shell.ts";
import { ABSENT, type PlannedSetting } from "../../../changes/setting/change.ts";
import type { Row } from "./database.ts";
import { accountSetting } from "./setting.ts";
import type { Tables } from "./tables.ts";

const about = (name: string) => ({ subject: `group ${name}`, read: sh`show_fields group ${name} 3` });

/** Throws if another account has the number. */
export function requireFree(tables: Tables, table: "passwd" | "group", id: number): void {
  const holder = tables.find(table, `${id}`)?.[0];
  if (holder === undefined) return;
  const kind = table === "passwd" ? "UID" : "GID";
  throw new TaskFailure(`${holder} has the ${kind} ${id} already; non_unique: true shares it`);
}

/** Comes before an undo that gives the row's number back, which the next new account is likely to have got. */
export function expectFree(tables: Tables, table: "passwd" | "group", [name = "", , id = ""]: Row): Command {
  const sharers = tables.local(table).flatMap(([other = "", , held]) => (held === id ? other : []));
  return sh`expect_free ${table} ${id} ${name} ${sharers}`;
}

/** `ofUser` marks its password as useradd does, which shows where there is no /etc/gshadow. */
export function addGroup(
  tables: Tables,
  name: string,
  gid: number,
  { system = false, shared = false, ofUser = false },
): PlannedSetting {
  tables.set("group", name, [name, "x", `${gid}`, ""]);
  return accountSetting(tables, {
    ...about(name),
    from: ABSENT,
    to: `${gid}`,
    summary: `new, gid ${gid}`,
    apply: sh`groupadd ${system ? ["-r"] : []} ${shared ? ["-o"] : []} ${ofUser ? ["-p", "!"] : []} -g ${gid} -- ${name}`,
    restore: sh`remove_new_group ${name}`,
    encloses: true,
  });
}

export function renumberGroup(tables: Tables, row: Row, gid: number): PlannedSetting {
  const [name = "", , old = ""] = row;
  const users = tables.local("passwd");
  const followers = users.filter((user) => user[3] === old);
  // groupmod moves every user whose first group has the number, so on the way back it would take these along.
  const [bystander] = users.filter((user) => user[3] === `${gid}`);
  tables.set("group", name, row.with(2, `${gid}`));
  for (const user of followers) tables.set("passwd", user[0] ?? "", user.with(3, `${gid}`));
  return accountSetting(tables, {
    ...about(name),
    from: old,
    to: `${gid}`,
    summary: `gid ${old} → ${gid}`,
    apply: sh`groupmod -o -g ${gid} -- ${name}`,
    restore: bystander
      ? undefined
      : sh`${expectFree(tables, "group", row)} && groupmod -o -g ${old} -- ${name}`,
    caveat: bystander && `an undo would move ${bystander[0]} too, who has the gid ${gid} already`,
  });
}

export function removeGroup(tables: Tables, row: Row, force: boolean): PlannedSetting {
  const [name = "", , gid = "", members = ""] = row;
  const [, password = row[1] ?? "", administrators = ""] = tables.localRow("gshadow", name) ?? [];
  tables.set("group", name, null);
  return accountSetting(tables, {
    ...about(name),
    from: gid,
    to: ABSENT,
    summary: `removed, gid ${gid}${members && `, with the members ${members}`}`,
    apply: sh`groupdel ${force ? ["-f"] : []} -- ${name}`,
    restore: sh`${expectFree(tables, "group", row)} && restore_group ${name} ${gid} ${members} ${password} ${administrators}`,
    secretRestore: true,
  });
}

/** Each membership is a change of its own, so that its undo leaves the group's other members. */
export function setMembership(
  tables: Tables,
  user: string,
  group: string,
  isMember: boolean,
): PlannedSetting {
  tables.requireLocal("group", group);
  tables.setMember(group, user, isMember);
  const words = (is: boolean) => (is ? "member" : "not a member");
  const set = (is: boolean) => sh`gpasswd ${is ? "-a" : "-d"} ${user} -- ${group} >/dev/null`;
  return accountSetting(tables, {
    subject: `user ${user} in group ${group}`,
    from: words(!isMember),
    to: words(isMember),
    read: sh`show_member ${user} ${group}`,
    apply: set(isMember),
    restore: set(!isMember),
  });
}
