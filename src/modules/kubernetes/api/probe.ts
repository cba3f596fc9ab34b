import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { startOf } from "../../../base/text/cut.ts";
import { CURL_FUNCTIONS } from "../../../changes/object/api.ts";
import type { HostReader } from "../../../host/reader.ts";
import { integer, textList } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { findClient } from "./find-client.ts";
import { type Client, clientFields, withClient } from "./kubectl.ts";

/** Less than the host keeps, so that a cut is marked. */
const SAID_CHARACTERS = 480;

/** Any other error, such as a refused certificate, says nothing about the server's health. */
const SERVER_FAULTS: [RegExp, string][] = [
  [/\[-\]([\w/-]+) failed/, "not ready: $1"],
  [/\((InternalError|ServiceUnavailable|TooManyRequests)\)/, "$1"],
  [/timeout|timed out|deadline exceeded/i, "timed out"],
  [/refused/, "connection refused"],
  // A server that runs out of time may reset the stream before the client gives up.
  [/stream error: .*INTERNAL_ERROR/, "stream reset"],
  [/no route to host|EOF|connection reset|broken pipe|etcdserver: [\w ]+/i, "$&"],
];

function faultOf(said: string, server: string): string {
  // A request's own URL holds the word "timeout".
  const error = said.replace(/[?&]timeout=\w+/g, "");
  for (const [pattern, words] of /x509:|unknown flag/.test(error) ? [] : SERVER_FAULTS) {
    const found = pattern.exec(error)?.[0];
    if (found) return found.replace(pattern, words);
  }
  throw new TaskFailure(`cannot ask ${server}: ${startOf(said, SAID_CHARACTERS)}`);
}

async function clientOn(host: HostReader, given: Client) {
  if (given.kubeconfig && given.kubectl) return given;
  const found = await findClient(host, given);
  if (!found) throw new TaskFailure("this host has no kubeconfig to ask an API server with");
  const [kubectl = "", subcommand] = found.command;
  return { ...given, kubeconfig: found.kubeconfig, kubectl, subcommand };
}

export const apiserverProbe = defineModule({
  name: "apiserver_probe",
  summary: "Makes real reads from Kubernetes API servers, each on a new connection.",
  notes: `The servers are asked side by side, and one is given up at its second failure. If a certificate is not \
for a server's address, it is checked against the name in the kubeconfig. An empty \`kubeconfig\` or \`kubectl\` is \
looked for, as \`api_request\` does. The reads are made with \`curl\` [where it can stand in](kubernetes.md#reads-with-curl).

A timeout, a lost connection or a server's error is a failed read. Any other error, such as a missing kubeconfig \
or a refused login, fails the task. Without \`servers\`, so does a failed read.

Returns \`good\` (the servers with no failed read), \`bad\` (those with two), and \`faults\`, which says by server \
what went wrong.`,
  example: `- apiserver_probe: { servers: ["10.252.1.21:6443", "10.252.1.22:6443"] }
  register: probed`,
  fields: {
    servers: textList("Each as `address:port`. By default, the kubeconfig's own server.").optional(),
    paths: textList("What to read in each round.").default(["/api/v1/nodes?limit=1"]),
    optional_paths: textList("More to read, if the server has it.").default([]),
    rounds: integer("How many times to read each path.").default(3),
    ...clientFields,
  },
  effect: "reads",
  async inspect(args, { host }) {
    if (args.rounds < 1 || args.paths.length === 0)
      throw new TaskFailure("it takes a path and a round, at least");
    const paths = [...args.paths, ...args.optional_paths.map((path) => `?${path}`)];
    const probes = (args.servers ?? [""]).map(
      (server, index) => sh`{ server=${server}; probe ${index} ${args.rounds} ${paths}; } &`,
    );
    return `${(await host.run(withClient(await clientOn(host, args), sh`${CURL_FUNCTIONS}${probes} wait`))).stdout}`;
  },
  plan(args, output) {
    const reads = [...output.matchAll(/^(\d+) (?:ok|failed (.*))$/gm)];
    const servers = (args.servers ?? [`the server of ${args.kubeconfig || "the kubeconfig"}`]).map(
      (server, index) => {
        const own = reads.filter(([, number]) => Number(number) === index);
        if (own.length === 0) throw new TaskFailure(`no read of ${server} was made`);
        const faults = own.flatMap(([, , said]) => (said === undefined ? [] : faultOf(said, server)));
        return { server, reads: own.length, failed: faults.length, fault: [...new Set(faults)].join(", ") };
      },
    );
    const [first] = servers;
    if (!args.servers && first?.failed) {
      throw new TaskFailure(
        `${first.failed} of ${first.reads} reads from ${first.server} failed: ${first.fault}`,
      );
    }
    const rows = servers.map(({ server, reads, failed, fault }) => [server, reads, failed, fault || "-"]);
    return {
      result: {
        good: servers.filter(({ failed }) => failed === 0).map(({ server }) => server),
        bad: servers.filter(({ failed }) => failed > 1).map(({ server }) => server),
        faults: Object.fromEntries(servers.map(({ server, fault }) => [server, fault])),
      },
      display: args.servers
        ? { table: { columns: ["server", "reads", "failed", "fault"], rows } }
        : { text: `${first?.reads} reads, and none failed` },
    };
  },
});
