import { sh } from "../../../base/shell.ts";
import type { HostReader } from "../../../host/reader.ts";
import { duration, flag } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { unitSubject } from "../../services/systemctl.ts";
import { configField, readSurvey, type Share, type Survey } from "./survey.ts";

/** For an address with no HAProxy. A refusal shows a holder as well as a connection does. */
const ANY_PORT = 22;

async function tryAddress(host: HostReader, { address, port }: Share): Promise<Share["answer"]> {
  const { code, stderr } = await host.run(
    sh`LC_ALL=C timeout 4 bash -c 'exec <"/dev/tcp/$1/$2"' connect ${address} ${port ?? ANY_PORT}`,
  );
  if (code === 127) return null;
  return code === 0 ? "open" : `${stderr}`.includes("Connection refused") ? "refused" : "none";
}

/** In a dry run, HAProxy is as the earlier tasks would leave it. */
async function read(host: HostReader, config: string): Promise<Survey> {
  const { survey } = await readSurvey(host, config);
  if (host.planned(unitSubject("haproxy")) !== "started") return survey;
  const started = (share: Share): Share =>
    share.haproxy === "stopped" ? { ...share, haproxy: "live" } : share;
  return { ...survey, addresses: survey.addresses.map(started) };
}

export const keepalivedStatus = defineModule({
  name: "keepalived_status",
  summary: "Reads a host's virtual IPs from keepalived's configuration, and its part in each.",
  notes: `It takes \`ip\` and \`ss\`. [\`vip_holders\`](#vip_holders) puts the hosts' results together. Returns \
\`keepalived\` (\`running\`, \`frozen\` by a signal, \`stopped\`, \`disabled\`, \`masked\` or \`missing\`) and \`addresses\`, which is \
empty on a host that has none. Each has:

| Field | Meaning |
|---|---|
| \`address\`, \`device\`, \`router_id\`, \`priority\` | As configured |
| \`takeover\` | The seconds in which a backup takes it from a silent holder |
| \`held\` | Whether this host has it now |
| \`haproxy\` | \`live\`, \`stopped\`, \`masked\`, \`frozen\`, \`deaf\` (it runs, and does not listen there), \`missing\` (nothing listens there, and it has no unit), or \`none\` if /etc/haproxy/haproxy.cfg has nothing for the address |
| \`port\`, \`url\` | Where HAProxy takes its traffic. There is a URL for HTTP and for Kubernetes' API |
| \`answer\` | With \`connect\`: \`open\`, \`refused\` or \`none\` |`,
  example: "keepalived_status:\nregister: vrrp",
  fields: {
    config: configField,
    connect: flag("Try each address that this host does not hold, with `bash`.").default(false),
    delay: duration("How long to wait first, in a dry run too.").default(0),
  },
  effect: "reads",
  async inspect({ config, connect, delay }, { host, wait }) {
    if (delay > 0) await wait(delay, "waiting for keepalived to settle");
    const first = await read(host, config);
    const others = first.addresses.filter(({ held }) => connect && !held);
    if (others.length === 0) return first;
    const answers = await Promise.all(others.map((share) => tryAddress(host, share)));
    // The tries took time, and have brought the neighbour table up to date.
    const survey = await read(host, config);
    const addresses = survey.addresses.map((share) => ({
      ...share,
      answer: answers[others.findIndex(({ address }) => address === share.address)] ?? null,
    }));
    return { ...survey, addresses };
  },
  plan: (_, survey) => ({ result: survey }),
});
