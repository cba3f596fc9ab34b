import { type Command, sh, shellCode } from "../../../base/shell.ts";
import { type ArgsOf, duration, text } from "../../fields.ts";
import functions from "./kubectl.sh?raw";

export const clientFields = {
  kubeconfig: text("The kubeconfig on the host.").default("/etc/kubernetes/admin.conf"),
  kubectl: text("The client, such as `oc`.").default("kubectl"),
  wait: duration("How long one request may take.").default(5),
};

export type Client = ArgsOf<typeof clientFields>;

/** A script that may call the functions of kubectl.sh. */
export function withClient(client: Client & { subcommand?: string }, script: Command): Command {
  const { kubectl, subcommand = "", kubeconfig, wait } = client;
  const seconds = Math.max(1, Math.ceil(wait));
  const settings = sh`kubectl=${kubectl} subcommand=${subcommand} kubeconfig=${kubeconfig} seconds=${seconds} server='' tls_name=`;
  return sh`${settings}\n${shellCode(functions)}${script}`;
}
