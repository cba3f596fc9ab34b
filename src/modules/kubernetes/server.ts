import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sharing } from "../../host/reader.ts";
import { text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { unbracketed, withoutPassword } from "../network/address.ts";
import { findClient } from "./api/find-client.ts";
import { currentServer } from "./kubeconfig-file.ts";

export const kubeconfigServer = defineModule({
  name: "kubeconfig_server",
  summary: "Reads which API server a kubeconfig's current context names. It makes no request.",
  notes: `Returns the \`kubeconfig\`, its \`server\` as a URL, and that URL's \`host\`. The rest of the file is in no \
output or journal. With no \`path\`, it finds the kubeconfig as \`api_request\` does, and \`present\` is false on a \
host with no Kubernetes.`,
  example: "- kubeconfig_server: { path: /var/lib/kubelet/kubeconfig }\n  register: api",
  fields: { path: text("The kubeconfig on the host. If empty, it is looked for.").default("") },
  effect: "reads",
  async inspect(args, { host }) {
    const path = args.path || (await findClient(host, { kubeconfig: "", kubectl: "" }))?.kubeconfig;
    return path === undefined ? undefined : sharing(host).path(path, { content: true, follow: true });
  },
  plan(args, file) {
    if (!file) {
      const result = { present: false, kubeconfig: "", server: "", host: "" };
      return { result, display: { text: "This host has no Kubernetes" } };
    }
    const path = args.path || file.path;
    if (!file.content) throw new TaskFailure(`there is no kubeconfig at ${path}`);
    const server = withoutPassword(currentServer(file.content, path));
    if (!URL.canParse(server)) throw new TaskFailure(`the current server of ${path} is not a URL`);
    const host = unbracketed(new URL(server).hostname);
    return { result: { present: true, kubeconfig: path, server, host }, display: { text: server } };
  },
});
