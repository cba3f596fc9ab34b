import { sh } from "../../base/shell.ts";
import type { HostReader } from "../../host/reader.ts";
import { namesIn, type Properties, showUnit, systemctlOutput } from "./systemctl.ts";

const ADMIN_FOLDERS = ["/etc/systemd/system", "/run/systemd/system"];
const VENDOR_FOLDERS = ["/usr/local/lib/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"];

/** The units that a directive of a unit's files names, as in `named("Unit", "Wants")`. */
export type UnitsNamed = (section: string, key: string) => string[];

function partsOf(unit: string) {
  const [, prefix = "", instance, suffix = ""] = /^([^@]*)(?:@(.*))?(\.\w+)$/.exec(unit) ?? [];
  return { prefix, instance, suffix };
}

export function parseUnitFiles(unit: string, text: string): UnitsNamed {
  const { prefix, instance = "", suffix } = partsOf(unit);
  const specifiers: Record<string, string> = {
    "%n": unit,
    "%N": unit.slice(0, -suffix.length),
    "%p": prefix,
    "%j": prefix.replace(/.*-/, ""),
    "%i": instance,
  };
  const values = new Map<string, string>();
  let section = "";
  for (const line of text
    .replace(/^[ \t]*[#;].*\n/gm, "")
    .replace(/\\\r?\n/g, " ")
    .split("\n")) {
    section = /^\s*\[(.*)\]\s*$/.exec(line)?.[1] ?? section;
    const [, key, value] = /^\s*(\w+)\s*=(.*)/.exec(line) ?? [];
    if (key) values.set(`${section}.${key}`, `${values.get(`${section}.${key}`) ?? ""} ${value}`);
  }
  return (section, key) =>
    namesIn(values.get(`${section}.${key}`))
      .map((name) => name.replace(/%./g, (specifier) => specifiers[specifier] ?? specifier))
      .filter((name) => !name.includes("%"));
}

/**
 * Reads a unit's files as they are on the disk, which systemd may not have loaded yet. `systemctl cat` will
 * not do: it misses new files, and fails alike for a unit with none and for one that it cannot read.
 */
export async function readUnitFiles(host: HostReader, unit: string, known?: Properties): Promise<UnitsNamed> {
  const { prefix, instance, suffix } = partsOf(unit);
  // systemd shows a template only through an instance.
  const status = known ?? (await showUnit(host, instance === "" ? `${prefix}@any${suffix}` : unit));
  const names = instance ? [unit, `${prefix}@${suffix}`] : [unit];
  const inFolders = (folders: string[]) =>
    names.flatMap((name) => folders.map((folder) => `${folder}/${name}`));
  // The first of these that has content counts. A mask has none, and the task may be about to lift it.
  const fragments = [...inFolders(ADMIN_FOLDERS), status.FragmentPath ?? "", ...inFolders(VENDOR_FOLDERS)];
  const dropIns = inFolders([...ADMIN_FOLDERS, ...VENDOR_FOLDERS]).map((path) => sh`${path}.d/*.conf`);
  const output = await host.run(sh`print_file() { cat -- "$1" && printf '\n\n' || exit; }
for file in ${fragments}; do [ ! -s "$file" ] || { print_file "$file"; break; }; done
for file in ${namesIn(status.DropInPaths)} ${dropIns}; do [ ! -s "$file" ] || print_file "$file"; done`);
  return parseUnitFiles(unit, systemctlOutput(output, `read the unit files of ${unit}`));
}
