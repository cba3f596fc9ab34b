import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { allOf, type Command, sh } from "../../../base/shell.ts";
import type { Planned } from "../../../changes/change.ts";
import { ABSENT } from "../../../changes/setting/change.ts";
import { printBytes } from "../../../host/bytes.ts";
import type { HostReader, PathInfo } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { LIST_CRONTAB, NO_CRONTAB } from "../../../host/scripts/crontab.ts";
import { removal } from "../../files/common/paths.ts";
import { accountOf, type Row, rowsIn } from "./database.ts";
import { makesOwnGroups, readDefaults } from "./defaults.ts";
import { expectFree, removeGroup } from "./group-changes.ts";
import { aboutUser, MAIL_FOLDERS, useradd, valueOfUser } from "./new-user.ts";
import { ageingOf, setAgeing } from "./password.ts";
import { accountSetting } from "./setting.ts";
import { membersOf, type Tables } from "./tables.ts";
import type { UserArgs } from "./user-fields.ts";

export interface RemovedUser {
  row: Row;
  /** The home and the mailbox, if they go. */
  paths: PathInfo[];
  takesGroup: boolean;
  /** They bring back what else userdel takes away. */
  extras: Command[];
}

async function crontabOf(host: HostReader, name: string): Promise<Buffer | undefined> {
  const output = await host.run(sh`command -v crontab >/dev/null || exit ${NO_CRONTAB}
${LIST_CRONTAB}list_crontab ${name}`);
  if (output.code === NO_CRONTAB) return undefined;
  outputOf(output, `read the crontab of ${name}, which a rollback would need`);
  return output.stdout;
}

async function extrasOf(host: HostReader, name: string): Promise<Command[]> {
  const rows = async (file: string, fields: string) =>
    rowsIn(
      outputOf(await host.run(sh`[ ! -e ${file} ] || exec cut -d: -f${fields} ${file}`), `read ${file}`),
    );
  const ranges = async (kind: string) =>
    (await rows(`/etc/${kind}`, "1-3"))
      .filter(([owner]) => owner === name)
      .map(
        ([, first, count]) =>
          sh`usermod --add-${kind}s ${`${first}-${Number(first) + Number(count) - 1}`} -- ${name}`,
      );
  const [uids, gids, groups, crontab] = await Promise.all([
    ranges("subuid"),
    ranges("subgid"),
    rows("/etc/gshadow", "1,3"),
    crontabOf(host, name),
  ]);
  const administered = groups
    .filter(([group, names = ""]) => group !== name && names.split(",").includes(name))
    .map(
      ([group = ""]) =>
        sh`{ now=$(show_fields gshadow ${group} 3) && gpasswd -A "\${now:+$now,}"${name} -- ${group}; }`,
    );
  // On SLES, a hook of userdel removes the crontab.
  const jobs =
    crontab &&
    sh`{ crontab -u ${name} -l >/dev/null 2>&1 || ${printBytes(crontab)} | crontab -u ${name} -; }`;
  return [...uids, ...gids, ...administered, ...(jobs ? [jobs] : [])];
}

async function pathsOf(host: HostReader, tables: Tables, row: Row, force: boolean): Promise<PathInfo[]> {
  const { name, uid, home } = accountOf(row);
  const [own, ...boxes] = await Promise.all(
    [...(home ? [home] : []), ...MAIL_FOLDERS.map((folder) => `${folder}/${name}`)].map((path) =>
      host.path(path),
    ),
  );
  // One of the mail folders is usually a link to the other.
  const found = [own, boxes.find(({ type }) => type !== "absent")].flatMap((one) =>
    one && one.type !== "absent" ? one : [],
  );
  for (const { path, uid: owner } of found) {
    const other = tables
      .local("passwd")
      .find((user) => user[0] !== name && `${user[5]}/`.startsWith(`${path}/`))?.[0];
    if (path === "/") throw new TaskFailure(`refusing to remove /, the home of ${name}`);
    if (force || (owner === uid && !other)) continue;
    const cause = other ? `holds the home of ${other}` : `does not belong to ${name}`;
    throw new TaskFailure(`${path} ${cause}; leave out remove, or set force: true to remove it all the same`);
  }
  return found;
}

export async function inspectRemovedUser(
  host: HostReader,
  tables: Tables,
  row: Row,
  args: UserArgs,
): Promise<RemovedUser> {
  tables.requireLocal("passwd", args.name);
  const [paths, defaults, extras] = await Promise.all([
    args.remove ? pathsOf(host, tables, row, args.force) : [],
    readDefaults(host),
    extrasOf(host, args.name),
  ]);
  return { row, paths, takesGroup: makesOwnGroups(defaults), extras };
}

export function removeUser(
  tables: Tables,
  { row, paths, takesGroup, extras }: RemovedUser,
  { name, force }: UserArgs,
): Planned[] {
  const [shadow, groups] = [tables.localRow("shadow", name), tables.groupsOf(name)];
  const [, hash = "", day = ""] = shadow ?? [];
  const [, password, uid, gid = ""] = row;
  let obstacle: string | undefined;
  if (!shadow || password !== "x") obstacle = "its password is not kept in /etc/shadow";
  else if (!tables.find("group", gid)) obstacle = `its group ${gid} does not exist`;
  for (const group of groups) tables.setMember(group, name, false);
  tables.set("passwd", name, null);
  tables.set("shadow", name, null);
  const rest = allOf([
    sh`set_password ${name} ${hash} ${day}`,
    ...setAgeing(name, ageingOf(shadow ?? [])),
    ...groups.map((group) => sh`gpasswd -a ${name} -- ${group} >/dev/null`),
    ...extras,
    sh`expect_row shadow ${name} ${shadow?.join(":") ?? ""}`,
  ]);
  // As a system user, it gets no new mailbox and no new ranges of subordinate ids. Only its line in /etc/passwd
  // is compared, so it must not stay half made: the next rollback would take it to be back.
  const restore = sh`${expectFree(tables, "passwd", row)} && ${useradd(row, ["-r", "-o", "-l"])} && { ${rest} || { remove_user ${name} -f; false; }; }`;
  const account = accountSetting(tables, {
    ...aboutUser(name),
    from: valueOfUser(row),
    to: ABSENT,
    summary: `removed, uid ${uid}${groups.length > 0 ? `, and out of ${groups.join(", ")}` : ""}`,
    caveat: obstacle && `useradd could not make it again, as ${obstacle}`,
    apply: sh`remove_user ${name} ${force ? ["-f"] : []}`,
    restore: obstacle ? undefined : restore,
    secretRestore: true,
    encloses: true,
  });
  const own = tables.localRow("group", name);
  const isUnused =
    own?.[2] === gid &&
    membersOf(own).length === 0 &&
    !tables.local("passwd").some((user) => user[3] === gid);
  return [
    account,
    ...(takesGroup && isUnused ? [removeGroup(tables, own, false)] : []),
    ...paths.map(removal),
  ];
}
