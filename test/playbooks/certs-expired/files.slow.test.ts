import { afterAll, beforeAll, expect, test } from "vitest";
import { type Lab, type LabHost, startLab } from "../../lab/lab.ts";
import { identify } from "../../lab/network.ts";
import { adminConf, Cluster, kubernetesWithoutEtcd, pki } from "../../lab/site/kubernetes.ts";
import { program } from "../../lab/site/units.ts";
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

beforeAll(async () => {
  const masters = [identify("ncn-m001", 1), identify("ncn-m002", 2)];
  const cluster = await Cluster.of(masters);
  const tools = {
    [adminConf]: cluster.kubeconfig("127.0.0.1:6443"),
    "/usr/local/bin/sign": program("../incidents/certs-expired/sign.sh"),
  };
  lab = await startLab({
    files: { "/root/site.ini": "[masters]\nncn-m000\nncn-m001\nncn-m002\n[workers]\nncn-w001\n" },
    hosts: [
      ...masters.map((master) => ({
        name: master.name,
        packages: kubernetesWithoutEtcd,
        files: { ...cluster.keys(master), ...tools },
      })),
      "ncn-w001",
      "ncn-m000",
    ],
  });
  [first, second, worker] = lab.hosts;
  // A user who was given the administrator's name for a while has another certificate than admin.conf.
  await first.sh("sign all 48h");
  await worker.sh("mkdir -p /etc/kubernetes /home/ann/.kube /home/guest/.kube");
  await worker.write("/home/guest/.kube/config", await first.read(adminConf), 0o600);
  await Promise.all([first.sh("sign all 240h"), second.sh("sign all 240h")]);
  const admin = await first.read(adminConf);
  await worker.write(adminConf, admin, 0o600);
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
])("every host refuses, also under --force: $words", async ({ words, spoil, mend }) => {
  await second.sh(spoil);
  try {
    const before = await filesOf(lab.hosts);
    expect(await apply(1, "--force")).toMatch(words);
    expect(await filesOf(lab.hosts)).toEqual(before);
  } finally {
    await second.sh(mend);
  }
});

test("a copy is not renewed without a master", async () => {
  expect(await apply(1, "--limit", "ncn-w001")).toContain("no master is in the run");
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
