import type { Incident } from "../incident.ts";
import { CephCluster } from "./ceph-health/cluster.ts";

const incident: Incident = async () => {
  const cluster = await CephCluster.start();
  return {
    lab: cluster.lab,
    programs:
      "sshd, systemd and Ceph's monitors, managers, OSDs and metadata servers are real.\n" +
      "On two hosts, units with cephadm's names stand in for its containers.",
    async cause() {
      await cluster.kill("osd.1", "ABRT");
      await cluster.awaitStatus("1 osds down", "recently crashed");
      return "osd.1 has crashed, and systemd has given it up.";
    },
    symptom: "ssh ncn-s001 ceph health | awk '{ print } END { exit $1 != \"HEALTH_OK\" }'",
    fix: ["apply", "ceph-health", "-e", "watch=3s"],
  };
};

export default incident;
