import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { startOf } from "../../../base/text/cut.ts";
import type { Dict } from "../../../base/values/value.ts";
import { Api } from "../../../changes/object/api.ts";
import { countAt, textAt } from "../../../changes/object/json.ts";
import { collectionOf, core } from "../../../changes/object/metadata.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { type ArgsOf, duration, text, textList } from "../../fields.ts";
import { findClient } from "../../kubernetes/api/find-client.ts";
import { type Context, defineModule, type Result } from "../../module.ts";
import { forwardZones, withServers, type Zone } from "./forwarders.ts";
import { batch, readManager } from "./manager.ts";
import { ask, type Reply, resolvesIn } from "./query.ts";
import { type Records, readRecords } from "./records.ts";

const API_SECONDS = 10;

const fields = {
  namespace: text("The chart's namespace.").default("services"),
  name: text("The name of its ConfigMap and Deployment.").default("cray-dns-unbound"),
  resolver: text("The address of its Service.").default("10.92.100.225"),
  lookup: text("A name that must resolve.").default("api-gw-service-nmn.local"),
  hung_after: duration("How long a job of the manager may run.").default(600),
  forwarders: textList("Servers to try, and to put in the place of dead ones.").default([]),
  kubeconfig: text("The kubeconfig on the host. If empty, it is looked for.").default(""),
};

type Args = ArgsOf<typeof fields>;

/** A JSON patch that fails if somebody has changed the value since it was read. */
const swap = (path: string, from: string | undefined, to: string) => [
  { op: "test", path, value: from ?? null },
  { op: "replace", path, value: to },
];

function recordsFault({ state, bad }: Records): string | undefined {
  if (state === "good") return undefined;
  if (state !== "bad") return `Unbound's records are ${state}`;
  return `Unbound cannot load ${bad.length} of its records: ${startOf(bad.slice(0, 3).join(", "), 300)}`;
}

function recordsIn(configMap: Dict) {
  const old = textAt(configMap, "data", "records.json");
  const compressed = textAt(configMap, "binaryData", "records.json.gz");
  const isCompressed = compressed !== undefined || old === undefined;
  const [path, stored] = isCompressed
    ? ["/binaryData/records.json.gz", compressed]
    : ["/data/records.json", old];
  const records = readRecords(stored, isCompressed);
  const needsPatch = records.state === "bad" || records.state === "unreadable";
  return { ...records, patch: needsPatch ? swap(path, stored, records.cleaned) : [] };
}

async function readForwarders(
  host: HostReader,
  config: string,
  args: Args,
  ownReply: Promise<Reply | undefined>,
) {
  const { resolver, forwarders } = args;
  const zones = forwardZones(config).filter(({ isPlain, servers }) => isPlain && servers.length > 0);
  const servers = [...new Set(zones.flatMap((zone) => zone.servers))];
  // Without recursion a live server replies at once, even if it has no way out itself.
  const replies = await Promise.all(servers.map((server) => ask(host, server, ".", { recurse: false })));
  const silent = servers.filter((_, index) => !replies[index]);
  const dead: Zone[] = [];
  // A firewall may let the pods through, and not this host. Only an Unbound that answers can show which it is.
  const suspects = (await ownReply) ? zones : [];
  for (const zone of suspects.filter((one) => one.servers.every((server) => silent.includes(server))))
    if (!(await resolvesIn(host, resolver, zone.name))) dead.push(zone);
  const useless: string[] = [];
  for (const server of forwarders) {
    const works = await Promise.all(dead.map(({ name }) => resolvesIn(host, server, name)));
    if (works.includes(false) || !(await ask(host, server, ".", { recurse: false }))) useless.push(server);
  }
  return {
    dead: dead.map(({ name, servers }) => ({ name, servers })),
    silent: silent.filter((server) => !dead.some((zone) => zone.servers.includes(server))),
    useless,
    patch: dead.length > 0 ? swap("/data/unbound.conf", config, withServers(config, dead, forwarders)) : [],
  };
}

/** Undefined if the cluster has no such chart. */
async function readChart(api: Api, { namespace, name }: Args, { wait }: Context) {
  const readConfigMap = () => api.get({ ...core("ConfigMap", namespace), name });
  let configMap = await readConfigMap();
  const cronJob = await api.get({ ...batch("CronJob", namespace), name: `${name}-manager` });
  if (!configMap && !cronJob) return undefined;
  if (!configMap) {
    await wait(3, "waiting for the manager to create the ConfigMap again");
    configMap = await readConfigMap();
  }
  if (configMap && cronJob) return { configMap, cronJob };
  const missing = configMap ? `CronJob ${name}-manager` : `ConfigMap ${name}`;
  throw new TaskFailure(`${namespace} has no ${missing}; deploy the chart again`);
}

async function connectTo(args: Args, context: Context) {
  const { host } = context;
  const client = await findClient(host, { kubeconfig: args.kubeconfig, kubectl: "" });
  if (!client) return "This host has no Kubernetes.";
  const words = sh`set -- ${client.command} --kubeconfig ${client.kubeconfig} "$@"`;
  const api = new Api((command) => host.run(command), words, API_SECONDS);
  const chart = await readChart(api, args, context);
  return chart ? { api, kubeconfig: client.kubeconfig, ...chart } : `The cluster has no ${args.name}.`;
}

async function inspect(args: Args, context: Context): Promise<Result> {
  const found = await connectTo(args, context);
  if (typeof found === "string") return { present: false, absence: found };
  const { api, kubeconfig, configMap, cronJob } = found;
  const { host } = context;
  const { namespace, name, resolver, lookup } = args;
  const asked = ask(host, resolver, lookup);
  const [clock, reply, forwarding] = await Promise.all([
    host.run(sh`date +%s`),
    asked,
    readForwarders(host, textAt(configMap, "data", "unbound.conf") ?? "", args, asked),
  ]);
  const manager = await readManager(api, cronJob, Number(outputOf(clock, "read the clock")), args.hung_after);
  const records = recordsIn(configMap);
  const resolves = reply?.code === "NOERROR" && reply.answers > 0;
  const isListed = records.names.some((one) => [one, `${one}.local`].includes(lookup.replace(/\.$/, "")));
  const isIncomplete = records.state === "good" && !resolves && !isListed;
  const isExplained = resolves || records.state !== "good" || isIncomplete || forwarding.dead.length > 0;
  const failure = `${resolver} ${reply ? `answers ${reply.code} with no address` : "gives no answer"} for ${lookup}`;

  const deployments = collectionOf("apps/v1", "Deployment", namespace);
  const deployment = isExplained ? undefined : await api.get({ ...deployments, name });
  const ready = countAt(deployment, "status", "readyReplicas") ?? 0;
  const wanted = countAt(deployment, "spec", "replicas") ?? 0;
  const obstacle = () => {
    if (isExplained) return null;
    if (wanted === 0) return `${failure}, and the Deployment ${name} is missing or scaled to 0.`;
    if (reply || ready < wanted) return null;
    return `${failure}, though every pod is ready. Look at the way to them: MetalLB, its BGP routes and kube-proxy.`;
  };
  const faults = [
    recordsFault(records),
    isIncomplete && `Unbound's records lack ${lookup}`,
    ...manager.hung.map((job) => `The job ${job.name} has been running for ${job.age}`),
    ...forwarding.dead.map(
      (zone) => `No forwarder of the zone "${zone.name}" answers: ${zone.servers.join(", ")}`,
    ),
    !isExplained && `${failure}, though the records have it. Pods ready: ${ready} of ${wanted}`,
  ];
  const silent = forwarding.silent.map(
    (one) => `The forwarder ${one} does not answer this host${reply ? ", but Unbound copes" : ""}.`,
  );
  return {
    present: true,
    kubeconfig,
    resolves,
    faults: faults.flatMap((fault) => fault || []),
    obstacle: obstacle(),
    remarks: [...silent, ...(manager.remark ? [manager.remark] : [])],
    records: {
      state: isIncomplete ? "incomplete" : records.state,
      count: records.names.length,
      patch: records.patch,
    },
    forwarding,
    manager,
  };
}

export const unboundStatus = defineModule({
  name: "unbound_status",
  summary: "Reads CSM's resolver, cray-dns-unbound: its answers, records, forwarders and manager.",
  notes: `It takes \`kubectl\` and \`bash\`. Returns \`present\`, and either \`absence\` or:

| Field | Meaning |
|---|---|
| \`resolves\` | Whether \`resolver\` gave an address for \`lookup\` |
| \`faults\`, \`obstacle\`, \`remarks\` | Sentences: what is wrong, why no restart mends it, and what is only odd |
| \`records\` | \`count\`; \`state\`, which is \`good\`, \`empty\`, \`unreadable\`, \`bad\` or \`incomplete\`; and a \`patch\` that leaves only those that load |
| \`forwarding\` | The \`dead\` zones, each with \`name\` and \`servers\`; those of \`forwarders\` that are \`useless\`; and a \`patch\` that gives the zones \`forwarders\`, or drops them |
| \`manager\` | The CronJob's \`name\`, whether it is \`suspended\`, its \`hung\` jobs, and the spec of a \`job\` |
| \`kubeconfig\` | The one that was used |

The patches are for \`k8s_json_patch\`, and fail if the value has changed since.`,
  example: "unbound_status:\nregister: dns",
  fields,
  effect: "reads",
  inspect,
  plan: (_, result) => ({ result }),
});
