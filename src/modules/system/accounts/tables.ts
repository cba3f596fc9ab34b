import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { HostReader } from "../../../host/reader.ts";
import { listingOf } from "../../../host/replies/output.ts";
import {
  askFor,
  PLANNED_ROWS,
  type PlannedRows,
  plannedRows,
  type Row,
  rowFor,
  rowsIn,
  type Table,
  withPlanned,
} from "./database.ts";

type Files = Partial<Record<Table, Row[]>>;

export const membersOf = (group: Row) => (group[3] ?? "").split(",").filter(Boolean);

/** The host's account files, as they will be after all that is planned so far, in this task too. */
export class Tables {
  private constructor(
    /** A file that this user may not read is missing. */
    private readonly files: Files,
    /** The rows that were asked for by name, and that no file has. */
    private readonly directory: Files,
    private readonly planned: PlannedRows,
  ) {}

  /** Of the two files that hold password hashes, only the rows of `name` leave the host. */
  static async read(
    host: HostReader,
    name: string,
    asked: { passwd: string[]; group: string[] },
  ): Promise<Tables> {
    const whole = async (table: Table) =>
      rowsIn(await listingOf(host, sh`exec cat /etc/${table}`, `read /etc/${table}`));
    const own = async (table: Table) => {
      const { code, stdout } = await host.run(
        sh`[ -e /etc/${table} ] || exit 0; while IFS= read -r row || [ -n "$row" ]; do case $row in ${name}:*) printf '%s\\n' "$row" ;; esac; done </etc/${table}`,
      );
      return code === 0 ? rowsIn(stdout.toString()) : undefined;
    };
    const [passwd, group, shadow, gshadow, users, groups] = await Promise.all([
      whole("passwd"),
      whole("group"),
      own("shadow"),
      own("gshadow"),
      askFor(host, "passwd", asked.passwd),
      askFor(host, "group", asked.group),
    ]);
    const beyond = (rows: Row[], file: Row[]) =>
      rows.filter(([one]) => !file.some(([other]) => other === one));
    const directory = { passwd: beyond(users, passwd), group: beyond(groups, group) };
    return new Tables({ passwd, group, shadow, gshadow }, directory, plannedRows(host));
  }

  /** The same tables, for a plan to change. */
  copy(): Tables {
    return new Tables(this.files, this.directory, { ...this.planned });
  }

  local(table: Table): Row[] {
    const rows = this.files[table];
    if (!rows) throw new TaskFailure(`cannot read /etc/${table}: this takes root, so set become: true`);
    return withPlanned(rows, table, this.planned);
  }

  localRow(table: Table, name: string): Row | undefined {
    return this.local(table).find(([one]) => one === name);
  }

  /** By name or number, from the files or a directory. */
  find(table: "passwd" | "group", key: string): Row | undefined {
    return rowFor([...this.local(table), ...(this.directory[table] ?? [])], key);
  }

  /** By name alone. With `onlyLocal`, a directory's does not count. */
  named(table: "passwd" | "group", name: string, onlyLocal = false): Row | undefined {
    return this.localRow(table, name) ?? this.directory[table]?.find(([one]) => !onlyLocal && one === name);
  }

  /** Throws for a row that only a directory has. */
  requireLocal(table: "passwd" | "group", name: string): void {
    if (this.localRow(table, name)) return;
    throw new TaskFailure(
      `the ${table === "passwd" ? "user" : "group"} ${name} is not in /etc/${table}: it comes from a directory such as LDAP, so change it there`,
    );
  }

  /** The local groups that list the user. */
  groupsOf(name: string): string[] {
    return this.local("group").flatMap((row) => (membersOf(row).includes(name) ? (row[0] ?? []) : []));
  }

  set(table: Table, name: string, row: Row | null): void {
    this.planned[`${table} ${name}`] = row;
  }

  setMember(group: string, name: string, isMember: boolean): void {
    const row = this.localRow("group", group) ?? [];
    const others = membersOf(row).filter((one) => one !== name);
    this.set("group", group, [...row.slice(0, 3), [...others, ...(isMember ? [name] : [])].join()]);
  }

  /** For a setting's `predicts`. */
  get prediction(): Record<string, string> {
    return { [PLANNED_ROWS]: JSON.stringify(this.planned) };
  }
}
