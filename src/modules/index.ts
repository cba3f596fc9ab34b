import { cephArchive } from "./ceph/archive.ts";
import { cephFlag } from "./ceph/flag.ts";
import { cephRestart } from "./ceph/restart.ts";
import { cephStatus } from "./ceph/status.ts";
import { cephTriage } from "./ceph/triage.ts";
import { cephWatch } from "./ceph/watch.ts";
import { certificates } from "./certificates/certificates.ts";
import { controlPlane } from "./certificates/kubeadm/control-plane.ts";
import { kubeadmRenew } from "./certificates/kubeadm/renew.ts";
import { controlPlaneRestart } from "./certificates/kubeadm/restart.ts";
import { kubeconfigRefresh } from "./certificates/kubeconfig-refresh.ts";
import { asyncStatus } from "./commands/async-status.ts";
import { command } from "./commands/command.ts";
import { probe } from "./commands/probe.ts";
import { raw } from "./commands/raw.ts";
import { script } from "./commands/script.ts";
import { shell } from "./commands/shell.ts";
import { getUrl } from "./downloads/get-url.ts";
import { unarchive } from "./downloads/unarchive.ts";
import { etcdCompact } from "./etcd/compact.ts";
import { etcdDefrag } from "./etcd/defrag.ts";
import { etcdDisarm } from "./etcd/disarm.ts";
import { etcdPods } from "./etcd/pods/glance.ts";
import { etcdReplace } from "./etcd/replace.ts";
import { etcdSnapshot } from "./etcd/snapshot.ts";
import { etcdStatus } from "./etcd/status.ts";
import { blockinfile } from "./files/blockinfile.ts";
import { copy } from "./files/copy.ts";
import { fetch } from "./files/fetch.ts";
import { file } from "./files/file.ts";
import { find } from "./files/find.ts";
import { iniFile } from "./files/ini-file.ts";
import { lineinfile } from "./files/lineinfile.ts";
import { replace } from "./files/replace.ts";
import { slurp } from "./files/slurp.ts";
import { stat } from "./files/stat.ts";
import { tempfile } from "./files/tempfile.ts";
import { template } from "./files/template.ts";
import { assert } from "./flow/assert.ts";
import { debug } from "./flow/debug.ts";
import { fail } from "./flow/fail.ts";
import { finding } from "./flow/finding.ts";
import { includeVars } from "./flow/include-vars.ts";
import { notChecked } from "./flow/not-checked.ts";
import { notInstalled } from "./flow/not-installed.ts";
import { pause } from "./flow/pause.ts";
import { addHost, groupBy } from "./flow/regroup.ts";
import { setFact } from "./flow/set-fact.ts";
import { validateArgumentSpec } from "./flow/validate-argument-spec.ts";
import { haproxyBalancer } from "./haproxy/balancer.ts";
import { haproxyReload } from "./haproxy/reload.ts";
import { haproxyServer } from "./haproxy/server.ts";
import { haproxySetting } from "./haproxy/setting.ts";
import { haproxyStats } from "./haproxy/stats.ts";
import { k8sClient } from "./kubernetes/api/client.ts";
import { apiserverProbe } from "./kubernetes/api/probe.ts";
import { apiRequest } from "./kubernetes/api/request.ts";
import { apiserverStop } from "./kubernetes/api/stop.ts";
import { criPod } from "./kubernetes/cri-pod.ts";
import { kubeconfig } from "./kubernetes/kubeconfig.ts";
import { kubeletStatus } from "./kubernetes/nodes/kubelet.ts";
import { k8sNodes } from "./kubernetes/nodes/nodes.ts";
import { rebootOrder } from "./kubernetes/nodes/reboot-order.ts";
import { k8sNodeWait } from "./kubernetes/nodes/wait.ts";
import { k8sWorkloads } from "./kubernetes/nodes/workloads.ts";
import { k8sDrain } from "./kubernetes/objects/drain.ts";
import { k8sExec } from "./kubernetes/objects/exec.ts";
import { k8sInfo } from "./kubernetes/objects/info.ts";
import { k8sJsonPatch } from "./kubernetes/objects/json-patch.ts";
import { k8s } from "./kubernetes/objects/k8s.ts";
import { k8sLog } from "./kubernetes/objects/log.ts";
import { k8sRestart } from "./kubernetes/objects/restart.ts";
import { k8sScale } from "./kubernetes/objects/scale.ts";
import { gcpRoutes } from "./kubernetes/openshift/gcp-routes.ts";
import { kubeconfigServer } from "./kubernetes/server.ts";
import { webhooks } from "./kubernetes/webhooks.ts";
import type { Module } from "./module.ts";
import { dnsLookup } from "./network/dns-lookup.ts";
import { idleConnection } from "./network/idle-connection.ts";
import { amphoraListener } from "./network/octavia/amphora-listener.ts";
import { octaviaListener } from "./network/octavia/listener.ts";
import { unboundStatus } from "./network/unbound/status.ts";
import { uri } from "./network/uri.ts";
import { vipHolders } from "./network/vip/holders.ts";
import { vipRelease } from "./network/vip/release.ts";
import { keepalivedStatus } from "./network/vip/status.ts";
import { waitFor } from "./network/wait-for.ts";
import { packageModules } from "./packages/index.ts";
import { patroniReinit } from "./patroni/reinit.ts";
import { patroniStatus } from "./patroni/status.ts";
import { kill } from "./processes/kill.ts";
import { processes } from "./processes/processes.ts";
import { service } from "./services/service.ts";
import { serviceFacts } from "./services/service-facts.ts";
import { systemd } from "./services/systemd.ts";
import { getent } from "./system/accounts/getent.ts";
import { group } from "./system/accounts/group.ts";
import { authorizedKey } from "./system/accounts/keys/authorized-key.ts";
import { user } from "./system/accounts/user.ts";
import { bmcPower } from "./system/bmc-power.ts";
import { clockCompare } from "./system/clock/compare.ts";
import { chronyStart } from "./system/clock/start.ts";
import { clockStatus } from "./system/clock/status.ts";
import { timezone } from "./system/clock/timezone.ts";
import { cron } from "./system/cron/cron.ts";
import { csmBoot } from "./system/csm-boot.ts";
import { csmNode } from "./system/csm-node.ts";
import { freeLogs } from "./system/disk/free-logs.ts";
import { diskUse } from "./system/disk/use.ts";
import { hostname } from "./system/hostname.ts";
import { modprobe } from "./system/kernel-modules/modprobe.ts";
import { mount } from "./system/mount/mount.ts";
import { ping } from "./system/ping.ts";
import { reboot } from "./system/reboot.ts";
import { setup } from "./system/setup.ts";
import { sysctl } from "./system/sysctl.ts";
import { waitForConnection } from "./system/wait-for-connection.ts";

/** Every module, by subject, in the order of the reference page. */
export const modules: Module[] = [
  ...[blockinfile, copy, fetch, file, find, lineinfile, replace, slurp, stat, tempfile, template],
  ...[getUrl, unarchive],
  ...[asyncStatus, command, probe, raw, script, shell],
  ...packageModules,
  ...[serviceFacts, service, systemd],
  ...[ping, reboot, setup, sysctl, waitForConnection],
  ...[authorizedKey, getent, group, user],
  ...[cron, hostname, iniFile, modprobe, mount, timezone],
  ...[chronyStart, clockCompare, clockStatus],
  ...[diskUse, freeLogs],
  ...[kill, processes],
  ...[dnsLookup, idleConnection, uri, waitFor],
  ...[assert, debug, fail, finding, includeVars, notChecked, notInstalled, pause, setFact],
  ...[addHost, groupBy, validateArgumentSpec],
  ...[haproxyBalancer, haproxyReload, haproxyServer, haproxySetting, haproxyStats],
  ...[etcdCompact, etcdDefrag, etcdDisarm, etcdPods, etcdReplace, etcdSnapshot, etcdStatus],
  ...[apiserverProbe, apiRequest, apiserverStop, criPod, kubeconfig, kubeconfigServer, webhooks],
  ...[k8s, k8sDrain, k8sExec, k8sInfo, k8sJsonPatch, k8sLog, k8sRestart, k8sScale],
  ...[cephArchive, cephFlag, cephRestart, cephStatus, cephTriage, cephWatch],
  ...[k8sClient],
  ...[patroniReinit, patroniStatus],
  ...[bmcPower, k8sNodes, k8sNodeWait, k8sWorkloads, kubeletStatus],
  ...[csmBoot, csmNode, rebootOrder],
  ...[certificates, controlPlane, controlPlaneRestart, kubeadmRenew, kubeconfigRefresh],
  ...[gcpRoutes],
  ...[keepalivedStatus, vipHolders, vipRelease],
  ...[unboundStatus],
  ...[amphoraListener, octaviaListener],
];

export function findModule(name: string): Module | undefined {
  return modules.find((module) => module.name === name || module.aliases?.includes(name));
}
