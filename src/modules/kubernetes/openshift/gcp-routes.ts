import { sh, shellCode } from "../../../base/shell.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { integer, text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { MAY_EXIST } from "../../services/systemctl.ts";
import { clientFields, withClient } from "../api/kubectl.ts";
import { HEALTH_WORDS, healthShape, readyzFunctions } from "../api/readyz.ts";
import script from "./gcp-routes.sh?raw";
import { iptablesRedirects, nftRedirects } from "./gcp-rules.ts";

export const gcpRoutes = defineModule({
  name: "gcp_routes",
  summary: "Reads where an OpenShift master on GCP sends the traffic of the API's virtual IP.",
  notes: `It takes root, \`curl\`, and \`nft\` (OpenShift 4.18 and later) or \`iptables\`. \
Returns \`installed\`, which is false on a host with no routes \
service. Elsewhere it also returns:

| Field | Meaning |
|---|---|
| \`unit\`, \`active\` | The routes service, and whether it runs |
| \`vip\` | The virtual IP |
| \`outside\`, \`local\` | Whether this master takes that traffic from other hosts, and from its own clients |
| \`downfile\`, \`down\` | The file that turns \`local\` off, or none if the service is too old; whether it is there |
| \`ready\`, \`stopping\` | Whether this master's API server passes \`/readyz\`; whether it is shutting down |
| \`health\` | \`ready\`, \`failing\` (it answers that it is not), \`stopping\`, \`hung\` (no answer within \`wait\`) or \`closed\` (not listening) |`,
  example: "- gcp_routes: { kubeconfig: /var/lib/kubelet/kubeconfig }\n  register: routes",
  fields: {
    vip: text("The virtual IP. By default, the address of the kubeconfig's server.").optional(),
    port: integer("The port of this master's API server.").default(6443),
    ...clientFields,
  },
  effect: "reads",
  async inspect(args, { host }) {
    const inspection = sh`vip=${args.vip ?? ""} port=${args.port}\n${MAY_EXIST}${readyzFunctions}${shellCode(script)}`;
    return outputOf(await host.run(withClient(args, inspection)), "read the routes");
  },
  plan(_, output) {
    const field = (name: string) => new RegExp(`^${name}=(.*)`, "m").exec(output)?.[1];
    const [unit, vip] = [field("unit"), field("vip")];
    if (!unit || !vip) return { result: { installed: false } };
    const [table, health] = [field("nft"), healthShape.parse(field("health"))];
    const state = {
      active: field("ActiveState") === "active",
      ...(table === undefined ? iptablesRedirects(output, vip) : nftRedirects(table, vip)),
      down: field("down") !== undefined,
      ready: health === "ready",
    };
    const stopping = health === "stopping";
    const checks = health === "failing" ? output.match(/(?<=^\[-\])\S+|HTTP \d+$/gm) : null;
    const words = [
      state.active ? "service running" : "service stopped",
      state.outside ? "outside rule" : "no outside rule",
      state.local ? "local rule" : "no local rule",
      state.down ? "downfile" : "no downfile",
      `API server ${HEALTH_WORDS[health]}${checks ? ` (${checks.join(", ")})` : ""}`,
    ];
    return {
      result: { installed: true, unit, vip, downfile: field("downfile") ?? null, stopping, health, ...state },
      display: { text: words.join(", ") },
    };
  },
});
