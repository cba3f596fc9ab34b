import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { findClient } from "./find-client.ts";

export const k8sClient = defineModule({
  name: "k8s_client",
  summary: "Says whether this host has a kubeconfig and a client for Kubernetes.",
  notes: `It makes no request, so it is a cheap way to choose the one host that will. It looks where \`api_request\` \
does. Returns \`usable\`, and \`obstacle\`, which is none unless the host has Kubernetes and cannot make a request.`,
  example: "k8s_client:\nregister: client",
  fields: {
    kubeconfig: text("The kubeconfig on the host. By default, it is looked for.").default(""),
    kubectl: text("The client, such as `oc`. By default, it is looked for.").default(""),
  },
  effect: "reads",
  async inspect(args, { host }) {
    try {
      return { usable: (await findClient(host, args)) !== undefined, obstacle: null };
    } catch (error) {
      if (error instanceof TaskFailure) return { usable: false, obstacle: error.message };
      throw error;
    }
  },
  plan: (_, result) => ({ result }),
});
