import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { Refusal } from "../errors/problem.ts";
import { isProgram, readFileBytes } from "../text/file.ts";

const MOST_BYTES = 1024 * 1024;
/** Long enough for a person to answer the script's own prompt. */
const SCRIPT_SECONDS = 300;

export function isScript(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && (stats.mode & 0o111) !== 0;
  } catch {
    return false;
  }
}

function outputOf(path: string, args: string[]): Buffer {
  const hint = "if it is no script, chmod -x it";
  // Node would hand it to a shell, which would print the password as a command that it did not find.
  if (!isProgram(path)) throw new Refusal({ message: `${path} is executable, and has no #! line`, hint });
  const { status, signal, stdout, error } = spawnSync(path, args, {
    stdio: ["inherit", "pipe", "inherit"],
    timeout: SCRIPT_SECONDS * 1000,
    maxBuffer: MOST_BYTES,
  });
  if (status === 0) return stdout;
  const how = error ? `could not be run: ${error.message}` : `ended with ${signal ?? `status ${status}`}`;
  throw new Refusal({ message: `the password script ${path} ${how}` });
}

/** The password in a file, or the one that it prints if it is executable. */
export function readPassword(path: string, scriptArguments: string[] = []): Buffer {
  let password: string;
  if (isScript(path))
    password = outputOf(path, scriptArguments)
      .toString("latin1")
      .replace(/^[\r\n]+|[\r\n]+$/g, "");
  else {
    const text = readFileBytes(path, MOST_BYTES).toString("latin1");
    password = text.replace(/^(?:\xef\xbb\xbf)?[ \t-\r]*|[ \t-\r]+$/g, "");
  }
  if (password === "") throw new Refusal({ message: `${path} gives an empty password` });
  return Buffer.from(password, "latin1");
}
