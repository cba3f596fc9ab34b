import type { Incident } from "../incident.ts";
import { makeStale, requestThrough, startMasters } from "./haproxy-pod-dns/cluster.ts";

const incident: Incident = async () => {
  const lab = await startMasters();
  const master = lab.host("master-1");
  return {
    lab,
    programs:
      "sshd, systemd, HAProxy, runc and dnsmasq are real.\ncrictl, kubelet, the monitor and the API servers are stand-ins.",
    async cause() {
      await makeStale(master);
      return `The HAProxy pod on ${master.name} was made before the node's resolv.conf had the cluster's name server.`;
    },
    symptom: requestThrough(master),
    fix: ["apply", "haproxy-pod-dns", "-e", "hold=3s"],
  };
};

export default incident;
