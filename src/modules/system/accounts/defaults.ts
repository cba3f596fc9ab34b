import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { HostReader } from "../../../host/reader.ts";
import { listingOf, outputOf } from "../../../host/replies/output.ts";
import { WITH_SBIN } from "../checked-setting.ts";
import { askFor, plannedRows, rowsIn, withPlanned } from "./database.ts";

/** The settings of login.defs and of `useradd -D`, which differ between Debian and SLES. */
export type Defaults = ReadonlyMap<string, string>;

/** SUSE keeps its own in /usr/etc, and a site's additions in login.defs.d. Later ones win. */
const READ_DEFAULTS = sh`${WITH_SBIN}main=/etc/login.defs; [ -e $main ] || main=/usr/etc/login.defs
for file in $main /usr/etc/login.defs.d/*.defs /etc/login.defs.d/*.defs; do [ ! -f "$file" ] || { cat "$file" && echo; } || exit; done
exec useradd -D`;

export async function readDefaults(host: HostReader): Promise<Defaults> {
  const text = outputOf(await host.run(READ_DEFAULTS), "read the defaults for new accounts");
  const settings = text.matchAll(/^[ \t]*([A-Z_]+)(?:=|[ \t]+)"?([^"\r\n]*)/gm);
  return new Map(Array.from(settings, ([, name = "", value = ""]) => [name, value.trim()]));
}

export const makesOwnGroups = (defaults: Defaults) =>
  defaults.get("USERGROUPS_ENAB")?.toLowerCase() === "yes";

export function homeMode(defaults: Defaults, umask?: string): number {
  const mode = defaults.get("HOME_MODE");
  return mode
    ? Number.parseInt(mode, 8)
    : 0o777 & ~Number.parseInt(umask ?? defaults.get("UMASK") ?? "022", 8);
}

interface Wish {
  system: boolean;
  min?: number;
  max?: number;
  /** Taken if it is free and in the range. */
  preferred?: number;
}

function rangeOf(kind: "UID" | "GID", defaults: Defaults, { system, min, max }: Wish): [number, number] {
  const setting = (name: string, fallback: number) =>
    Number.parseInt(defaults.get(name) ?? "", 10) || fallback;
  const first = min ?? setting(`${kind}_MIN`, 1000);
  return system
    ? [setting(`SYS_${kind}_MIN`, 101), setting(`SYS_${kind}_MAX`, first - 1)]
    : [first, max ?? setting(`${kind}_MAX`, 60_000)];
}

/** Onward from the last number in use, and then from the start. System accounts count down. */
function* candidates(used: Set<number>, [min, max]: [number, number], { system, preferred }: Wish) {
  if (preferred !== undefined && preferred >= min && preferred <= max) yield preferred;
  const taken = [...used].filter((id) => id >= min && id <= max).sort((a, b) => a - b);
  const [start, step, last] = system ? [max, -1, taken[0]] : [min, 1, taken.at(-1)];
  for (const from of [last ?? start, start]) for (let id = from; id >= min && id <= max; id += step) yield id;
}

/** The number that useradd or groupadd would choose. It is chosen here so that the plan, and later tasks, have it. */
export async function freeNumber(
  host: HostReader,
  table: "passwd" | "group",
  defaults: Defaults,
  wish: Wish,
): Promise<number> {
  const planned = plannedRows(host);
  const listed = await listingOf(
    host,
    sh`rows=$(getent ${table} || cat /etc/${table}) && printf '%s\\n' "$rows" | cut -d: -f1-3`,
    `list ${table}`,
  );
  const rows = withPlanned(rowsIn(listed), table, planned);
  const used = new Set(rows.map((row) => Number(row[2])));
  const kind = table === "passwd" ? "UID" : "GID";
  const range = rangeOf(kind, defaults, wish);
  for (const id of candidates(used, range, wish)) {
    if (used.has(id)) continue;
    // A directory may answer for numbers that it does not list.
    const found = withPlanned(await askFor(host, table, [`${id}`]), table, planned);
    if (!found.some((row) => Number(row[2]) === id)) return id;
  }
  throw new TaskFailure(`no ${kind} from ${range.join(" to ")} is free`);
}
