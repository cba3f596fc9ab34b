import { expect, onTestFinished, test } from "vitest";
import { componentConf } from "../../lab/cluster/control-plane.ts";
import { NodeLab } from "../../lab/incidents/nodes/cluster.ts";
import type { Lab } from "../../lab/lab.ts";
import { EtcdSite, etcdctl } from "../../lab/site/etcd.ts";
import { pki } from "../../lab/site/kubernetes.ts";
import { operatorAt } from "../../playbooks/operator.ts";

// One real fault that brings about another. The last command that diagnose prints is the one to run first.

let lab: Lab;
const { runbook } = operatorAt(() => lab);
const lastCommand = (shown: string) => shown.match(/runbook apply [\w-]+/g)?.at(-1);

test("a full disk that stops etcd is named first, and its fix lets the member start", async () => {
  const etcd = await EtcdSite.start({ etcdFlags: [] });
  lab = etcd.site.lab;
  onTestFinished(() => lab.stop());
  const [, full] = etcd.site.masters;
  await full.sh("systemctl stop etcd; mv /var/lib/etcd /root/etcd; mkdir /mnt/disk");
  await full.mountSmallDisk("/mnt/disk", "300m");
  await full.sh(`cd /mnt/disk; cp -a /root/etcd etcd; mkdir log /var/lib/etcd
    mount --bind etcd /var/lib/etcd; mount --bind log /var/log
    systemctl start etcd
    yes 'a line of a log' >/var/log/messages.1 2>/dev/null || :`);
  // It runs on until its database has to grow.
  await etcd.site.masters[0].sh(
    `for n in $(seq 20); do head -c 1M /dev/zero | ${etcdctl} put /registry/$n; done`,
  );
  await etcd.crashed(full);
  // The crash frees the space that etcd had set aside, and the log takes that too.
  await full.sh("yes 'a line' >>/var/log/messages.1 2>/dev/null || :");

  const site = ["-i", etcd.site.inventory];
  const shown = await runbook(["diagnose", ...site], 1);
  expect([/Found: ([\w-]+)/.exec(shown)?.[1], lastCommand(shown)], shown).toEqual([
    "root-disk-full",
    "runbook apply root-disk-full",
  ]);
  expect(shown).toMatch(/etcd-rejoin: could not be checked.*its disk is full/s);
  await runbook(["apply", "root-disk-full", ...site, "--yes", "-e", "watch=0", "-e", "target=80"]);
  await full.sh("systemctl restart etcd");
  await etcd.serving();
});

test("an expired certificate that makes a node NotReady is named first", async () => {
  const nodes = await NodeLab.start({ nodes: 2 });
  lab = nodes.cluster.lab;
  onTestFinished(() => lab.stop());
  const [node] = nodes.cluster.nodes;
  const [certificate, key] = (
    await nodes.cluster.master.sh(`cd /tmp
      openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout key -out request \\
        -subj /O=system:nodes/CN=system:node:${node.name}
      openssl x509 -req -in request -CA ${pki}/ca.crt -CAkey ${pki}/ca.key -days -1 -out old.crt
      base64 -w0 old.crt; echo; base64 -w0 key`)
  ).split("\n");
  await node.sh(`sed -e 's|\\(client-certificate-data:\\).*|\\1 ${certificate}|; s|\\(client-key-data:\\).*|\\1 ${key}|' \\
      ${componentConf} >/etc/kubernetes/kubelet.conf
    sed -i 's|${componentConf}|/etc/kubernetes/kubelet.conf|' /etc/systemd/system/kubelet.service
    systemctl daemon-reload; systemctl restart kubelet`);
  await nodes.awaitReady(node, false);

  const shown = await runbook(["diagnose", "--deadline", "150", "-e", "request_timeout=30"], 1);
  expect([/Found: ([\w-]+)/.exec(shown)?.[1], lastCommand(shown)], shown).toEqual([
    "certs-expired",
    "runbook apply certs-expired",
  ]);
  expect(shown).toMatch(/node-notready: could not be checked.*run certs-expired first/s);
});
