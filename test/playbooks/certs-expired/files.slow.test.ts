import { afterAll, beforeAll, expect, test } from "vitest";
import { type Lab, type LabHost, startLab } from "../../lab/lab.ts";
import { identify } from "../../lab/network.ts";
import { adminConf, KubeadmFiles, kubernetesWithoutEtcd, pki } from "../../lab/site/kubernetes.ts";
import { program } from "../../lab/site/units.ts";
import { kubernetesVersions } from "../../lab/site/versions.ts";
import { runTask } from "../../modules/one-task.ts";
import { operatorAt } from "../operator.ts";
import { filesOf, KEY } from "./fixture.ts";

// kubeadm and its files, with no control plane running. incident.slow.test.ts has that.

let lab: Lab;
let first: LabHost;
let second: LabHost;
let worker: LabHost;
const { runbook } = operatorAt(() => lab);
const apply = (exitCode: number, ...flags: string[]) =>
  runbook(["apply", "certs-expired", "-i", "/root/site.ini", "--yes", ...flags], exitCode);

const useKubeadm = (host: LabHost, version: string) =>
  host.sh(`found=$(ls /opt/conda/*/conda-meta/kubernetes-server-${version}.*)
ln -sf "\${found%/conda-meta/*}/bin/kubeadm" /usr/local/bin/kubeadm`);

beforeAll(async () => {
  const masters = [identify("ncn-m001", 1), identify("ncn-m002", 2)];
  const cluster = await KubeadmFiles.of(masters);
  const tools = {
    [adminConf]: cluster.kubeconfig("127.0.0.1:6443"),
    "/usr/local/bin/sign": program("../incidents/certs-expired/sign.sh"),
  };
  lab = await startLab({
    files: { "/root/site.ini": "[masters]\nncn-m000\nncn-m001\nncn-m002\n[workers]\nncn-w001\n" },
    hosts: [
      ...masters.map((master) => ({
        name: master.name,
        systemd: master.name === "ncn-m001",
        packages: [kubernetesVersions["1.24"], kubernetesWithoutEtcd],
        files: { ...cluster.keys(master), ...tools },
      })),
      "ncn-w001",
      "ncn-m000",
    ],
  });
  [first, second, worker] = lab.hosts;
  await Promise.all([useKubeadm(first, "1.34"), useKubeadm(second, "1.34")]);
  // A user who was given the administrator's name for a while has another certificate than admin.conf.
  await first.sh("sign all 48h");
  await worker.sh("mkdir -p /etc/kubernetes /home/ann/.kube /home/guest/.kube");
  await worker.write("/home/guest/.kube/config", await first.read(adminConf), 0o600);
  await Promise.all([first.sh("sign all 240h"), second.sh("sign all 240h")]);
  // The version of CSM 1.6.
  await useKubeadm(second, "1.24");
  const admin = await first.read(adminConf);
  await worker.write(adminConf, admin, 0o600);
  await worker.sh(`mkdir -p /root/.kube; ln -s ${adminConf} /root/.kube/config`);
  await worker.write("/home/ann/.kube/config", admin.replace("127.0.0.1", "ncn-m002"), 0o640);
});
afterAll(() => lab?.stop());

const aheadByAnHour = `printf '#!/bin/sh\\nexec /usr/bin/date -d "1 hour" "$@"\\n' >/usr/local/bin/date; chmod +x /usr/local/bin/date`;

test.each([
  {
    words: /ncn-m002: the authority \S+etcd\/ca.crt expired on/,
    spoil: `cd ${pki}/etcd; mv ca.crt /root; openssl x509 -in /root/ca.crt -key ca.key -days 0 -out ca.crt; sleep 2`,
    mend: `mv /root/ca.crt ${pki}/etcd`,
  },
  {
    words: /ncn-m002: \S+pki\/ca.key is missing/,
    spoil: `mv ${pki}/ca.key /root`,
    mend: `mv /root/ca.key ${pki}`,
  },
  {
    words: /ncn-m002: the clock is (1h|59m \d+s) ahead/,
    spoil: aheadByAnHour,
    mend: "rm /usr/local/bin/date",
  },
  {
    on: "ncn-w001",
    words: /ncn-w001: the clock is \d+s from/,
    spoil: aheadByAnHour,
    mend: "rm /usr/local/bin/date",
  },
])("every host refuses, also under --force: $words", async ({ on = "ncn-m002", words, spoil, mend }) => {
  await lab.host(on).sh(spoil);
  try {
    const before = await filesOf(lab.hosts);
    expect(await apply(1, "--force")).toMatch(words);
    expect(await filesOf(lab.hosts)).toEqual(before);
  } finally {
    await lab.host(on).sh(mend);
  }
});

test("a copy is not renewed without a master", async () => {
  expect(await apply(1, "--limit", "ncn-w001")).toContain("no master is in the run");
});

/** Runs with a kubeconfig on a host that has no other, and a `warn` within which no master's certificate ends. */
async function withCopy(kubeconfig: string, exitCode: number, ...flags: string[]) {
  const host = lab.host("ncn-m000");
  await host.sh("mkdir -p /root/.kube");
  await host.write("/root/.kube/config", kubeconfig, 0o600);
  return apply(exitCode, "-e", "warn=5d", ...flags).finally(() => host.sh("rm -r /root/.kube"));
}

const AUTHORITY = /certificate-authority-data: \S+/;

test("a copy that names no authority is known by its signature", async () => {
  const short = await worker.read("/home/guest/.kube/config");
  const shown = await withCopy(short.replace(AUTHORITY, "insecure-skip-tls-verify: true"), 0, "--dry-run");
  expect(shown).toContain("/root/.kube/config expires on");
  expect(shown).toContain("Put its certificate in the administrator's copies");
});

test("an old issue of the authority in a copy is named, unless the new one is beside it", async () => {
  const admin = await first.read(adminConf);
  const old = await first.sh(`openssl x509 -in ${pki}/ca.crt -key ${pki}/ca.key -days 2`);
  const trusting = (pem: string) => admin.replace(AUTHORITY, `certificate-authority-data: ${btoa(pem)}`);
  expect(await withCopy(trusting(old), 1)).toContain("the authority in /root/.kube/config expires on");
  expect(await withCopy(trusting(old + (await first.read(`${pki}/ca.crt`))), 0)).toContain("Nothing to fix");
});

test("it renews with the first master down, sends the key only where the old one was, and needs the API to be done", async () => {
  const hosts = [first, second, worker];
  const before = await filesOf(hosts);
  await lab.host("ncn-m000").stop();
  const { code, stdout } = await lab.runbook(
    "apply certs-expired -i /root/site.ini --yes -T 3 -e start_timeout=10".split(" "),
  );
  expect(code, stdout).not.toBe(0);
  expect(stdout).toMatch(/✖ Read from the API/);
  expect(stdout).toMatch(/left alone: \/home\/guest/);

  const after = await filesOf(hosts);
  expect(Object.keys(after)).toEqual(Object.keys(before));
  const changed = Object.keys(after).filter((place) => after[place] !== before[place]);
  expect(changed.filter((place) => place.startsWith("ncn-w001")).sort()).toEqual([
    `ncn-w001:${adminConf}`,
    "ncn-w001:/home/ann/.kube/config",
  ]);
  // Seven pairs and admin.conf on each master.
  expect(changed).toHaveLength(2 * 15 + 2);
  const key = /client-key-data: \S+/.exec(await first.read(adminConf))[0];
  expect(await worker.read("/home/ann/.kube/config")).toMatch(/ncn-m002:6443/);
  expect(await worker.read("/home/ann/.kube/config")).toContain(key);
  expect(stdout + (await lab.operator.sh("find /root/.local/state -type f -exec cat {} +"))).not.toMatch(KEY);

  await runbook(["rollback", "--yes"]);
  expect(await filesOf(hosts)).toEqual(before);
});

test("a rollback too leaves the last server that works alone, and ends once another is back", async () => {
  // openssl stands in for both API servers.
  const listening = (port: number) => `until ss -Htln sport = :${port} | grep -q .; do sleep 0.1; done`;
  const serve = (unit: string, port: number) =>
    first.sh(`systemd-run -q --unit ${unit} -p StandardOutput=null -p StandardError=null \\
  openssl s_server -www -accept 127.0.0.1:${port} -cert ${pki}/apiserver.crt -key ${pki}/apiserver.key
${listening(port)}`);
  const pid = () => first.sh(`${listening(6443)}; systemctl show -p MainPID kube-apiserver`);
  await Promise.all([serve("kube-apiserver", 6443), serve("other", 7443)]);
  await runTask(lab, first, {
    control_plane_restart: { name: "kube-apiserver", others: ["127.0.0.1:7443"] },
  });

  await first.sh("systemctl stop other");
  const before = await pid();
  const { code, stdout } = await lab.runbook(["rollback", "--yes"]);
  expect(code, stdout).not.toBe(0);
  expect(stdout).toContain("none serves at 127.0.0.1:7443");
  expect(await pid()).toBe(before);

  await serve("another", 7443);
  await runbook(["rollback", "--yes"]);
  expect(await pid()).not.toBe(before);
});
