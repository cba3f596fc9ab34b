import type { Incident } from "../incident.ts";
import { NodeLab } from "./nodes/cluster.ts";

const incident: Incident = async () => {
  const site = await NodeLab.start();
  const { lab, nodes } = site.cluster;
  return {
    lab,
    programs: "sshd, systemd, Kubernetes, kubelet and containerd are real.",
    async cause() {
      await nodes[1].sh("systemctl stop kubelet containerd");
      await site.awaitReady(nodes[1], false);
      return "kubelet and containerd have stopped on ncn-w002.";
    },
    symptom:
      "kubectl --kubeconfig /etc/kubernetes/admin.conf wait --for condition=Ready --timeout 5s nodes --all",
    fix: ["apply", "node-notready", "-e", "steady=10s"],
  };
};

export default incident;
