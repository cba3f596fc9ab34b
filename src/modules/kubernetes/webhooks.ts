import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import { Api, ApiError } from "../../changes/object/api.ts";
import { at, countAt, listAt, textAt, writeJson } from "../../changes/object/json.ts";
import {
  type Collection,
  collectionOf,
  collectionPath,
  contentOf,
  core,
  nameOf,
  versionOf,
} from "../../changes/object/metadata.ts";
import type { HostReader } from "../../host/reader.ts";
import { text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { hostAndPort } from "../network/address.ts";
import { type Client, clientFields, withClient } from "./api/kubectl.ts";

const COLLECTIONS = ["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"].map((kind) =>
  collectionOf("admissionregistration.k8s.io/v1", kind),
);
/** OpenSSL's codes for a certificate that none of the given authorities has signed. */
const UNKNOWN_AUTHORITY = ["2", "7", "18", "19", "20", "21"];
const OTHER_NAME = /x509: (certificate is valid for|cannot validate certificate for)/;

type State = "trusted" | "stale" | "unreachable" | "no caBundle" | "bad certificate";
type Asked = Client & { server?: string };

function apiFor(host: HostReader, { kubectl, kubeconfig, server, wait }: Asked, tlsName?: string): Api {
  const words = [kubectl, "--kubeconfig", kubeconfig];
  if (server) words.push("--server", `https://${server}`);
  if (tlsName) words.push("--tls-server-name", tlsName);
  return new Api((command) => host.run(command), sh`set -- ${words} "$@"`, Math.max(1, Math.ceil(wait)));
}

/** With the `Api` that reached the server. */
async function listAll(
  host: HostReader,
  args: Asked,
): Promise<{ api: Api; found: { of: Collection; item: Dict }[] }> {
  const through = async (api: Api) => {
    const lists = COLLECTIONS.map(async (of) => (await api.list(of)).map((item) => ({ of, item })));
    return { api, found: (await Promise.all(lists)).flat() };
  };
  try {
    return await through(apiFor(host, args));
  } catch (error) {
    if (!(args.server && error instanceof ApiError && OTHER_NAME.test(error.message))) throw error;
    // The certificate may be only for the name that clients know the balancer by.
    const { stdout } = await host.run(withClient(args, sh`kubeconfig_host`));
    return through(apiFor(host, args, `${stdout}`.trim()));
  }
}

async function endpointOf(api: Api, config: Value | undefined) {
  const service = at(config, "service");
  if (!service) {
    const { hostname, port } = new URL(textAt(config, "url") ?? "");
    return { name: hostname, address: `${hostname}:${port || 443}` };
  }
  const [name = "", namespace = ""] = [textAt(service, "name"), textAt(service, "namespace")];
  const address = textAt(await api.get({ ...core("Service", namespace), name }), "spec", "clusterIP");
  if (!address || address === "None") return undefined;
  return {
    name: `${name}.${namespace}.svc`,
    address: hostAndPort(address, countAt(service, "port") ?? 443),
  };
}

function handshake(address: string, name: string, authorities: string, seconds: number): Command {
  const trust = sh`-CAfile /dev/stdin -no-CApath -partial_chain`;
  const client = sh`openssl s_client -brief -connect ${address} -servername ${name} ${trust}`;
  return sh`printf %s ${authorities} | base64 -d | timeout ${seconds} ${client} 2>&1`;
}

async function stateOf(
  host: HostReader,
  api: Api,
  config: Value | undefined,
  seconds: number,
): Promise<State> {
  const authorities = textAt(config, "caBundle");
  if (!authorities) return "no caBundle";
  const endpoint = await endpointOf(api, config);
  if (!endpoint) return "unreachable";
  const { code, stdout } = await host.run(handshake(endpoint.address, endpoint.name, authorities, seconds));
  if (code === 127) throw new TaskFailure("cannot try a webhook: the host has no openssl");
  if (code === 126 || /unknown option/i.test(`${stdout}`)) {
    throw new TaskFailure(`cannot try a webhook with the host's openssl: ${`${stdout}`.split("\n")[0]}`);
  }
  const errors = [...`${stdout}`.matchAll(/^verify error:num=(\d+)/gm)].map(([, number = ""]) => number);
  if (errors.some((error) => UNKNOWN_AUTHORITY.includes(error))) return "stale";
  if (errors.length > 0) return "bad certificate";
  return stdout.includes("Verification: OK") ? "trusted" : "unreachable";
}

export const webhooks = defineModule({
  name: "webhooks",
  summary: "Finds the Kubernetes admission webhooks whose `caBundle` does not fit their server.",
  notes: `From the host, it makes a TLS handshake with each webhook, trusting only its \`caBundle\`. A configuration \
is \`stale\` if all of its webhooks answer with a certificate of another authority. One that cannot be reached is \
not stale. It takes \`openssl\`.

Returns \`configurations\` and, of those, the \`stale\` ones. Each has \`name\`, \`kind\`, \`state\`, its API \
\`collection\`, its resource \`version\`, and a \`manifest\` in JSON that creates it again.`,
  example: "- webhooks: { kubeconfig: /etc/kubernetes/admin.conf }\n  register: admission",
  fields: {
    server: text("The API server to ask, as `address:port`, in place of the kubeconfig's.").optional(),
    ...clientFields,
  },
  effect: "reads",
  async inspect(args, { host }) {
    const { api, found } = await listAll(host, args);
    // The hooks of one configuration mostly share a server.
    const tried = new Map<string, Promise<State>>();
    const once = (hook: Value) => {
      const config = at(hook, "clientConfig");
      const service = ["namespace", "name", "port"].map((key) => at(config, "service", key));
      const key = [...service, at(config, "url"), at(config, "caBundle")].join(" ");
      const state = tried.get(key) ?? stateOf(host, api, config, args.wait);
      tried.set(key, state);
      return state;
    };
    return Promise.all(
      found.map(async (one) => ({
        ...one,
        states: await Promise.all(listAt(one.item, "webhooks").map(once)),
      })),
    );
  },
  plan(_, found) {
    const all = found.map(({ of, item, states }) => ({
      name: nameOf(item),
      kind: of.kind,
      state: [...new Set(states)].join(", ") || "empty",
      collection: collectionPath(of),
      version: versionOf(item),
      manifest: `${JSON.stringify(JSON.parse(writeJson(contentOf(item))), undefined, 2)}\n`,
    }));
    const rows = all.map(({ name, kind, state }) => [
      name,
      kind.replace(/Webhook.*/, "").toLowerCase(),
      state,
    ]);
    return {
      result: { configurations: all, stale: all.filter(({ state }) => state === "stale") },
      display: { table: { columns: ["configuration", "kind", "state"], rows } },
    };
  },
});
