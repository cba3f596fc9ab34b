import { existsSync, lstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { Refusal } from "../../base/errors/problem.ts";
import { readFileBytes } from "../../base/text/file.ts";
import { globSource } from "../../base/text/wildcard.ts";
import { decryptBytes } from "../../base/vault/contents.ts";
import { isEncrypted } from "../../base/vault/format.ts";
import { spend, TEXT_LIMIT } from "../budget.ts";
import { fail, TemplateError } from "../error.ts";
import type { ReadOptions, Scope } from "../scope.ts";

// All that a template learns of this machine's files goes through the scope, so that the run's copy has it.

/** Where a lookup's file may be, in order: in each folder's `files` or the like, then in the folder. */
export function candidatesFor(name: string, inner: string | undefined, { folders }: Scope): string[] {
  if (name.startsWith("~/")) return [join(homedir(), name.slice(2))];
  if (isAbsolute(name)) return [resolve(name)];
  const places = folders.flatMap((folder) => (inner ? [resolve(folder, inner), folder] : folder));
  return [...new Set(places.map((place) => resolve(place, name)))];
}

function readStored(candidates: string[], scope: Scope, options: ReadOptions): Buffer | undefined {
  scope.lookedUp?.();
  try {
    if (scope.readFile) return scope.readFile(candidates, options);
    const path = candidates.find(existsSync);
    return path === undefined ? undefined : readFileBytes(path, options.maxBytes);
  } catch (error) {
    throw error instanceof Refusal ? new TemplateError(error.message) : error;
  }
}

function readBytes(
  candidates: string[],
  scope: Scope,
  options: ReadOptions,
  onDecrypted?: () => void,
): Buffer | undefined {
  const bytes = readStored(candidates, scope, options);
  const plain = bytes && decryptBytes(bytes, basename(candidates[0] ?? ""));
  if (!plain) return bytes;
  scope.conceal?.(plain);
  onDecrypted?.();
  return plain;
}

export function isVaultedFile(path: string, scope: Scope): boolean {
  const look = () => [`${ifThere(() => isEncrypted(readFileBytes(path, TEXT_LIMIT)))}`];
  const [answer] = lookAt("vaulted", path, scope, look);
  return answer === "undefined" ? fail(`${path} cannot be read`) : answer === "true";
}

/** The first of the files that is there, and its path. */
export function readFirst(candidates: string[], scope: Scope, { optional = false, secret = false } = {}) {
  const options = { optional, secret, maxBytes: TEXT_LIMIT };
  for (const [at, path] of candidates.entries()) {
    const bytes = readBytes([path], scope, { ...options, optional: optional || at < candidates.length - 1 });
    if (bytes) return { path, text: bytes.toString() };
  }
  return undefined;
}

/** The text of a file that a lookup names. `optional` says that the playbook has an answer to its absence. */
export function readNamed(name: string, scope: Scope, optional: boolean, onDecrypted?: () => void): string {
  const candidates = candidatesFor(name, "files", scope);
  const bytes = readBytes(candidates, scope, { optional, maxBytes: TEXT_LIMIT }, onDecrypted);
  return bytes?.toString() ?? fail(`lookup found no file ${name}`, `it looked for ${candidates.join(", ")}`);
}

function lookAt(question: string, path: string, scope: Scope, look: () => string[]): string[] {
  spend(100);
  scope.lookedUp?.();
  return scope.lookAt ? scope.lookAt(question, path, look) : look();
}

/** As for Python's `os.path`, a path that cannot be examined is not there. */
function ifThere<T>(examine: () => T): T | undefined {
  spend(100);
  try {
    return examine();
  } catch {
    return undefined;
  }
}

const statOf = (path: string) => ifThere(() => statSync(path));
const kindOf = (stats: Stats) => (stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other");

export function kindAt(path: string, scope: Scope): string | undefined {
  return lookAt("kind", path, scope, () => [statOf(path) ?? []].flat().map(kindOf))[0];
}

export function isLink(path: string, scope: Scope): boolean {
  return (
    lookAt("link", path, scope, () => (ifThere(() => lstatSync(path))?.isSymbolicLink() ? ["yes"] : []))
      .length > 0
  );
}

/** Its device and inode, or nothing. */
export function identityOf(path: string, scope: Scope): string[] {
  return lookAt("identity", path, scope, () =>
    [statOf(path) ?? []].flat().flatMap(({ dev, ino }) => [`${dev}`, `${ino}`]),
  );
}

function realPath(path: string): string {
  return (
    ifThere(() => realpathSync.native(path)) ??
    (dirname(path) === path ? path : join(realPath(dirname(path)), basename(path)))
  );
}

export function realPathOf(path: string, scope: Scope): string {
  return lookAt("real", path, scope, () => [realPath(path || ".")])[0] ?? path;
}

function formOf(pattern: string): RegExp {
  const source = globSource(pattern);
  return (
    ifThere(() => new RegExp(`^${pattern.startsWith(".") ? "" : "(?!\\.)"}${source}$`, "su")) ??
    fail("the pattern is not valid")
  );
}

function glob(pattern: string): string[] {
  let paths = [""];
  for (const [at, part] of pattern.split("/").entries()) {
    const form = /[*?[]/.test(part) ? formOf(part) : undefined;
    paths = paths.flatMap((path) => {
      const folder = at === 0 ? "" : `${path}/`;
      const names = form
        ? (ifThere(() => readdirSync(folder || ".")) ?? []).filter((name) => form.test(name))
        : [part];
      return names.sort().map((name) => folder + name);
    });
  }
  return paths;
}

export function filesMatching(pattern: string, scope: Scope): string[] {
  return lookAt("glob", pattern, scope, () => glob(pattern).filter((path) => statOf(path)?.isFile()));
}
