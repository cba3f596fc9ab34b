import type { Incident } from "../incident.ts";
import { addWebhooks, SIX_READS, silence, startPlainCheckSite } from "./apiserver/silent-server.ts";

const incident: Incident = async () => {
  const site = await startPlainCheckSite(3);
  return {
    lab: site.lab,
    programs: [
      "sshd, systemd, HAProxy, etcd, kube-apiserver, kubectl and iptables are real.",
      "Dropped packets stand in for the unknown fault, kubectl for Multus, and a TLS listener for a webhook.",
    ].join("\n"),
    async cause() {
      await addWebhooks(site);
      await silence(site, "ncn-m002");
      return "The API server on ncn-m002 has lost etcd, and HAProxy has not noticed. One webhook is stale.";
    },
    symptom: SIX_READS,
    fix: [
      "apply",
      "apiserver-timeouts",
      "-e",
      "remove_webhooks=multus.openshift.io",
      "-e",
      "ignore_webhooks=asleep.example.com",
    ],
  };
};

export default incident;
