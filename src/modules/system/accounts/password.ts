import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { type Command, sh } from "../../../base/shell.ts";
import type { PlannedSetting } from "../../../changes/setting/change.ts";
import { checksum } from "../../../host/bytes.ts";
import type { Row } from "./database.ts";
import { accountSetting } from "./setting.ts";
import type { Tables } from "./tables.ts";
import type { UserArgs } from "./user-fields.ts";

const isLocked = (hash: string) => hash.startsWith("!");
const unlocked = (hash: string) => hash.replace(/^!+/, "");

/** As `show_password` prints it. */
const digestOf = (hash: string) =>
  hash === "" ? "empty" : `${isLocked(hash) ? "locked " : ""}${checksum(Buffer.from(hash)).slice(0, 8)}`;

export function passwordCaveat({ password = "" }: UserArgs): string | undefined {
  const isHash = /^!*(|\*+|\$.+\$.+|[\w./]{13})$/.test(password);
  return isHash ? undefined : "the password is not a hash, so no login will match it";
}

function shadowRow(tables: Tables, name: string): Row {
  tables.requireLocal("passwd", name);
  const row = tables.localRow("shadow", name);
  if (row && tables.localRow("passwd", name)?.[1] === "x") return row;
  throw new TaskFailure(`the password of ${name} is not kept in /etc/shadow; pwconv moves it there`);
}

export function changePassword(tables: Tables, args: UserArgs): PlannedSetting[] {
  const { name, password_lock: lock } = args;
  const password = args.update_password === "always" ? args.password : undefined;
  if (password === undefined && lock === undefined) return [];
  const row = shadowRow(tables, name);
  const [, old = "", day = ""] = row;
  const isNew = password !== undefined && unlocked(password) !== unlocked(old);
  let hash = old;
  if (isNew) hash = lock ? `!${password}` : password;
  else if (lock && !isLocked(old)) hash = `!${old}`;
  // To unlock an account that has no password would let anybody in.
  else if (lock === false && isLocked(old)) hash = old.slice(1) || old;
  if (hash === old) return [];
  tables.set("shadow", name, row.with(1, hash));
  const lockWord = isLocked(hash) ? "locked" : "unlocked";
  const setting = accountSetting(tables, {
    subject: `password of ${name}`,
    from: digestOf(old),
    to: digestOf(hash),
    summary: isNew ? `${hash === "" ? "emptied" : "replaced"}${isLocked(hash) ? ", locked" : ""}` : lockWord,
    caveat: isNew ? passwordCaveat(args) : undefined,
    read: sh`show_password ${name}`,
    apply: sh`set_password ${name} ${hash} ${isNew ? [] : day}`,
    restore: sh`set_password ${name} ${old} ${day}`,
    secretRestore: true,
    unread: "the date of the password",
  });
  return [setting];
}

/** The fourth to eighth fields of /etc/shadow, with the flags of chage for them. */
const AGEING = [
  ["-m", "min days"],
  ["-M", "max days"],
  ["-W", "warn days"],
  ["-I", "inactive days"],
  ["-E", "expiry day"],
] as const;

const DAY_SECONDS = 86_400;

export const ageingOf = (shadow: Row) => shadow.slice(3, 8);

/** What the task wants in those fields. Empty is no limit. */
export function wantedAgeing(args: UserArgs): (string | undefined)[] {
  return [
    args.password_expire_min,
    args.password_expire_max,
    args.password_expire_warn,
    args.password_expire_account_disable,
    args.expires === undefined ? undefined : Math.floor(args.expires / DAY_SECONDS),
  ].map((days) => (days === undefined ? undefined : days < 0 ? "" : `${days}`));
}

export function setAgeing(name: string, values: (string | undefined)[]): Command[] {
  const flags = AGEING.flatMap(([flag], at) => (values[at] === undefined ? [] : [flag, values[at] || "-1"]));
  return flags.length > 0 ? [sh`chage ${flags} -- ${name}`] : [];
}

export function changeAgeing(tables: Tables, args: UserArgs): PlannedSetting[] {
  const { name } = args;
  const wanted = wantedAgeing(args);
  if (wanted.every((value) => value === undefined)) return [];
  const row = shadowRow(tables, name);
  const old = ageingOf(row);
  const now = old.map((value, at) => wanted[at] ?? value);
  const differences = AGEING.flatMap(([, what], at) =>
    old[at] === now[at] ? [] : `${what} ${old[at] || "none"} → ${now[at] || "none"}`,
  );
  if (differences.length === 0) return [];
  tables.set("shadow", name, row.toSpliced(3, now.length, ...now));
  const setting = accountSetting(tables, {
    subject: `ageing of ${name}`,
    from: old.join(":"),
    to: now.join(":"),
    summary: differences.join(", "),
    read: sh`show_fields shadow ${name} 4-8`,
    apply: sh`${setAgeing(name, now)}`,
    restore: sh`${setAgeing(name, old)}`,
  });
  return [setting];
}
