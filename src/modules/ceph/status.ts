import * as z from "zod";
import type { HostReader } from "../../host/reader.ts";
import { flag } from "../fields.ts";
import { defineModule } from "../module.ts";
import { daemonsField, isLate, timeoutField, whyFailed } from "./client.ts";
import { askCluster, type Cluster, clusterSchema, parseCluster } from "./cluster.ts";
import { hasSettled } from "./codes.ts";
import { crashSchema, listNewCrashes, parseCrashes } from "./crashes.ts";
import { objectionsTo } from "./ok-to-stop.ts";
import { askOwnMonitor, surveyHost, unitSchema } from "./units.ts";

/** What one host knows of Ceph. */
export const statusSchema = z.object({
  host: z.string(),
  hostname: z.string(),
  present: z.boolean(),
  fsid: z.string().nullable(),
  read_only: z.boolean(),
  units: z.array(unitSchema),
  cluster: clusterSchema.nullable(),
  problem: z.string().nullable(),
  hangs: z.boolean(),
  monitor_state: z.string().nullable(),
  crashes: z.array(crashSchema),
});

export type Status = z.infer<typeof statusSchema>;

/** If the manager does not list them, the health code still tells of them. */
async function readCrashes(host: HostReader, cluster: Cluster | null, seconds: number) {
  if (!cluster?.pgs.known || !cluster.checks.some(({ code, muted }) => code === "RECENT_CRASH" && !muted))
    return [];
  const output = await host.run(listNewCrashes(seconds));
  return output.code === 0 ? parseCrashes(output) : [];
}

export const cephStatus = defineModule({
  name: "ceph_status",
  summary: "Reads Ceph's health, and the state of this host's Ceph daemons.",
  notes: `The Ceph modules run the host's \`ceph\` with \`/etc/ceph/ceph.conf\`, as \`client.admin\`, or as \
\`client.ro\` where the host has only that key. \`CEPH_ARGS\` in \`environment\` can name another. They know monitors, \
managers, OSDs and metadata servers, under the units of cephadm (\`ceph-FSID@osd.3\`) and of packages (\`ceph-osd@3\`).

Returns \`present\` (the host has that file, or a daemon), \`read_only\` (it has only that key) and \`units\`. Each has \
the daemon's \`name\`, \`unit\`, \`state\` (\`running\`, \`failed\`, \`stopped\` or \`stopping\`), \`run\`, \`age\` in seconds \
and \`hold\` (\`masked\`, \`maintenance\`, \`disabled\` or none).

\`cluster\` is none if Ceph did not answer this host. That does not fail the task: \`problem\` says why, and \`hangs\` \
is true if the time ran out, as with no quorum. Otherwise \`cluster\` has \`fsid\`, \`health\`, \`flags\`, \`checks\` (each \
with \`code\`, \`severity\`, \`message\`, \`details\` and \`muted\`), \`daemons\` (each with \`name\`, \`host\`, \`up\` and \
\`marks\`, such as \`standby\` or \`out\`), \`up\` (their names), \`pgs\` and \`clean\` (a manager sees every placement group \
active+clean). \`pgs\` has \`known\`, \`total\`, \`unclean\` and \`at_risk\` (inactive, inconsistent or short of a copy).

\`healthy\` is true if Ceph answers, is \`clean\`, and raises no code but muted ones and those of flags. \
\`settled\` asks less: no placement group is at risk, and no code but cephadm's tells of a daemon that is down. \`crashes\` lists \
the new crashes while \`RECENT_CRASH\` is raised. \`monitor_state\` is what the host's monitor says of itself, if it runs \
outside a quorum. With \`stopping\`, it also returns \`ok_to_stop\` and \`objections\`, a list of Ceph's reasons.`,
  example: `- ceph_status: { stopping: [osd.3, mon.ncn-s002] }
  register: ceph`,
  fields: {
    stopping: daemonsField("Ask whether these daemons, of any host, may stop together.").optional(),
    ask: flag("Ask Ceph. Otherwise only systemd is asked, and `cluster` is none.").default(true),
    timeout: timeoutField,
  },
  effect: "reads",
  async inspect({ stopping, ask, timeout }, { host, hostName }) {
    const { configured, hostname, fsid, readOnly, units } = await surveyHost(host);
    const present = configured || units.length > 0;
    const output = present && ask ? await askCluster(host, timeout) : undefined;
    const cluster = output?.code === 0 ? parseCluster(output) : null;
    const unasked = present ? "Ceph was not asked" : "the host has no Ceph";
    const problem = cluster ? null : output ? whyFailed(output, timeout) : unasked;
    const notUp = units.filter(({ name }) => ask && !cluster?.up.includes(name));
    const status: Status = {
      ...{
        host: hostName,
        hostname,
        present,
        fsid: cluster?.fsid ?? fsid,
        read_only: readOnly,
        units,
        cluster,
        problem,
      },
      hangs: output !== undefined && isLate(output),
      monitor_state: await askOwnMonitor(host, notUp, Math.min(timeout, 10)),
      crashes: await readCrashes(host, cluster, timeout),
    };
    const objections =
      stopping && (cluster ? await objectionsTo(host, cluster, stopping, timeout) : [problem]);
    return { status, objections };
  },
  plan(_, { status, objections }) {
    const { cluster } = status;
    const isWell = cluster?.checks.every(({ code, muted }) => muted || /^OSD(MAP)?_FLAGS$/.test(code));
    return {
      result: {
        ...status,
        healthy: Boolean(isWell && cluster?.clean),
        settled: hasSettled(cluster),
        ...(objections && { objections, ok_to_stop: objections.length === 0 }),
      },
    };
  },
});
