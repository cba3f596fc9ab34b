import { afterAll, beforeAll, expect, test } from "vitest";
import type { Lab, LabHost } from "../lab/lab.ts";
import { EtcdSite, etcdUnit } from "../lab/site/etcd.ts";

const UNIT = "/etc/systemd/system/store.service";
const PKI = "/etc/kubernetes/pki";
const API_MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml";
const K3S = "/var/lib/rancher/k3s/server";

let etcd: EtcdSite;
let lab: Lab;
/** The site's master, which has no etcd. The lab's own masters are its `etcd` group. */
let control: LabHost;
let first: LabHost;
let third: LabHost;

/** As kubespray does it: the settings are variables in a file. The unit has another name besides. */
function asKubespray(unit: string) {
  const flags = [...unit.matchAll(/--([a-z-]+)(?:=(\S+))?/g)];
  const variables = flags.map(
    ([, flag = "", value = "true"]) => `ETCD_${flag.toUpperCase().replaceAll("-", "_")}=${value}\n`,
  );
  return {
    "/etc/etcd.env": variables.join(""),
    [UNIT]: `[Unit]
StartLimitIntervalSec=0
[Service]
EnvironmentFile=/etc/etcd.env
ExecStart=/opt/etcd/etcd
Restart=always
RestartSec=0.5
`,
  };
}

beforeAll(async () => {
  etcd = await EtcdSite.start({ etcdVersion: "3.4", hosts: ["control"] });
  ({ lab } = etcd.site);
  [first, , third] = etcd.site.masters as [LabHost, LabHost, LabHost];
  control = lab.host("control");
  await etcd.ctl("put /precious kept");
  for (const host of etcd.site.masters) {
    for (const [path, text] of Object.entries(asKubespray(await host.read(etcdUnit))))
      await host.write(path, text);
    await host.sh(`systemctl stop etcd; rm ${etcdUnit} /lib/systemd/system/etcd.service
      mkdir /opt/etcd; mv /usr/bin/etcd /usr/bin/etcdctl /opt/etcd
      systemctl daemon-reload; systemctl start store`);
  }
  etcd.folder = "/opt/etcd";
  await etcd.serving();

  await control.sh(`mkdir -p ${PKI}/etcd /etc/kubernetes/manifests`);
  for (const file of ["etcd/ca.crt", "apiserver-etcd-client.crt", "apiserver-etcd-client.key"])
    await control.write(`${PKI}/${file}`, await first.read(`${PKI}/${file}`), 0o600);
  await control.write(
    API_MANIFEST,
    `command:
- kube-apiserver
- --etcd-servers=${etcd.site.masters.map(({ address }) => `https://${address}:2379`)}
- --etcd-cafile=${PKI}/etcd/ca.crt
- --etcd-certfile=${PKI}/apiserver-etcd-client.crt
- --etcd-keyfile=${PKI}/apiserver-etcd-client.key
`,
  );
});
afterAll(() => lab?.stop());

const SITE = "[masters]\ncontrol\n[etcd]\nncn-m00[1:3]\n";

async function apply(playbook: string, inventory: string, exitCode: number, ...flags: string[]) {
  await lab.operator.write("/root/site.ini", inventory);
  const { code, stdout, stderr } = await lab.runbook([
    "apply",
    playbook,
    "-i",
    "/root/site.ini",
    "--yes",
    ...flags,
  ]);
  const shown = (stdout + stderr).replace(/\s+/g, " ");
  expect(code, stdout + stderr).toBe(exitCode);
  if (exitCode !== 0) expect(shown).not.toMatch(/nothing to fix/i);
  return shown;
}

test("an etcd that the API server uses and the run lacks is not ruled out", async () => {
  expect(await apply("etcd-rejoin", "[masters]\ncontrol\n", 1)).toMatch(
    /API server uses the etcd at https:.* Put its hosts in the inventory's group etcd/,
  );
  expect(await apply("etcd-nospace", `${SITE}operator\n`, 1)).toContain("It is in the group etcd");
});

test("a login that is not root is told to add -b", async () => {
  await first.sh("useradd -m -p '*' guest; cp -r /root/.ssh /home/guest; chown -R guest /home/guest");
  expect(await apply("etcd-nospace", "[masters]\nncn-m001\n", 1, "-u", "guest")).toMatch(
    /no etcd member answers .* not root: add -b/,
  );
});

test("etcd 3.4 is kept after a bad value, which is named", async () => {
  const variables = await third.read("/etc/etcd.env");
  await third.write("/etc/etcd.env", `${variables}ETCD_SNAPSHOT_COUNT=many\n`);
  await third.sh("systemctl restart store");
  await etcd.crashed(third, "store");
  expect(await apply("etcd-rejoin", SITE, 1)).toMatch(/a setting of its unit is wrong.*ETCD_SNAPSHOT_COUNT/);
  await third.write("/etc/etcd.env", variables);
  await etcd.serving();
});

test("etcd 3.4 on hosts of its own, in a restart loop of a unit of another name, gets its member back", async () => {
  await etcd.damage(third, "store");
  expect(await apply("etcd-rejoin", SITE, 0)).toMatch(/its data is damaged.* member remove .* stop store/);
  expect(await third.read("/etc/etcd.env")).toContain("ETCD_INITIAL_CLUSTER_STATE=existing");
  expect((await etcd.ctl("get /precious --print-value-only", third)).stdout).toBe("kept\n");
});

test("and is shrunk, with an etcdctl that is not on the PATH", async () => {
  await etcd.fill();
  expect(await apply("etcd-nospace", SITE, 0)).toContain("known faults in etcd 3.4");
  expect((await etcd.ctl("put /greeting hello")).code).toBe(0);
});

test("k3s is ruled out on SQLite, and not on an etcd that is out of reach", async () => {
  const k3s = (exitCode: number) =>
    apply("etcd-nospace", "[masters]\ncontrol\n", exitCode, "-e", "in_pods=false");
  await control.sh(`rm ${API_MANIFEST}; mkdir -p ${K3S}/db/etcd /etc/rancher/k3s; touch ${K3S}/db/state.db`);
  expect(await k3s(0)).toMatch(/keeps its data in SQLite.*nothing to fix/i);
  await control.write("/etc/rancher/k3s/config.yaml", `datastore-endpoint: https://${first.address}:2379\n`);
  expect(await k3s(1)).toContain("k3s has neither its own etcd nor an SQL database");
});

test("k3s's own etcd is asked as its configuration says, also with the gateway off", async () => {
  // A stand-in for k3s: etcd under another name, with its configuration in k3s's place.
  const tls = { "cert-file": `${PKI}/etcd/server.crt`, "key-file": `${PKI}/etcd/server.key` };
  const config = {
    name: "embedded",
    "data-dir": `${K3S}/db/etcd`,
    "listen-client-urls": "https://127.0.0.1:2379",
    "advertise-client-urls": "https://127.0.0.1:2379",
    "enable-grpc-gateway": false,
    "client-transport-security": {
      ...tls,
      "client-cert-auth": true,
      "trusted-ca-file": `${PKI}/etcd/ca.crt`,
    },
  };
  await third.sh(`systemctl stop store; rm ${UNIT}; systemctl daemon-reload; mkdir -p ${K3S}/db/etcd`);
  await third.write(`${K3S}/db/etcd/config`, JSON.stringify(config));
  await third.sh(`cp /opt/etcd/etcd /opt/k3s-server
    systemd-run -q --unit k3s -p Type=notify /opt/k3s-server --config-file ${K3S}/db/etcd/config`);
  const k3s = (exitCode: number) => apply("etcd-nospace", "[masters]\nncn-m003\n", exitCode);
  expect(await k3s(1)).toContain("this host has no etcdctl");
  await third.sh("ln -s /opt/etcd/etcdctl /usr/local/bin");
  expect(await k3s(0)).toMatch(/embedded \w+ serves.*nothing to fix/i);
});
