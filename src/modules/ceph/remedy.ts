import { DAEMON_TYPES, typeOf } from "./client.ts";
import { type Cluster, type Daemon, shortName } from "./cluster.ts";
import type { Status } from "./status.ts";
import type { Unit } from "./units.ts";

/** The operator's word. */
export interface Wishes {
  restart: string[];
  leave: string[];
  /** Seconds that a daemon gets to come up by itself. */
  patience: number;
}

/** A daemon that needs something. */
export type Verdict = {
  name: string;
  type: string;
  /** What is wrong, and why nothing is done if so. */
  why: string;
} & (
  | { remedy: "restart"; host: string; state: Unit["state"] }
  /** `harmless` if Ceph does not count on the daemon. */
  | { remedy: "none"; harmless: boolean }
);

interface Case {
  unit: Unit;
  on: Status;
  /** None without a quorum. */
  cluster: Cluster | null;
  /** None for a manager or metadata server that Ceph has dropped. */
  daemon: Daemon | undefined;
}

/** Ceph remembers these while they are down. It forgets a manager or a metadata server. */
const isCounted = (name: string) => ["mon", "osd"].includes(typeOf(name));

/** Ceph adds `autoout` when it takes an OSD out by itself. */
const isTakenOut = (daemon?: Daemon) =>
  Boolean(daemon?.marks.includes("out") && !daemon.marks.includes("autoout"));

const isRetired = (daemon?: Daemon) => Boolean(daemon?.marks.includes("destroyed")) || isTakenOut(daemon);

const checkOf = (cluster: Cluster | null, code: string) =>
  cluster?.checks.find((check) => check.code === code);

/** What forbids a restart, even of a daemon that the operator names. */
function obstacleTo({ unit, on, cluster, daemon }: Case, { leave }: Wishes): string | undefined {
  const inMaintenance = checkOf(cluster, "HOST_IN_MAINTENANCE")?.details.some(
    (line) => shortName(line.split(" ")[0] ?? "") === shortName(on.hostname),
  );
  if (leave.includes(unit.name)) return "leave names it";
  if (daemon?.marks.includes("destroyed")) return "it is destroyed";
  if (unit.hold === "masked") return "its unit is masked";
  if (unit.hold === "maintenance" || inMaintenance) return "its host is in maintenance";
  if (unit.state === "stopping") return "systemd is stopping it";
  if (typeOf(unit.name) === "osd" && [...(cluster?.flags ?? []), ...(daemon?.marks ?? [])].includes("noup"))
    return "the flag noup would keep it down";
  if (!cluster && unit.state === "running") return "without a quorum Ceph cannot say that it may stop";
  return undefined;
}

/** What makes a restart wait for the operator's word. */
function doubtAbout({ unit, on, cluster, daemon }: Case, { patience }: Wishes): string | undefined {
  if (isTakenOut(daemon)) return "somebody has marked it out";
  if (daemon?.marks.includes("noout")) return "it or its host has the flag noout, as for maintenance";
  if (unit.state === "stopped") return "it did not crash, so somebody may have stopped it";
  if (unit.state === "failed") return unit.hold === "disabled" ? "its unit is disabled" : undefined;
  if (unit.age < patience) return `it started ${unit.age}s ago, and may still be coming up`;
  if (typeOf(unit.name) !== "mon") return undefined;
  if (checkOf(cluster, "MON_CLOCK_SKEW")) return "the monitors' clocks differ, which a restart does not mend";
  return on.monitor_state
    ? `it answers, and is ${on.monitor_state}: look at its network and clock`
    : undefined;
}

function faultOf({ unit, on, cluster, daemon }: Case): string | undefined {
  const place = `${unit.name} on ${on.host}`;
  if (unit.state === "failed") return `${place} has failed (${unit.result})`;
  if (unit.state !== "running") return `${place} is stopped`;
  if (!cluster)
    return `${place} runs, and ${on.monitor_state ? `says that it is ${on.monitor_state}` : "does not answer"}`;
  return daemon?.up ? undefined : `${place} runs, but Ceph does not count it as up`;
}

function judge(one: Case, wishes: Wishes): Verdict[] {
  const { unit, on, daemon, cluster } = one;
  const { name, state } = unit;
  const isNamed = wishes.restart.includes(name);
  const fault = faultOf(one) ?? (isNamed ? `${name} on ${on.host} is to be restarted, as asked` : undefined);
  if (!fault) return [];
  const about = { name, type: typeOf(name) };
  const obstacle = obstacleTo(one, wishes);
  const doubt = isNamed ? undefined : doubtAbout(one, wishes);
  if (!obstacle && !doubt) return [{ ...about, why: fault, remedy: "restart", host: on.host, state }];
  const isSpare = cluster !== null && !isCounted(name) && (state === "stopped" || unit.hold === "masked");
  const reason = obstacle ?? `${doubt}. To restart it, add -e restart=${name}`;
  const harmless = !isNamed && (isRetired(daemon) || isSpare);
  return [{ ...about, why: `${fault}. It is left alone: ${reason}`, remedy: "none", harmless }];
}

/** A folder and a failed unit outlive a daemon that was removed, and its ID may be another host's by now. */
function isLeftOver({ unit, on, cluster, daemon }: Case): boolean {
  if (cluster && unit.fsid && unit.fsid !== cluster.fsid) return true;
  if (!daemon) return cluster !== null && isCounted(unit.name);
  return (
    daemon.host !== null && shortName(daemon.host) !== shortName(on.hostname) && unit.state !== "running"
  );
}

/** Every daemon that is down or named, in the order to restart them: the dead, the hung, then the living, each by type. */
export function judgeDaemons(hosts: Status[], cluster: Cluster | null, wishes: Wishes): Verdict[] {
  const cases = hosts
    .flatMap((on) =>
      on.units.map((unit) => ({
        unit,
        on,
        cluster,
        daemon: cluster?.daemons.find(({ name }) => name === unit.name),
      })),
    )
    .filter((one) => !isLeftOver(one) && (cluster || typeOf(one.unit.name) === "mon"));
  const elsewhere = (cluster?.daemons ?? [])
    .filter(({ name, up }) => !up && !cases.some(({ unit }) => unit.name === name))
    .map((daemon): Verdict => {
      const { name, host, marks } = daemon;
      const state = marks.includes("destroyed") ? "destroyed" : "down";
      const why = `${name}${host ? ` on ${host}` : ""} is ${state}, and no host of this run has its unit`;
      return { name, type: typeOf(name), why, remedy: "none", harmless: isRetired(daemon) };
    });
  const rank = (verdict: Verdict) => {
    const runs = verdict.remedy === "restart" && verdict.state === "running";
    const life = runs ? (cluster?.up.includes(verdict.name) ? 2 : 1) : 0;
    return life * DAEMON_TYPES.length + DAEMON_TYPES.indexOf(verdict.type);
  };
  return [...cases.flatMap((one) => judge(one, wishes)), ...elsewhere].sort((a, b) => rank(a) - rank(b));
}
