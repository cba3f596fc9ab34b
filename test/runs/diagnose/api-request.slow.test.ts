import { afterAll, beforeAll, expect, test } from "vitest";
import { jsonLines } from "../../ansible/site.ts";
import { type LabHost, until } from "../../lab/lab.ts";
import { type Site, startSite } from "../../lab/site/start.ts";

let site: Site;
beforeAll(async () => {
  site = await startSite({
    apiservers: 1,
    workers: 0,
    storage: 0,
    maxconn: 50,
    customise: (node) => ({ ...node, packages: [node.packages, { debian: ["nftables"] }].flat() }),
  });
});
afterAll(() => site?.stop());

const onMasters = (script: string, hosts: LabHost[] = site.masters) =>
  Promise.all(hosts.map((host) => host.sh(script)));
const recovered = () =>
  until(
    async () => (await site.kubectl(["--request-timeout=3s", "get", "nodes"])).code === 0,
    "the API to come back",
    { timeout: 120_000, every: 300 },
  );

async function diagnose() {
  const { code, stdout, stderr } = await site.lab.runbook(["diagnose", "-i", site.inventory, "--json"]);
  expect(stdout, stderr).not.toBe("");
  const events = jsonLines(stdout);
  expect(events[0]).toEqual({ type: "api-request", ...events.at(-1).api });
  return { code, ...events.at(-1).api, confirmed: events.at(-1).verdicts.confirmed };
}

/** Each master's request must stop at the stage, for a cause like this. */
async function expectStop(stoppedAt: string, cause: RegExp) {
  const stop = { stoppedAt, cause: expect.stringMatching(cause) };
  const diagnosis = await diagnose();
  expect(diagnosis).toMatchObject({ code: 1, verdict: "fails", requests: [stop, stop, stop] });
  return diagnosis.confirmed;
}

/** Writes NAME.conf, for a user with no rights and a certificate that ends in so many days. */
function issue(name: string, days: number, hosts?: LabHost[]) {
  const script = `cd /etc/kubernetes
    openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout ${name}.key -subj /CN=${name} |
      openssl x509 -req -CA pki/ca.crt -CAkey pki/ca.key -days ${days} -out ${name}.crt
    sed 's/certificate-data: .*/certificate: ${name}.crt/; s/key-data: .*/key: ${name}.key/' admin.conf >${name}.conf`;
  return onMasters(script, hosts);
}

test("on a healthy site the request works from every master", async () => {
  const made = { kubeconfig: "/etc/kubernetes/admin.conf", server: `https://${site.vip}:6442` };
  const requests = site.masters.map(({ name }) => ({ host: name, ...made }));
  expect(await diagnose()).toEqual({ code: 0, verdict: "works", requests, gaps: [], confirmed: [] });
});

test("an expired client certificate stops it at the credentials, and the output says where to look", async () => {
  await issue("old", -1);
  const flags = ["-i", site.inventory, "-e", "kubeconfig=/etc/kubernetes/old.conf"];
  const { code, stdout } = await site.lab.runbook(["diagnose", ...flags]);
  expect(code).toBe(1);
  expect(stdout.replace(/\s+/g, " ")).toMatch(
    /^ ?A request to the Kubernetes API .*stops at the credentials from ncn-m\[001-003\].*client certificate expired on .*no playbook is confirmed.*Look at the kubeconfig's user/,
  );
});

test("a user who may read nothing is stopped, and one who may list services is not", async () => {
  const [master] = site.masters;
  const playbook = [
    { hosts: master.name, tasks: [{ api_request: { kubeconfig: "/etc/kubernetes/plain.conf" } }] },
  ];
  await site.lab.operator.write("/root/request.yaml", JSON.stringify(playbook));
  const request = async () =>
    (await site.lab.runbook(["apply", "/root/request.yaml", "-i", site.inventory])).stdout.replace(
      /\s+/g,
      " ",
    );
  await issue("plain", 1, [master]);
  expect(await request()).toMatch(
    /stops at credentials: .*nothing was read from etcd, and its \/readyz passes/,
  );
  await site.kubectl(["create", "clusterrole", "services", "--verb=list", "--resource=services"]);
  await site.kubectl(["create", "clusterrolebinding", "plain", "--clusterrole=services", "--user=plain"]);
  await until(async () => (await request()).includes(":6442 answers"), "the role to count");
});

test("a firewall stops it at the port, whether it drops or rejects", async () => {
  const [holder, second, third] = site.masters;
  await holder.sh(`nft -f - <<END
table inet wall {
  chain in {
    type filter hook input priority 0
    ip saddr ${second?.address} tcp dport 6442 drop
    ip saddr ${third?.address} tcp dport 6442 reject with icmp type host-prohibited
    tcp dport 6442 reject
  }
}
END`);
  const { code, requests } = await diagnose();
  await holder.sh("nft delete table inet wall");
  expect([code, requests]).toMatchObject([
    1,
    [/refuses connections.*firewall/, /no reply: a firewall drops/, /are rejected.*firewall/].map(
      (cause) => ({
        stoppedAt: "port",
        cause: expect.stringMatching(cause),
      }),
    ),
  ]);
});

test("with no holder of the address it stops at the route", async () => {
  await site.dropVip();
  // As after a minute, when the kernel no longer trusts what it knew of the address.
  await onMasters(`ip neigh flush to ${site.vip}`);
  expect(await expectStop("route", /^no host holds 10\.252\.1\.2:/)).toEqual(["vip-lost"]);
  await site.restoreVip();
  await recovered();
});

test("with the quorum lost it stops at the answer", async () => {
  await onMasters("systemctl kill --signal=STOP etcd", site.masters.slice(1));
  await expectStop("answer", /\/readyz fails at etcd/);
  await onMasters("systemctl kill --signal=CONT etcd", site.masters.slice(1));
});

test("with every API server stopped it stops at TLS", async () => {
  await onMasters(
    "systemctl stop --no-block kube-apiserver; systemctl kill --signal=KILL kube-apiserver || :",
  );
  await expectStop("tls", /port is open, but the connection is closed/);
});

test("with HAProxy stopped it stops at the port", async () => {
  await onMasters("systemctl stop haproxy");
  expect(await expectStop("port", /refuses connections to port 6442/)).toContain("vip-lost");
});
