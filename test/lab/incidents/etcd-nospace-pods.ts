import type { Incident } from "../incident.ts";
import { BSS, EtcdPodsSite } from "./etcd-nospace-pods/site.ts";

const incident: Incident = async () => {
  const site = await EtcdPodsSite.start();
  return {
    lab: site.cluster.lab,
    programs:
      "Kubernetes and the service's etcd are real.\nA loop of `etcdctl put` stands in for the service, and a hosts file for cluster DNS.",
    async cause() {
      await site.fill(`${BSS}-0`);
      return `One key was overwritten until its history filled the 4 MiB quota of ${BSS}.`;
    },
    symptom: `kubectl --kubeconfig /etc/kubernetes/admin.conf -n services exec ${BSS}-0 -- etcdctl put /greeting hello`,
    fix: ["apply", "etcd-nospace"],
  };
};

export default incident;
