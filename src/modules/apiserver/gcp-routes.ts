import { sh, shellCode } from "../../base/shell.ts";
import { TaskFailure } from "../../base/task-failure.ts";
import { integer, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import script from "./gcp-routes.sh?raw";
import { clientFields, withClient } from "./kubectl.ts";

/** A rule counts only if traffic is led to its chain. */
function redirects(output: string, entry: string, chain: string, vip: string): boolean {
  const rules = output.split("\n");
  return (
    rules.some((rule) => rule.startsWith(`-A ${entry} `) && rule.endsWith(` -j ${chain}`)) &&
    rules.some((rule) => rule.startsWith(`-A ${chain} -d ${vip}/32 `) && rule.includes(" -j REDIRECT"))
  );
}

export const gcpRoutes = defineModule({
  name: "gcp_routes",
  summary: "Reads where an OpenShift master on GCP sends the traffic of the API's virtual IP.",
  notes: `It takes root, \`iptables\` and \`curl\`. Returns \`installed\`, which is false on a host with no routes \
service. Elsewhere it also returns:

| Field | Meaning |
|---|---|
| \`unit\`, \`active\` | The routes service, and whether it runs |
| \`vip\` | The virtual IP |
| \`outside\`, \`local\` | Whether this master takes that traffic from other hosts, and from its own clients |
| \`downfile\`, \`down\` | The file that turns \`local\` off, or none if the service is too old; whether it is there |
| \`ready\`, \`stopping\` | Whether this master's API server passes \`/readyz\`; whether it is shutting down |`,
  example: "- gcp_routes: { kubeconfig: /var/lib/kubelet/kubeconfig }\n  register: routes",
  fields: {
    vip: text("The virtual IP. By default, the address of the kubeconfig's server.").optional(),
    port: integer("The port of this master's API server.").default(6443),
    ...clientFields,
  },
  effect: "reads",
  async inspect(args, { host }) {
    const look = sh`vip=${args.vip ?? ""} port=${args.port}\n${shellCode(script)}`;
    const { code, stdout, stderr } = await host.run(withClient(args, look));
    if (code !== 0) throw new TaskFailure(`cannot read the routes: ${`${stderr}`.trim()}`);
    return `${stdout}`;
  },
  plan(_, output) {
    const said = (name: string) => new RegExp(`^${name}=(.*)`, "m").exec(output)?.[1];
    const [unit, vip] = [said("unit"), said("vip")];
    if (!unit || !vip) return { result: { installed: false } };
    const state = {
      active: said("ActiveState") === "active",
      outside: redirects(output, "PREROUTING", "gcp-vips", vip),
      local: redirects(output, "OUTPUT", "gcp-vips-local", vip),
      down: said("down") !== undefined,
      ready: said("readyz") === "200",
    };
    const stopping = output.includes("[-]shutdown failed");
    const words = [
      state.active ? "service running" : "service stopped",
      state.outside ? "outside rule" : "no outside rule",
      state.local ? "local rule" : "no local rule",
      state.down ? "downfile" : "no downfile",
      `API server ${state.ready ? "ready" : stopping ? "shutting down" : "not ready"}`,
    ];
    return {
      result: { installed: true, unit, vip, downfile: said("downfile") ?? null, stopping, ...state },
      display: { text: words.join(", ") },
    };
  },
});
