import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { HostReader } from "../reader.ts";

/** Those for which coreutils has a program. */
export const ALGORITHMS = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"];

/** Has the host sum a file, which may be of any size. */
export async function sumOf(host: HostReader, path: string, algorithm: string): Promise<string> {
  const { stdout, stderr } = await host.lookInto(path, sh`${algorithm}sum <${path}`);
  const [sum] = /^[\da-f]{32,}/.exec(stdout.toString()) ?? [];
  if (!sum) throw new TaskFailure(`cannot read ${path}: ${stderr.toString().trim()}`);
  return sum;
}
