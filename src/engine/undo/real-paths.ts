import { posix } from "node:path";
import { groupBy } from "../../base/group.ts";
import { sh } from "../../base/shell.ts";
import type { HostUser } from "../../host/user.ts";

/** Gives a path without the links among its folders, as /usr/lib/x for /lib/x. Any other text stays. */
export type RealPath = (path: string) => string;

export const isAtOrBelow = (path: string, other: string) =>
  `${path}/`.startsWith(other.endsWith("/") ? other : `${other}/`);

/** Finds, among many paths, those that links could make the same as one, or put above or below it. */
export class PathNames {
  private readonly byLastName: Map<string, string[]>;
  private readonly byAnyName: Map<string, { path: string }[]>;

  constructor(given: Iterable<string>) {
    const paths = [...given];
    this.byLastName = groupBy(paths, (path) => posix.basename(path));
    const names = paths.flatMap((path) => [...new Set(path.split("/"))].map((name) => ({ name, path })));
    this.byAnyName = groupBy(names, ({ name }) => name);
  }

  like(path: string): string[] {
    const above = path.split("/").flatMap((name) => this.byLastName.get(name) ?? []);
    const below = this.byAnyName.get(posix.basename(path))?.map((one) => one.path) ?? [];
    return [...new Set([...above, ...below])];
  }
}

/** Whether `outer` could be another name of `inner`, or of a folder above it. */
const mayHold = (outer: string, inner: string) =>
  !isAtOrBelow(inner, outer) && inner.split("/").includes(posix.basename(outer));

/** For comparing `path` with the `others`. The host is asked only if their names leave a doubt. */
export async function realPaths(user: HostUser, path: string, others: string[]): Promise<RealPath> {
  const alike = others.filter((other) => mayHold(other, path) || mayHold(path, other));
  if (alike.length === 0) return String;
  const folders = [...new Set([path, ...alike].map((one) => posix.dirname(one)))];
  // A folder may have been removed since, so the part that is left is resolved.
  const { stdout } = await user.run(sh`for folder in ${folders}; do
  rest=
  until [ -z "$folder" ] || cd -P -- "$folder" 2>/dev/null; do rest=/\${folder##*/}$rest folder=\${folder%"\${folder##*/}"} folder=\${folder%/}; done
  printf '%s\\0' "\${folder:+$PWD}$rest"
done`);
  const real = new Map(`${stdout}`.split("\0").map((found, index) => [folders[index], found]));
  return (one) => {
    const folder = real.get(posix.dirname(one));
    return folder ? posix.join(folder, posix.basename(one)) : one;
  };
}
