import type { Incident } from "../incident.ts";
import { KubeadmSite } from "./certs-expired/site.ts";

const incident: Incident = async () => {
  const kubeadm = await KubeadmSite.start();
  return {
    lab: kubeadm.site.lab,
    programs:
      "kubeadm, etcd, the control plane and HAProxy are real: units on two masters, and static pods of a real kubelet on the third.\nA sleeping busybox stands in for vmagent.",
    async cause() {
      await kubeadm.expire();
      return "kubeadm signed every certificate for one second. Then etcd and the kubelet were restarted, so there is no quorum.";
    },
    symptom: "ssh ncn-w001 timeout 10 kubectl --kubeconfig /etc/kubernetes/admin.conf get nodes",
    fix: ["apply", "certs-expired"],
  };
};

export default incident;
