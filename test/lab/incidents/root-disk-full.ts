import type { Incident } from "../incident.ts";
import { startLab } from "../lab.ts";
import { flood, freshVar, withSyslog } from "./root-disk-full/logs.ts";

const incident: Incident = async () => {
  const lab = await startLab({
    hosts: ["ncn-m001", withSyslog({ name: "ncn-w001", systemd: true })],
  });
  const worker = lab.host("ncn-w001");
  await freshVar(worker);
  return {
    lab,
    programs:
      "sshd, systemd, rsyslog and logrotate are real.\nA tmpfs of 32 MiB stands in for the disk, and `logger` for kubelet.",
    async cause() {
      await flood(worker);
      return "A flood of lines has filled /var on ncn-w001, through a rotated log that rsyslog still has open.";
    },
    symptom: "ssh ncn-w001 'cp /usr/bin/bash /var/tmp/ && rm /var/tmp/bash'",
    fix: ["apply", "root-disk-full", "-e", "watch=5s"],
  };
};

export default incident;
