import { posix } from "node:path";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { allOf, sh } from "../../../base/shell.ts";
import type { PlannedSetting } from "../../../changes/setting/change.ts";
import type { HostReader } from "../../../host/reader.ts";
import { accountOf, type Row } from "./database.ts";
import { expectFree, requireFree, setMembership } from "./group-changes.ts";
import { type Repairs, repairsFor } from "./home-repairs.ts";
import { aboutUser, requireGroup, valueOfUser } from "./new-user.ts";
import { accountSetting } from "./setting.ts";
import { membersOf, type Tables } from "./tables.ts";
import type { UserArgs } from "./user-fields.ts";

/** The fields of /etc/passwd from the third on, with the flags of usermod for them. */
const COLUMNS = [
  ["-u", "uid"],
  ["-g", "gid"],
  ["-c", "comment"],
  ["-d", "home"],
  ["-s", "shell"],
] as const;

export interface ChangedUser {
  old: Row;
  row: Row;
  movesHome: boolean;
  /** Completes and checks the undo of what usermod does to files. */
  repairs: Repairs;
}

export async function inspectChangedUser(
  host: HostReader,
  tables: Tables,
  old: Row,
  args: UserArgs,
): Promise<ChangedUser> {
  const gid = args.group === undefined ? undefined : requireGroup(tables, args.group)[2];
  const wanted = [undefined, undefined, args.uid?.toString(), gid, args.comment, args.home, args.shell];
  const row = old.map((value, at) => wanted[at] ?? value);
  const [from, to] = [accountOf(old).home, accountOf(row).home];
  const movesHome = args.move_home && from !== to && (await host.path(from)).type !== "absent";
  if (movesHome) {
    const { type, parentExists } = await host.path(to);
    if (type !== "absent") throw new TaskFailure(`cannot move ${from}: ${to} exists already`);
    if (!parentExists) throw new TaskFailure(`cannot move ${from}: ${posix.dirname(to)} does not exist`);
  }
  return { old, row, movesHome, repairs: await repairsFor(host, old, row, movesHome) };
}

export function changeUser(
  tables: Tables,
  { old, row, movesHome, repairs }: ChangedUser,
  args: UserArgs,
): PlannedSetting[] {
  const { name } = args;
  const changed = COLUMNS.flatMap(([flag, what], at) =>
    old[at + 2] === row[at + 2] ? [] : { flag, what, at: at + 2 },
  );
  if (changed.length === 0) return [];
  tables.requireLocal("passwd", name);
  if (old[2] !== row[2] && !args.non_unique) requireFree(tables, "passwd", Number(row[2]));
  tables.set("passwd", name, row);
  const extras = [...(old[2] === row[2] ? [] : ["-o"]), ...(movesHome ? ["-m"] : [])];
  const usermod = (to: Row) =>
    sh`usermod ${changed.flatMap(({ flag, at }) => [flag, to[at] ?? ""])} ${extras} -- ${name}`;
  const words = changed.map(({ what, at }) => `${what} ${old[at] || "none"} → ${row[at] || "none"}`);
  const isRenumbered = old[2] !== row[2] || old[3] !== row[3];
  const caveats = [
    movesHome && "the home is moved",
    isRenumbered && "its files in the home get the new number",
    repairs.setIdFiles > 0 &&
      `the set-id bits of ${repairs.setIdFiles} of them are lost, even after a rollback`,
  ];
  const setting = accountSetting(tables, {
    ...aboutUser(name),
    from: valueOfUser(old),
    to: valueOfUser(row),
    summary: words.join(", "),
    caveat: caveats.filter(Boolean).join(", and ") || undefined,
    apply: usermod(row),
    restore: allOf([
      ...(old[2] === row[2] ? [] : [expectFree(tables, "passwd", old)]),
      sh`{ [ "$(${aboutUser(name).read})" = ${valueOfUser(old)} ] || ${usermod(old)}; }`,
      ...repairs.commands,
    ]),
    // The names of a user's files are not for the journal.
    secretRestore: repairs.namesFiles,
    unread: movesHome
      ? "the move of the home"
      : isRenumbered
        ? "the owners of the files in the home"
        : undefined,
    encloses: movesHome || isRenumbered,
  });
  return [setting];
}

export const listedGroups = ({ groups = [] }: UserArgs) => groups.map((one) => one.trim()).filter(Boolean);

export function changeGroups(tables: Tables, args: UserArgs): PlannedSetting[] {
  const { name } = args;
  if (!args.groups) return [];
  const wanted = new Map(
    listedGroups(args)
      .map((key) => requireGroup(tables, key))
      .map((row) => [row[0] ?? "", row]),
  );
  const joined = [...wanted].flatMap(([group, row]) => (membersOf(row).includes(name) ? [] : group));
  const left = args.append ? [] : tables.groupsOf(name).filter((group) => !wanted.has(group));
  return [...joined, ...left].map((group) => setMembership(tables, name, group, wanted.has(group)));
}
