import type { Cluster } from "./cluster.ts";

type Check = Cluster["checks"][number];

/** What a daemon that is down raises. OSD_DOWN has kin for each CRUSH level, such as OSD_HOST_DOWN. */
const DAEMON_CODES = new RegExp(
  `^(${[
    "(MON|MGR|OSD|OSD_\\w+|MDS_ALL)_DOWN",
    "MDS_INSUFFICIENT_STANDBY|MDS_UP_LESS_THAN_MAX|FS_DEGRADED|FS_WITH_FAILED_MDS",
    "PG_AVAILABILITY|PG_DEGRADED|CEPHADM_FAILED_DAEMON",
  ].join("|")})$`,
);

const isOfDaemon = ({ code, muted }: Check) => !muted && DAEMON_CODES.test(code);
export const isTrouble = (check: Check) =>
  isOfDaemon(check) || (!check.muted && (check.severity === "HEALTH_ERR" || check.code === "RECENT_CRASH"));
export const describe = ({ code, message, muted }: Check) => `${code}${muted ? ", muted" : ""}: ${message}`;

/** Nothing that a down daemon causes is left. Data may still be moving between OSDs. */
export const hasSettled = (cluster: Cluster | null) =>
  Boolean(cluster?.pgs.known && cluster.pgs.at_risk === 0 && !cluster.checks.some(isOfDaemon));
