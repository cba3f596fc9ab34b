import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { localShortage } from "../../base/errors/local-shortage.ts";
import { codeOf, Refusal } from "../../base/errors/problem.ts";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { ProcessTree } from "../../base/process-tree.ts";
import { endOf } from "../../base/text/cut.ts";
import { readFileBytes } from "../../base/text/file.ts";
import type { Value } from "../../base/values/value.ts";
import { TEXT_LIMIT } from "../budget.ts";
import { fail, TemplateError } from "../error.ts";
import { asString, isTrue } from "../python/kinds.ts";
import { strip } from "../python/text.ts";
import type { Scope } from "../scope.ts";
import { Catalogue, type Named } from "./builtin.ts";

const PIPE_SECONDS = 60;

interface Lookup {
  keywords: string[];
  read(term: string, named: Named, scope: Scope): Value;
}

function readFirst(candidates: string[]): Buffer | undefined {
  const path = candidates.find(existsSync);
  return path === undefined ? undefined : readFileBytes(path, TEXT_LIMIT);
}

function readFile(name: string, named: Named, scope: Scope): string {
  const inFolders = scope.folders.flatMap((folder) => [
    resolve(folder, "files", name),
    resolve(folder, name),
  ]);
  const candidates = [...new Set([...inFolders, ...(isAbsolute(name) ? [resolve(name)] : [])])];
  const options = { optional: named.get("errors") === "ignore", maxBytes: TEXT_LIMIT };
  try {
    const bytes = scope.readFile ? scope.readFile(candidates, options) : readFirst(candidates);
    if (!bytes) fail(`lookup found no file ${name}`, `it looked for ${candidates.join(", ")}`);
    const text = bytes.toString();
    const trimmed = isTrue(named.get("rstrip") ?? true) ? strip(text, null, "end") : text;
    return isTrue(named.get("lstrip") ?? false) ? strip(trimmed, null, "start") : trimmed;
  } catch (error) {
    throw error instanceof Refusal ? new TemplateError(error.message) : error;
  }
}

function readPipe(command: string, _named: Named, scope: Scope): string {
  if (command.includes("\0")) fail("a command cannot hold a NUL byte");
  scope.beforeCommand?.();
  const processTree = new ProcessTree();
  // On standard input, the command (which may hold a secret) is in no process list.
  const { status, stdout, stderr, error } = spawnSync("/bin/sh", ["-c", 'eval "$(cat)"'], {
    input: command,
    cwd: scope.folders[0],
    env: processTree.env,
    encoding: "utf8",
    maxBuffer: LIMITS.outputBytes,
    timeout: PIPE_SECONDS * 1000,
    killSignal: "SIGKILL",
  });
  const shortage = localShortage(error);
  if (shortage) fail(`the pipe lookup could not start: ${shortage.message}`, shortage.hint);
  if (error) processTree.kill();
  if (codeOf(error) === "ETIMEDOUT") fail(`the pipe lookup passed the limit of ${PIPE_SECONDS} seconds`);
  if (codeOf(error) === "ENOBUFS")
    fail(`the pipe lookup's output passed the limit of ${formatBytes(LIMITS.outputBytes)}`);
  if (error) fail(`the pipe lookup could not start: ${error.message}`);
  if (status !== 0)
    fail(`the pipe lookup's command ended with status ${status}`, endOf(stderr.trim(), 500) || undefined);
  return strip(stdout, null, "end");
}

export const environmentVariable = (name: string) =>
  Object.hasOwn(process.env, name) ? process.env[name] : undefined;

const LOOKUPS = new Catalogue<Lookup>(
  "lookup",
  {
    env: {
      keywords: ["default"],
      read(name, named, scope) {
        const [otherwise = ""] = [named.get("default")];
        scope.readsEnvironment?.(name);
        return environmentVariable(name) ?? otherwise;
      },
    },
    file: { keywords: ["rstrip", "lstrip"], read: readFile },
    pipe: { keywords: [], read: readPipe },
  },
  {
    template: "use the template module",
    vars: "use hostvars[inventory_hostname][name]",
    dict: "use the dict2items filter",
    "fileglob first_found": "use the find or stat module, with delegate_to: localhost",
    lines: "use lookup('pipe', command).splitlines()",
    sequence: "use range()",
    url: "use the uri module",
    password: "declare an input with secret: true",
  },
);

export function findLookup(name: string, keywords: string[]): Lookup {
  const lookup = LOOKUPS.find(name);
  const known = [...lookup.keywords, "wantlist", "errors"];
  const unknown = keywords.find((keyword) => !known.includes(keyword));
  return unknown
    ? fail(`the ${name} lookup has no argument "${unknown}"`, `it takes ${known.join(", ")}`)
    : lookup;
}

export function lookUp(
  [name = null, ...terms]: Value[],
  named: Named,
  scope: Scope,
  wantList: boolean,
): Value {
  const lookup = findLookup(asString(name), [...named.keys()]);
  const errors = named.get("errors") ?? "strict";
  if (errors !== "strict" && errors !== "ignore") fail("a lookup's errors is strict or ignore");
  const texts = terms.map(asString);
  scope.lookedUp?.();
  try {
    const found = texts.map((term) => lookup.read(term, named, scope));
    if (wantList || found.length === 0) return found;
    return found.length === 1 ? (found[0] ?? null) : found.map(asString).join(",");
  } catch (error) {
    if (errors === "strict" || !(error instanceof TemplateError)) throw error;
    return wantList ? [] : null;
  }
}
