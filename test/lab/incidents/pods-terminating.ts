import type { Incident } from "../incident.ts";
import { attachBmc, BMC_PASSWORD, bmcHost, setPower } from "./nodes/bmc.ts";
import { NodeLab } from "./nodes/cluster.ts";

const incident: Incident = async () => {
  const site = await NodeLab.start({ hosts: [bmcHost("bmc")], packages: { debian: ["ipmitool"] } });
  const { lab, nodes } = site.cluster;
  await attachBmc(lab, lab.host("bmc"), nodes[1]);
  await lab.operator.write("/root/bmc.yaml", `bmc_password: ${BMC_PASSWORD}\n`, 0o600);
  await site.run("StatefulSet", "db", nodes[1]);
  return {
    lab,
    programs:
      "sshd, systemd, Kubernetes, kubelet, containerd and ipmitool are real.\nThe BMC is OpenIPMI's simulator.",
    async cause() {
      await nodes[1].stop();
      await setPower(lab.host("bmc"), false);
      await site.awaitTerminating("db-0");
      return "ncn-w002 has lost its power, with the only pod of the StatefulSet db on it.";
    },
    symptom:
      "kubectl --kubeconfig /etc/kubernetes/admin.conf get pod db-0 -o wide | tee /dev/stderr | grep -q Running",
    fix: ["apply", "pods-terminating", "-e", "@/root/bmc.yaml"],
  };
};

export default incident;
