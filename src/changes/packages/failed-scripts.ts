import { sh } from "../../base/shell.ts";
import { listing } from "../../host/replies/output.ts";
import type { Package } from "./change.ts";
import type { Host, Manager } from "./managers/manager.ts";

const FAILURE = "script(let)? failed";

/**
 * Those of these packages whose %post failed when they were last installed. rpm keeps no mark of that, so only the
 * package manager's log tells, while it has the lines and may be read.
 */
export async function withFailedScripts(
  host: Host,
  { scriptLog }: Manager,
  packages: Package[],
): Promise<Package[]> {
  if (!scriptLog || packages.length === 0) return [];
  const { path, installs, followsOutput } = scriptLog;
  const fromFirstFailure = sh`LC_ALL=C sed -En ${`/${FAILURE}/,$p`} ${path} | LC_ALL=C grep -aE ${`${FAILURE}|[|]install[|]| SUBDEBUG `}`;
  const lines = `${(await host.run(listing(fromFirstFailure))).stdout}`.split("\n");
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
