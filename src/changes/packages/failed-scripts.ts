import { posix } from "node:path";
import { sh } from "../../base/shell.ts";
import { listingOf } from "../../host/replies/output.ts";
import type { Package } from "./change.ts";
import type { Host, Manager } from "./managers/manager.ts";

const FAILURE = "script(let)? failed";

/**
 * Those of these packages whose %post failed when they were last installed. rpm keeps no mark of that, so only the
 * package manager's log tells, while it has the lines. Throws `TaskFailure` if the log cannot be read.
 */
export async function withFailedScripts(
  host: Host,
  { scriptLog }: Manager,
  packages: Package[],
): Promise<Package[]> {
  if (!scriptLog || packages.length === 0) return [];
  const { path, installs, followsOutput } = scriptLog;
  const folder = posix.dirname(path);
  // A log that is behind a closed folder is not a missing one. Most have no failure, which grep sees far sooner than sed.
  const fromFirstFailure = sh`[ -e ${path} ] || { [ -e ${folder} ] && [ ! -x ${folder} ]; } || exit 0
export LC_ALL=C
grep -qE ${FAILURE} ${path} || exit $(($? != 1))
sed -En ${`/${FAILURE}/,\${/${FAILURE}|[|]install[|]| SUBDEBUG /p;}`} ${path}`;
  const lines = (await listingOf(host, fromFirstFailure, `read ${path}`)).split("\n");
  const failures = new Map(
    lines.map((line, at) => [/%post\((\S+?)\)/.exec(line)?.[1]?.replace(/-\d+:/, "-"), at]),
  );
  return packages.filter(({ name, version, arch }) => {
    const at = failures.get(`${name}-${version.replace(/^\d+:/, "")}.${arch}`);
    if (at === undefined) return false;
    const later = lines.slice(at).filter((line) => installs(line, name));
    return later.length <= Number(followsOutput);
  });
}
