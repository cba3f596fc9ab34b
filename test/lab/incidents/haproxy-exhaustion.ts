import { hasSuite } from "../cache/layers.ts";
import type { Incident } from "../incident.ts";
import { alertmanagerPackages, startAlertmanager } from "../site/alertmanager.ts";
import { gossPackages } from "../site/goss.ts";
import { startSite } from "../site/start.ts";

const incident: Incident = async ({ full, standIn, shell }) => {
  const maxconn = full ? 250 : 10;
  const site = await startSite({
    maxconn,
    workers: full ? 4 : 2,
    apiservers: standIn ? 0 : 3,
    operator: { systemd: true, packages: shell ? alertmanagerPackages : [] },
    // Every master has runbook, so that a run can be handed to any of them.
    customise: (host) => ({ ...host, node: host.name.startsWith("ncn-m") }),
  });
  const real = ["sshd", "systemd", "HAProxy", "keepalived"];
  if (shell) {
    await startAlertmanager(site.lab.operator);
    real.push("Alertmanager");
  }
  const standIns = ["log_run.sh"];
  ((await hasSuite(gossPackages)) ? real : standIns).push("goss");
  (standIn ? standIns : real).push("kube-apiserver", "kubectl");
  if (!standIn) real.push("etcd");
  return {
    lab: site.lab,
    programs: `Real: ${real.join(", ")}.\nStand-ins: ${standIns.join(", ")}.`,
    async cause() {
      await site.exhaust();
      const held = await site.connections();
      return `Hung \`kubectl rollout status\` processes hold ${held} connections. HAProxy allows 3 x ${maxconn}.`;
    },
    symptom: "kubectl get nodes",
    fix: ["apply", "haproxy-exhaustion"],
  };
};

export default incident;
