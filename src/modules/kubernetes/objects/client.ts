import { basename } from "node:path/posix";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { type Command, sh, shellCode } from "../../../base/shell.ts";
import { CURL_FUNCTIONS } from "../../../changes/object/api.ts";
import { type HostReader, sharing } from "../../../host/reader.ts";
import { type ArgsOf, flag, text, textList } from "../../fields.ts";
import search from "../api/find-client.sh?raw";
import { BUNDLES, KUBECONFIGS } from "../api/find-client.ts";
import findCluster from "./find-cluster.sh?raw";

export const clusterFields = {
  kubeconfig: text("The kubeconfig on the host.").optional(),
  context: text("The kubeconfig's context. By default, its current one.").optional(),
  host: text("The API server's URL, in place of the kubeconfig's.").optional(),
  validate_certs: flag("Check the API server's certificate.").alias("verify_ssl").optional(),
  ca_cert: text("The file of the authority that signed it.").alias("ssl_ca_cert").optional(),
  client_cert: text("The file of a client certificate.").alias("cert_file").optional(),
  client_key: text("The file of its key.").alias("key_file").optional(),
  impersonate_user: text("A user to act as.").optional(),
  impersonate_groups: textList("Groups to act as.").optional(),
  kubectl: text("The client, such as `oc`.").optional(),
};

export type ClusterArgs = Partial<ArgsOf<typeof clusterFields>>;

/** The `client` of an `Api`. It names the kubeconfig and the context, so that an undo reaches the same cluster. */
export async function clientFor(host: HostReader, args: ClusterArgs): Promise<Command> {
  const { home } = await sharing(host).identity();
  const given = [args.kubectl, args.kubeconfig?.replace(/^~(?=\/)/, () => home), args.context];
  const { code, stdout, stderr } = await sharing(host).run(
    sh`${CURL_FUNCTIONS}${shellCode(search)}${shellCode(findCluster)}find_cluster ${given.map((one) => one ?? "")} ${KUBECONFIGS}`,
  );
  if (code !== 0)
    throw new TaskFailure(`${stderr}`.trim().replace(/^error: /, "the kubeconfig cannot be used: "));
  const [program = "", kubeconfig = "", context] = `${stdout}`.split("\n");
  const options = Object.entries({
    context,
    server: args.host,
    "insecure-skip-tls-verify": args.validate_certs === false || undefined,
    "certificate-authority": args.ca_cert,
    "client-certificate": args.client_cert,
    "client-key": args.client_key,
    as: args.impersonate_user,
  }).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
  const groups = (args.impersonate_groups ?? []).map((group) => `--as-group=${group}`);
  const words = [program, ...(BUNDLES.includes(basename(program)) ? ["kubectl"] : []), ...options, ...groups];
  return sh`export ${`KUBECONFIG=${kubeconfig}`}; set -- ${words} "$@"`;
}
