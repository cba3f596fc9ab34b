import type { Cluster } from "./cluster.ts";

type Check = Cluster["checks"][number];

/** What a daemon that is down raises. OSD_DOWN has kin for each CRUSH level, such as OSD_HOST_DOWN. */
const DAEMON_CODES = new RegExp(
  `^(${[
    "(MON|MGR|OSD|OSD_\\w+|MDS_ALL)_DOWN",
    "MDS_INSUFFICIENT_STANDBY|MDS_UP_LESS_THAN_MAX|FS_DEGRADED|FS_WITH_FAILED_MDS",
    "PG_AVAILABILITY|PG_DEGRADED",
  ].join("|")})$`,
);

const isOfDaemon = ({ code, muted }: Check) => !muted && DAEMON_CODES.test(code);

/** cephadm looks at the units only every ten minutes, so this code outlasts a restart that it did not make. */
const CEPHADM_CODE = "CEPHADM_FAILED_DAEMON";

const failedIn = ({ code, details }: Check) =>
  code === CEPHADM_CODE ? details.map((line) => /^daemon (\S+) on /.exec(line)?.[1] ?? line) : [];

function isOutdated(check: Check, up: string[]): boolean {
  const names = failedIn(check);
  return names.length > 0 && names.every((name) => up.includes(name));
}

export function isTrouble(check: Check, up: string[]): boolean {
  if (check.muted || isOutdated(check, up)) return false;
  return (
    isOfDaemon(check) ||
    check.severity === "HEALTH_ERR" ||
    [CEPHADM_CODE, "RECENT_CRASH"].includes(check.code)
  );
}

export function describe(check: Check, up: string[]): string {
  const names = failedIn(check).map((name) => (up.includes(name) ? `${name} is up again` : name));
  const line = `${check.code}${check.muted ? ", muted" : ""}: ${check.message}`;
  return names.length > 0 ? `${line} (${names.join(", ")})` : line;
}

/** Nothing that a down daemon causes is left. Data may still be moving between OSDs. */
export const hasSettled = (cluster: Cluster | null) =>
  Boolean(cluster?.pgs.known && cluster.pgs.at_risk === 0 && !cluster.checks.some(isOfDaemon));
