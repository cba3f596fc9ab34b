import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh, shellCode } from "../../../base/shell.ts";
import { type HostReader, sharing } from "../../../host/reader.ts";
import { flag, text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { portOf, unbracketed, withoutPassword } from "../../network/address.ts";
import { currentServer, parseKubeconfig, textAt } from "../kubeconfig-file.ts";
import { certificateDates } from "./client-certificate.ts";
import { findClient, type Wanted } from "./find-client.ts";
import { clientFields } from "./kubectl.ts";
import functions from "./request.sh?raw";
import { type Evidence, parseLooks } from "./request-evidence.ts";
import { stopOf } from "./request-stage.ts";

const NOT_MADE = { kubeconfig: "", server: "", ok: false, stopped_at: null };

/** Undefined on a host with no Kubernetes. */
async function makeRequest(host: HostReader, wanted: Wanted, wait: number, instead: string) {
  const client = await findClient(host, wanted);
  if (!client) return undefined;
  const { path: kubeconfig, content } = await sharing(host).path(client.kubeconfig, {
    content: true,
    follow: true,
  });
  if (!content) throw new TaskFailure(`there is no kubeconfig at ${client.kubeconfig}`);
  const url = instead || currentServer(content, kubeconfig);
  if (!URL.canParse(url)) throw new TaskFailure(`the server in ${kubeconfig} is not a URL`);
  const server = new URL(url);
  const seconds = Math.max(1, Math.ceil(wait));
  const name = unbracketed(server.hostname);
  const { cluster, user } = parseKubeconfig(content, kubeconfig);
  const [{ stdout, stderr }, certificate] = await Promise.all([
    host.run(sh`${shellCode(functions)}
kubeconfig=${client.kubeconfig} seconds=${seconds} scheme=${server.protocol.slice(0, -1)} name=${name} port=${portOf(server)}
client() { limit=$1; shift; GOGC=400 timeout "$limit" ${client.command} "$@" ${instead ? ["--server", instead] : []}; }
request`),
    certificateDates(host, user, client.kubeconfig),
  ]);
  const proxied = textAt(cluster, "proxy-url") !== "";
  const evidence: Evidence = {
    ...parseLooks(`${stdout}`, `${stderr}`),
    server,
    seconds,
    proxied,
    certificate,
  };
  const stop = stopOf(evidence);
  return { kubeconfig: client.kubeconfig, server: withoutPassword(url), stop };
}

export const apiRequest = defineModule({
  name: "api_request",
  summary: "Makes one real read through a kubeconfig's own address, and says how far it got.",
  notes: `It lists one node or, if that is forbidden, one service, which takes the credentials, the API server and etcd. If that fails, it asks for \
\`/readyz\` and looks at the way there with those of \`getent\`, \`ip\`, \`ping\`, \`bash\` and \`curl\` that the host has, \
which takes a few seconds more.

Returns \`present\` (false on a host with no Kubernetes), \`kubeconfig\`, \`server\`, \`ok\`, \`stopped_at\` (\`route\`, \
\`port\`, \`tls\`, \`credentials\` or \`answer\`; none if it worked or was not made) and \`cause\`, the evidence in words. \
"Forbidden" for both stops at \`credentials\`, since nothing was read.

A request that fails does not fail the task. One that cannot be made does: the host has Kubernetes, but no client, \
or no kubeconfig that this user can read. Its result still has all the fields.

It looks for a kubeconfig in \`KUBECONFIG\`, then where kubeadm, k3s, RKE2, OpenShift and k0s keep the \
administrator's, then at OpenShift's \`/var/lib/kubelet/kubeconfig\` and \`~/.kube/config\`.`,
  example: `- api_request: {}
  register: api`,
  fields: {
    kubeconfig: text("The kubeconfig on the host. If empty, it is looked for.").default(""),
    kubectl: text("The client. If empty, the first of `kubectl`, `oc`, `k3s` and `k0s`.").default(""),
    server: text("A URL to ask in place of the kubeconfig's.").default(""),
    wait: clientFields.wait,
    nodes_only: flag("Count a host that has only a user's own kubeconfig as having no Kubernetes.").default(
      false,
    ),
  },
  effect: "reads",
  inspect: (args, { host }) =>
    makeRequest(host, { ...args, nodesOnly: args.nodes_only }, args.wait, args.server).catch(
      (error: unknown) => {
        if (error instanceof TaskFailure) return error;
        throw error;
      },
    ),
  plan(_, made) {
    if (!made) {
      const cause = "this host has no Kubernetes";
      return { result: { ...NOT_MADE, present: false, cause } };
    }
    if (made instanceof TaskFailure) {
      const { message: cause } = made;
      return { result: { ...NOT_MADE, present: true, cause, failed: true, msg: cause } };
    }
    const { kubeconfig, server, stop } = made;
    const cause = stop?.cause ?? "";
    return {
      result: { present: true, kubeconfig, server, ok: !stop, stopped_at: stop?.stage ?? null, cause },
      display: {
        text: stop ? `A request to ${server} stops at ${stop.stage}: ${cause}` : `${server} answers`,
      },
    };
  },
});
