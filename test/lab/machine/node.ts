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
  const inImage = (name: string) => folders.some((folder) => existsSync(join(libraries, folder, name)));
  const linked = execFileSync("ldd", [process.execPath], { encoding: "utf8" });
  const shares: [string, string][] = [[process.execPath, "/usr/local/bin/node"]];
  for (const [, name = "", path = ""] of linked.matchAll(/^\s*([^\s/]+) => (\/.*) \(0x/gm)) {
    // A build with a prefix of its own, such as conda's, looks in ../lib.
    if (!/^(\/usr)?\/lib/.test(path)) shares.push([path, `/usr/local/lib/${name}`]);
    else if (!inImage(name)) shares.push([path, `/usr/lib/${name}`]);
  }
  const modules = "/usr/share/nodejs";
  return existsSync(modules) ? [...shares, [modules, modules]] : shares;
}
