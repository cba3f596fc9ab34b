import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

/**
 * This process's Node.js, as paths of the machine and their places on a host whose image is at `image`.
 * The official build is one file. Those of distributions also need libraries, and Debian's its own modules.
 */
export function nodeShares(image: string): [string, string][] {
  const libraries = join(image, "usr/lib");
  const folders = readdirSync(libraries).filter((name) => name.endsWith("-linux-gnu"));
  const linked = execFileSync("ldd", [process.execPath], { encoding: "utf8" }).matchAll(
    /(\S+) => (\/.*) \(0x/g,
  );
  const missing = [...linked]
    .filter(([, name = ""]) => !folders.some((folder) => existsSync(join(libraries, folder, name))))
    .map(([, name, path = ""]): [string, string] => [path, `/usr/lib/${name}`]);
  const modules = "/usr/share/nodejs";
  if (missing.length > 0 && existsSync(modules)) missing.push([modules, modules]);
  return [[process.execPath, "/usr/local/bin/node"], ...missing];
}
