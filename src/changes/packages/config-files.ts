import { sh } from "../../base/shell.ts";
import { listingOf, outputOf } from "../../host/replies/output.ts";
import type { PackagesChange } from "./change.ts";
import { type Host, type Manager, rowsOf } from "./managers/manager.ts";

export interface EditedFile {
  path: string;
  sum: string;
  /** rpm leaves it in place in an upgrade. */
  noReplace: boolean;
}

/** The configuration files of these installed packages. One that is as it was shipped has no sum. */
async function configFiles(host: Host, manager: Manager, names: string[]): Promise<EditedFile[]> {
  if (names.length === 0) return [];
  const list = sh`${manager.functions}summed_config_files ${names}`;
  return rowsOf(await listingOf(host, list, "read the packages' configuration files")).map(
    ([flags = "", sum = "", path = ""]) => ({ path, sum, noReplace: flags.includes("n") }),
  );
}

export async function editedFiles(host: Host, manager: Manager, names: string[]): Promise<EditedFile[]> {
  return (await configFiles(host, manager, names)).filter(({ sum }) => sum !== "");
}

/** The paths of the recorded files that do not have their content, by whether a copy has been moved aside. */
export async function displacedFiles(host: Host, manager: Manager, edited: PackagesChange["edited"]) {
  if (edited.length === 0) return { aside: [], lost: [] };
  const finds = edited.map(({ sum, path }) => sh`find_edited ${sum} ${path} || exit;`);
  const places = outputOf(
    await host.run(sh`${manager.functions}${finds}`),
    "read the configuration files",
  ).split("\n");
  const paths = edited.map(({ path }) => path);
  return {
    aside: paths.filter((path, at) => places[at] && places[at] !== path),
    lost: paths.filter((_, at) => !places[at]),
  };
}

/** Where somebody has written a file in the place of one that was moved aside. `names` are installed packages. */
export async function rewrittenFiles(
  host: Host,
  manager: Manager,
  edited: PackagesChange["edited"],
  names: string[],
): Promise<string[]> {
  const { aside } = await displacedFiles(host, manager, edited);
  if (aside.length === 0) return [];
  const look = sh`for file in ${aside}; do [ ! -f "$file" ] || printf '%s\\n' "$file"; done`;
  const there = rowsOf(await listingOf(host, look, "read the configuration files")).flat();
  if (there.length === 0) return [];
  const shipped = new Set(
    (await configFiles(host, manager, names)).flatMap(({ path, sum }) => (sum ? [] : path)),
  );
  return there.filter((path) => !shipped.has(path));
}
