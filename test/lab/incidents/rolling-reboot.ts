import type { Incident } from "../incident.ts";
import { NodeLab } from "./nodes/cluster.ts";
import { bootAgain, dressAsCsm, shutdownFiles } from "./nodes/machines.ts";

const incident: Incident = async () => {
  const site = await NodeLab.start({ files: shutdownFiles });
  const { lab, master, nodes } = site.cluster;
  await dressAsCsm(master, lab.hosts);
  await site.run("Deployment", "web", nodes[1]);
  bootAgain(lab);
  return {
    lab,
    programs:
      "sshd, systemd, Kubernetes, kubelet and containerd are real.\ncray, goss and grub.cfg are stand-ins.",
    async cause() {
      for (const host of lab.hosts) await host.write("/run/reboot-required", "");
      return "An update has left /run/reboot-required on every host.";
    },
    symptom: "runbook exec all 'test ! -e /run/reboot-required'",
    fix: ["apply", "rolling-reboot"],
  };
};

export default incident;
