import type { Incident } from "../incident.ts";
import { startVipSite } from "./vip-lost/site.ts";

const incident: Incident = async ({ standIn }) => {
  const site = await startVipSite({ apiservers: standIn ? 0 : 1 });
  const kubernetes = standIn
    ? "Stand-ins: kube-apiserver, kubectl, and"
    : "So are etcd, kube-apiserver and kubectl.\nStand-in:";
  return {
    lab: site.lab,
    programs: `sshd, systemd, keepalived and HAProxy are real.\n${kubernetes} a web server for Ceph's gateways.`,
    async cause() {
      await site.dropVip();
      await Promise.all(site.storage.map((host) => host.sh("systemctl stop haproxy")));
      return "keepalived has stopped on the masters, so the API's address has no holder. HAProxy has stopped behind rgw-vip.";
    },
    symptom:
      "curl -sS -m 5 http://rgw-vip; timeout 10 kubectl get nodes && curl -sf -m 5 -o /dev/null http://rgw-vip",
    fix: ["apply", "vip-lost"],
  };
};

export default incident;
