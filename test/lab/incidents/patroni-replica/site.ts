import { readFileSync } from "node:fs";
import { type ClusterOptions, type LabCluster, startCluster } from "../../cluster/start.ts";
import { outputOf, until } from "../../machine/process.ts";

const NAMESPACE = "services";
/** On the node. Each pod's volume is the folder of its name. */
export const VOLUMES = "/srv/spilo";

const fromNode = { usr: "/usr", lib: "/lib", lib64: "/lib64" };
const start = readFileSync(new URL("start-member.sh", import.meta.url), "utf8");

function statefulSet({ image, master, nodes }: LabCluster, name: string, replicas: number) {
  const labels = { application: "spilo", "cluster-name": name };
  const values = {
    SCOPE: name,
    PATH: "/usr/lib/postgresql/15/bin:/usr/bin:/usr/sbin:/bin",
    PGDATA: "/home/postgres/pgdata/pgroot/data",
    PATRONICTL_CONFIG_FILE: "/home/postgres/postgres.yml",
    // The lab has no Services.
    KUBERNETES_SERVICE_HOST: master.address,
    KUBERNETES_SERVICE_PORT: "6443",
  };
  const fields = { POD_NAME: "metadata.name", POD_IP: "status.podIP" };
  const mounts = Object.entries(fromNode);
  const container = {
    name: "postgres",
    image,
    command: ["/bin/sh", "-c", start],
    env: [
      ...Object.entries(values).map(([name, value]) => ({ name, value })),
      ...Object.entries(fields).map(([name, fieldPath]) => ({
        name,
        valueFrom: { fieldRef: { fieldPath } },
      })),
    ],
    volumeMounts: [
      ...mounts.map(([name, mountPath]) => ({ name, mountPath, readOnly: true })),
      { name: "volumes", mountPath: "/volumes" },
    ],
  };
  const volumes = [...mounts, ["volumes", VOLUMES]].map(([name, path]) => ({ name, hostPath: { path } }));
  const apart = [{ labelSelector: { matchLabels: labels }, topologyKey: "kubernetes.io/hostname" }];
  const affinity =
    nodes.length > 1 ? { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } } : {};
  return {
    apiVersion: "apps/v1",
    kind: "StatefulSet",
    metadata: { name, namespace: NAMESPACE },
    spec: {
      replicas,
      podManagementPolicy: "Parallel",
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { terminationGracePeriodSeconds: 5, containers: [container], volumes, affinity },
      },
    },
  };
}

/** Debian's Patroni and PostgreSQL, in pods that are labelled as those of Zalando's operator. */
export class PatroniSite {
  private constructor(readonly cluster: LabCluster) {}

  /** `sizes` gives each cluster's number of members. Each has the table `greetings`. Of several `nodes`, each member has its own. */
  static async start(
    sizes: Record<string, number>,
    { nodes = 1, files = {} }: Pick<ClusterOptions, "nodes" | "files"> = {},
  ): Promise<PatroniSite> {
    const cluster = await startCluster({
      pods: true,
      nodes,
      packages: { debian: ["patroni", "postgresql-15"] },
      files: {
        "/etc/runbook/inventory": "[masters]\nncn-m001\n[workers]\nncn-w001\n",
        ...files,
      },
    });
    const site = new PatroniSite(cluster);
    await cluster.lab.prepare(() => site.deploy(sizes));
    return site;
  }

  private async deploy(sizes: Record<string, number>): Promise<void> {
    const { master, nodes } = this.cluster;
    await master.sh(`ip route replace 10.32.0.0/16 via ${nodes[0].address}`);
    for (const node of nodes) await node.sh(`mkdir -p ${VOLUMES}`);
    await this.kubectl(["create", "namespace", NAMESPACE]);
    await this.kubectl(["create", "role", "patroni", "--verb=*", "--resource=pods,endpoints,services"]);
    await this.kubectl([
      "create",
      "rolebinding",
      "patroni",
      "--role=patroni",
      `--serviceaccount=${NAMESPACE}:default`,
    ]);
    const items = Object.entries(sizes).map(([name, size]) => statefulSet(this.cluster, name, size));
    await this.kubectl(["create", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
    for (const [name, size] of Object.entries(sizes)) {
      await this.streaming(name, size - 1);
      await this.sql(await this.leader(name), "create table greetings (text text)");
    }
  }

  async kubectl(args: string[], input?: string): Promise<string> {
    const result = this.cluster.kubectl(["-n", NAMESPACE, ...args], { input });
    return (await outputOf(`kubectl ${args.join(" ")}`, result)).trim();
  }

  sh(pod: string, script: string): Promise<string> {
    return this.kubectl(["exec", pod, "--", "sh", "-ec", script]);
  }

  sql(pod: string, ...statements: string[]): Promise<string> {
    const words = statements.flatMap((statement) => ["-c", statement]);
    return this.kubectl([
      "exec",
      pod,
      "--",
      "psql",
      "-XAtq",
      "-v",
      "ON_ERROR_STOP=1",
      "-U",
      "postgres",
      ...words,
    ]);
  }

  async pods(name: string, selector = ""): Promise<string[]> {
    const labels = `--selector=cluster-name=${name}${selector}`;
    const names = await this.kubectl(["get", "pods", labels, "-o", "jsonpath={.items[*].metadata.name}"]);
    return names.split(" ").filter(Boolean);
  }

  leader = async (name: string) => (await this.pods(name, ",spilo-role=master"))[0] ?? "";
  replicas = (name: string) => this.pods(name, ",spilo-role!=master");

  /** Polls, and shows the pods' logs if time runs out. */
  eventually(probe: () => Promise<unknown>, what: string): Promise<unknown> {
    const logs = () =>
      this.kubectl(["logs", "-l", "application=spilo", "--prefix", "--tail=15"]).catch(String);
    return until(
      () => probe().catch(() => false),
      async () => `${what}:\n${await logs()}`,
      { every: 1000 },
    );
  }

  streaming(name: string, count: number): Promise<unknown> {
    const senders =
      "select count(*) from pg_stat_replication where state = 'streaming' and replay_lsn is not null";
    return this.eventually(
      async () => (await this.sql(await this.leader(name), senders)) === `${count}`,
      `${count} replicas of ${name} to stream`,
    );
  }

  /** Writes so many MiB of log. */
  async writeLog(leader: string, mebibytes: number): Promise<void> {
    await this.sql(
      leader,
      `select count(pg_logical_emit_message(true, 'lab', repeat('x', 1048576))) from generate_series(1, ${mebibytes})`,
    );
  }

  /** Holds the replica's receiver until the leader has dropped the log that it needs next. */
  async leaveBehind(name: string, replica: string): Promise<void> {
    const leader = await this.leader(name);
    const receiver = await this.sql(replica, "select pid from pg_stat_wal_receiver");
    await this.sh(replica, `kill -STOP ${receiver}`);
    await this.sql(
      leader,
      `select pg_terminate_backend(pid) from pg_stat_replication where application_name = '${replica}'`,
    );
    for (let round = 0; round < 3; round++) {
      await this.writeLog(leader, 8);
      await this.sql(leader, "checkpoint");
    }
    await this.sh(replica, `kill -CONT ${receiver}`);
    await this.eventually(
      async () => (await this.kubectl(["logs", replica, "--tail=20"])).includes("has already been removed"),
      `${replica} to miss the log`,
    );
  }

  /** Takes a file that PostgreSQL cannot start without, and stops it. */
  async damage(pod: string): Promise<void> {
    await this.sh(pod, 'rm -r "$PGDATA/pg_notify"; kill -QUIT "$(head -n 1 "$PGDATA/postmaster.pid")"');
    await this.eventually(
      async () => !(await this.sh(pod, "curl -s localhost:8008/patroni")).startsWith('{"state": "running"'),
      `${pod} to stop`,
    );
  }
}
