import { sh, shellCode } from "../../../base/shell.ts";
import { type HostReader, sharing } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { isUnreachable } from "../../../host/visit.ts";
import { flag } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { plainAddress } from "../../network/address.ts";
import { MAY_EXIST, parseParagraphs } from "../../services/systemctl.ts";
import functions from "./kubelet.sh?raw";
import type { Machine } from "./machine.ts";
import { obstaclesOn } from "./obstacles.ts";

const UNITS = [
  ...["kubelet", "containerd", "crio", "etcd", "haproxy", "keepalived"],
  ...["kube-apiserver", "kube-controller-manager", "kube-scheduler"],
];

const valuesOf = (text: string, key: string) =>
  [...text.matchAll(new RegExp(`^${key}[ =](.*)$`, "gm"))].map(([, value = ""]) => value);

export function parseMachine(text: string): Machine {
  const value = (key: string) => valuesOf(text, key)[0] ?? "";
  const addresses = valuesOf(text, "address").map(plainAddress);
  return {
    hostname: value("hostname"),
    machine_id: value("machine_id"),
    uuid: value("uuid"),
    boot_id: value("boot_id"),
    started: value("process").replace(/.*\) /, "").split(" ")[19] ?? "",
    addresses: [...new Set(addresses)].filter((one) => !/^(127\.|::1$|fe80:)/.test(one)),
  };
}

/** `machine` without the addresses. */
export const machineScript = sh`${shellCode(functions)}machine`;

function parseUnits(text: string) {
  const units = parseParagraphs(text).flatMap((unit) => {
    const { Id: id, LoadState: load, ActiveState: state = "", KillMode: kill_mode = "" } = unit;
    if (!id || load === "not-found") return [];
    return [[id.replace(/\.service$/, ""), { state: load === "masked" ? load : state, kill_mode }] as const];
  });
  return Object.fromEntries(units);
}

async function read(host: HostReader, wantsObstacles: boolean) {
  const script = sh`${MAY_EXIST}${machineScript}; addresses; kubelet_signs; units ${UNITS}`;
  const text = outputOf(await host.run(script), "ask systemd for the node's units");
  const [machine, units] = [parseMachine(text), parseUnits(text)];
  return {
    answered: true,
    present: valuesOf(text, "sign").length > 0 || "kube-controller-manager" in units,
    machine,
    units,
    running: Object.keys(units).filter((name) => units[name]?.state === "active"),
    obstacles: wantsObstacles ? await obstaclesOn(host, machine, units.kubelet?.state) : undefined,
  };
}

export const kubeletStatus = defineModule({
  name: "kubelet_status",
  summary: "Reads what tells which Kubernetes node a host is, and the state of its units.",
  notes: `Returns \`present\` (a kubelet has run on it, or it has the unit \`kube-controller-manager\`), \`machine\` (for \
[\`k8s_nodes\`](#k8s_nodes)), \`units\` and \`running\`. \`units\` has the \`state\` and \`kill_mode\` of those that the host has of \
${UNITS.join(", ")}; \`running\` names the active ones.

\`obstacles\` has a sentence for each fault that a restart of kubelet cannot cure: its unit is masked or missing, a disk \
of its own is full, its client certificate is out of date, or its API server's address takes no connection.`,
  example: "kubelet_status: { obstacles: true }\nregister: kubelet",
  fields: {
    obstacles: flag("Also look for `obstacles`.").default(false),
    optional: flag("If the host cannot be reached, return `answered: false` and `cause`.").default(false),
  },
  effect: "reads",
  inspect: ({ obstacles, optional }, { host }) =>
    read(sharing(host), obstacles).catch((error: unknown) => {
      if (!optional || !isUnreachable(error)) throw error;
      return { answered: false, present: false, machine: null, cause: error.message };
    }),
  plan: (_, result) => ({ result }),
});
