import { type Command, sh } from "../../../base/shell.ts";
import type { HostReader } from "../../../host/reader.ts";
import { listingOf } from "../../../host/replies/output.ts";
import { accountOf, type Row } from "./database.ts";

/** What follows usermod in an undo. It writes /etc/passwd first, and a second call leaves the files as they are. */
export interface Repairs {
  /** They are safe to repeat. */
  commands: Command[];
  namesFiles: boolean;
  /** How many programs lose their set-id bits with their owner. */
  setIdFiles: number;
}

/** The mode and path of what passes find's tests. */
async function findIn(host: HostReader, home: string, tests: string[]) {
  const find = sh`[ ! -d ${home} ] || exec find ${`${home}/`} ${tests} -printf '%m %p\\0'`;
  return (await listingOf(host, find, `list ${home}`))
    .split("\0")
    .slice(0, -1)
    .map((line) => ({ mode: line.slice(0, line.indexOf(" ")), path: line.slice(line.indexOf(" ") + 1) }));
}

export async function repairsFor(host: HostReader, old: Row, row: Row, movesHome: boolean): Promise<Repairs> {
  const [was, will] = [accountOf(old), accountOf(row)];
  const numbers = [
    { test: "-uid", mark: "", from: `${was.uid}`, to: `${will.uid}` },
    { test: "-gid", mark: ":", from: `${was.gid}`, to: `${will.gid}` },
  ].filter(({ from, to }) => from !== to);
  const moved = movesHome ? [sh`expect_moved ${will.home} ${was.home}`] : [];
  if (numbers.length === 0) return { commands: moved, namesFiles: false, setIdFiles: 0 };

  // usermod renumbers the files in the home that it is given, and only if that is the user's own.
  const home = movesHome ? was.home : will.home;
  const owner = home.startsWith("/") ? (await host.path(home, { follow: true })).uid : undefined;
  const renumbered = owner === was.uid || owner === will.uid ? numbers : [];
  const back = renumbered.map(({ mark, from, to }) => sh`renumber ${home} ${mark + to} ${mark + from}`);

  // On the way back, the files that had the new number all along are taken too.
  const spared: Command[] = [];
  for (const { test, mark, from, to } of numbers)
    for (const folder of new Set([was.home, home])) {
      const paths = (await findIn(host, folder, [test, to])).map(({ path }) => path);
      // A loop, since a shell recurses through a chain of commands, and crashes on one of many thousands.
      if (paths.length > 0)
        spared.push(
          sh`(for path in ${paths}; do give_back "$path" ${mark + from} ${mark + to} || exit; done)`,
        );
    }
  const setId = new Map<string, string>();
  for (const { test, from } of renumbered)
    for (const { path, mode } of await findIn(host, home, ["-type", "f", "-perm", "/6000", test, from]))
      setId.set(path, mode);
  const modes = [...setId].map(([path, mode]) => sh`expect_mode ${path} ${mode}`);
  return {
    commands: [...moved, ...back, ...spared, ...modes],
    namesFiles: spared.length + modes.length > 0,
    setIdFiles: setId.size,
  };
}
