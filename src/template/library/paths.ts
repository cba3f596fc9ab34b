import { posix } from "node:path";
import type { Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import { currentScope } from "../evaluation.ts";
import { filesMatching, identityOf, isLink, kindAt, realPathOf } from "../lookups/files.ts";
import { expandHome, readEnvironment } from "../lookups/outside.ts";
import { asList, asString, tuple } from "../python/kinds.ts";
import { type Builtins, builtin } from "./builtin.ts";

const onPath = (run: (path: string) => Value) => builtin("", (path) => run(asString(path)));
const partsOf = (path: string) => path.split("/").filter((part) => part !== "" && part !== ".");

export function joinPaths(paths: string[]): string {
  if (paths.length === 0) fail("there is no path to join");
  return paths.reduce((head, next) =>
    next.startsWith("/") ? next : head + (head === "" || head.endsWith("/") ? "" : "/") + next,
  );
}

function normalize(path: string): string {
  // POSIX gives exactly two slashes at the start a meaning of their own.
  return (/^\/\/(?!\/)/.test(path) ? "/" : "") + posix.normalize(path).replace(/(?<=.)\/$/, "");
}

function commonPath(list: Value): string {
  const paths = asList(list).map(asString);
  const roots = new Set(paths.map((path) => (path.startsWith("/") ? "/" : "")));
  if (roots.size !== 1) fail("the paths must all be absolute, or all relative");
  const [first = [], ...rest] = paths.map(partsOf);
  const end = first.findIndex((part, at) => rest.some((parts) => parts[at] !== part));
  return [...roots].join("") + first.slice(0, end < 0 ? undefined : end).join("/");
}

function splitExtension(path: string): Value {
  const name = path.slice(path.lastIndexOf("/") + 1).replace(/^\.+/, "");
  const at = name.includes(".") ? path.lastIndexOf(".") : path.length;
  return tuple([path.slice(0, at), path.slice(at)]);
}

function splitDrive(path: string): [drive: string, rest: string] {
  const drive = /^(?:[\\/]{2}[^\\/]*(?:[\\/][^\\/]*)?|[^\\/]:)/.exec(path)?.[0] ?? "";
  return [drive, path.slice(drive.length)];
}

function splitWindows(path: string): { folder: string; name: string } {
  const [drive, rest] = splitDrive(path);
  const at = Math.max(rest.lastIndexOf("/"), rest.lastIndexOf("\\")) + 1;
  const head = rest.slice(0, at);
  return { folder: drive + (head.replace(/(?<![\\/])[\\/]+$/, "") || head), name: rest.slice(at) };
}

export const pathFilters: Builtins = {
  path_join: builtin("", (paths) =>
    typeof paths === "string" ? paths : joinPaths(asList(paths).map(asString)),
  ),
  splitext: onPath(splitExtension),
  normpath: onPath(normalize),
  commonpath: builtin("", commonPath),
  relpath: builtin("start?", (path, start = ".") =>
    path === "" ? fail("the path is empty") : posix.relative(asString(start), asString(path)) || ".",
  ),
  win_basename: onPath((path) => splitWindows(path).name),
  win_dirname: onPath((path) => splitWindows(path).folder),
  win_splitdrive: onPath((path) => tuple(splitDrive(path))),
  expanduser: onPath((path) => expandHome(path, currentScope())),
  expandvars: onPath((path) =>
    path.replace(
      /\$(?:(\w+)|\{([^}]*)\})/g,
      (whole, bare, braced) => readEnvironment(bare ?? braced, currentScope()) ?? whole,
    ),
  ),
  realpath: onPath((path) => realPathOf(path, currentScope())),
  fileglob: onPath((pattern) => filesMatching(pattern, currentScope())),
};

const kindOf = (path: string) => kindAt(path, currentScope());
const identity = (path: string) => identityOf(path, currentScope());

function isMount(path: string): boolean {
  const [own, above] = [identity(path), identity(`${path}/..`)];
  return (
    kindOf(path) === "folder" && !isLink(path, currentScope()) && (own[0] !== above[0] || own[1] === above[1])
  );
}

/** They are about the machine that `runbook` runs on. */
export const pathTests: Builtins = {
  "abs is_abs": onPath((path) => path.startsWith("/")),
  exists: onPath((path) => kindOf(path) !== undefined),
  "file is_file": onPath((path) => kindOf(path) === "file"),
  "directory is_dir": onPath((path) => kindOf(path) === "folder"),
  "link is_link": onPath((path) => isLink(path, currentScope())),
  link_exists: onPath((path) => isLink(path, currentScope()) || kindOf(path) !== undefined),
  "mount is_mount": onPath(isMount),
  "same_file is_same_file": builtin("other", (path, other) => {
    const [own, theirs] = [path, other].map((one) => identity(asString(one)).join());
    return own && theirs ? own === theirs : fail("there is no such file");
  }),
};
