import { sh } from "../../../base/shell.ts";
import type { Planned } from "../../../changes/change.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { type Edit, openPlainly, planLines } from "../../files/common/edit.ts";

/** The files of one folder that are read at boot. `own` is the module's, which may be missing. */
interface Folder {
  own: Edit;
  all: Edit[];
}

export interface BootFiles {
  loads: Folder;
  options: Folder;
}

async function readFolder(host: HostReader, folder: string, name: string): Promise<Folder> {
  const listing = await host.run(
    sh`for file in ${folder}/*.conf; do [ ! -f "$file" ] || printf '%s\\0' "$file"; done`,
  );
  const paths = outputOf(listing, `list ${folder}`).split("\0").slice(0, -1);
  const own = await openPlainly(host, `${folder}/${name}.conf`);
  const others = await Promise.all(paths.map((path) => openPlainly(host, path)));
  return { own, all: [own, ...others.filter(({ before }) => before.path !== own.before.path)] };
}

export async function readBootFiles(host: HostReader, name: string): Promise<BootFiles> {
  const [loads, options] = await Promise.all([
    readFolder(host, "/etc/modules-load.d", name),
    readFolder(host, "/etc/modprobe.d", name),
  ]);
  return { loads, options };
}

/** The kernel takes a dash and an underscore as the same. */
export const kernelName = (name: string) => name.replaceAll("-", "_");

const wordsOf = (line: string) =>
  line
    .replace(/(^|\s)[#;].*/s, "")
    .trim()
    .split(/\s+/);

const linesIn = ({ all }: Folder) => all.flatMap(({ before }) => `${before.content ?? ""}`.split("\n"));

/** Comments out the lines that are `stale`, and adds others to the module's own file. */
function rewrite(
  { own, all }: Folder,
  name: string,
  stale: (line: string) => boolean,
  added: string[],
): Planned[] {
  return all.flatMap((file) => {
    const edit = (lines: string[]) => [
      ...lines.map((line) => (stale(line) ? `#${line}` : line)),
      ...(file === own ? added : []),
    ];
    return planLines(file, edit, { by: "word", names: [name, `#${name}`] }).changes ?? [];
  });
}

export function planBootFiles(
  { loads, options }: BootFiles,
  name: string,
  params: string[],
  isWanted: boolean,
): Planned[] {
  const isOurs = (word = "") => kernelName(word) === kernelName(name);
  const loadsIt = (line: string) => isOurs(wordsOf(line).join(" "));
  const paramsIn = (line: string) => {
    const [keyword, module, ...rest] = wordsOf(line);
    return keyword === "options" && isOurs(module) ? rest : [];
  };
  const setsParams = (line: string) => paramsIn(line).length > 0;
  if (!isWanted) return [...rewrite(loads, name, loadsIt, []), ...rewrite(options, name, setsParams, [])];
  const inOneForm = (words: string[]) => [...new Set(words)].sort().join(" ");
  const hasParams = inOneForm(linesIn(options).flatMap(paramsIn)) === inOneForm(params);
  return [
    ...(linesIn(loads).some(loadsIt) ? [] : rewrite(loads, name, () => false, [name])),
    ...(hasParams
      ? []
      : rewrite(
          options,
          name,
          setsParams,
          params.map((param) => `options ${name} ${param}`),
        )),
  ];
}
