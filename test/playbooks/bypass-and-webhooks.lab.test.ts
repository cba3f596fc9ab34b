import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { addWebhooks } from "../lab/incidents/apiserver/silent-server.ts";
import { until } from "../lab/lab.ts";
import { adminConf } from "../lab/site/kubernetes.ts";
import { type Site, startSite } from "../lab/site/start.ts";
import { runbook } from "./apiserver-commands.ts";

let site: Site;
beforeAll(async () => {
  site = await startSite({ masters: 1, workers: 0, storage: 0 });
});
afterAll(() => site?.stop());

const apply = (playbook: string, flags: string[], exitCode = 0) =>
  runbook(site.lab, ["apply", playbook, "-i", site.inventory, "-y", ...flags], exitCode);

describe("the bypass copy", () => {
  const works = async (kubeconfig: string) =>
    expect(await site.masters[0].sh(`cd /; kubectl --kubeconfig ${kubeconfig} get nodes -o name`)).toContain(
      "node/ncn-m001",
    );

  test("works for a linked kubeconfig with a relative exec plugin, a repeated key and a trailing ---", async () => {
    const [master] = site.masters;
    const admin = await master.read(adminConf);
    const pem = (key: string) => atob(new RegExp(`${key}-data: (.*)`).exec(admin)?.[1] ?? "");
    const apiVersion = "client.authentication.k8s.io/v1beta1";
    const status = { clientCertificateData: pem("client-certificate"), clientKeyData: pem("client-key") };
    const credential = JSON.stringify({ apiVersion, kind: "ExecCredential", status });
    await master.sh("mkdir -p /opt/login/bin /opt/kept; ln -s /opt/kept/config /opt/login/config");
    await master.write("/opt/login/bin/plugin", `#!/bin/sh\ncat <<'END'\n${credential}\nEND\n`, 0o755);
    await master.write("/opt/login/ca.crt", pem("certificate-authority"));
    const config = admin
      .replace(/certificate-authority-data: .*/, "certificate-authority: ca.crt")
      .replace(
        /client-certificate-data: .*/s,
        `exec: { apiVersion: ${apiVersion}, command: ./bin/plugin }\n`,
      );
    await master.write("/opt/kept/config", `current-context: gone\n${config}---\n`);
    await works("/opt/login/config");

    await apply("apiserver-bypass", ["-e", "kubeconfig=/opt/login/config"]);
    await works("/root/admin-direct.conf");
    expect(await master.read("/root/admin-direct.conf")).toContain(`https://${master.address}:6443`);
  });

  test("takes a server whose certificate is only for the file's tls-server-name", async () => {
    const [master] = site.masters;
    const named = (await master.read(adminConf)).replace(
      "    server:",
      "    tls-server-name: kubernetes\n$&",
    );
    await master.write("/root/named.conf", named);
    await master.sh("ip address add 10.252.1.99/32 dev eth0");
    await site.lab.operator.write(
      "/root/unnamed.yaml",
      "- hosts: masters\n  tasks:\n  - kubeconfig: { src: /root/named.conf, dest: /root/copy.conf, hosts: [10.252.1.99] }\n",
    );
    await apply("/root/unnamed.yaml", []);
    await works("/root/copy.conf");
  });
});

describe("a stale webhook", () => {
  const STALE = "multus.openshift.io";
  const HOOK = `validatingwebhookconfiguration/${STALE}`;
  const exists = async () => (await site.kubectl(["get", HOOK])).code === 0;

  /** Reads the webhooks, runs kubectl with `meanwhile` as another user of the cluster might, and removes. */
  async function remove(names: string[], meanwhile: string, exitCode: number, ...flags: string[]) {
    const vars = {
      remove_webhooks: names,
      webhook_copies: "/var/lib/removed-webhooks",
      cluster: { kubeconfig: adminConf },
    };
    const tasks = [
      { webhooks: {}, register: "current" },
      { probe: `kubectl --kubeconfig ${adminConf} ${meanwhile}` },
      { import_tasks: "/opt/runbook/playbooks/tasks/remove-webhooks.yaml" },
    ];
    await site.lab.operator.write("/root/remove.yaml", JSON.stringify([{ hosts: "masters", vars, tasks }]));
    return apply("/root/remove.yaml", flags, exitCode);
  }

  beforeAll(() => addWebhooks(site));

  test("is not deleted if it has changed since it was judged", async () => {
    const output = await remove([STALE], `label ${HOOK} renewed=yes`, 1);
    expect(output).toMatch(/does not meet the\s+preconditions/);
    expect(await exists()).toBe(true);
  });

  test("is found through a server whose certificate is only for the kubeconfig's address", async () => {
    await site.masters[0].sh("ip address add 10.252.1.98/32 dev eth0");
    const tasks = [
      { webhooks: { server: "10.252.1.98:6443" }, register: "found" },
      { assert: { that: `found.stale | map(attribute='name') | list == ['${STALE}']` } },
    ];
    await site.lab.operator.write("/root/find.yaml", JSON.stringify([{ hosts: "masters", tasks }]));
    await apply("/root/find.yaml", []);
  });

  test("that refuses the run's Lease is saved and removed, and a rollback creates it again", async () => {
    const rules = [{ apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["leases"] }];
    const set = (hook: object) =>
      site.kubectl(["patch", HOOK, "-p", JSON.stringify({ webhooks: [{ name: STALE, ...hook }] })]);
    const read = async () => JSON.parse((await site.kubectl(["get", HOOK, "-o", "json"])).stdout).webhooks;
    const lease = JSON.stringify({
      apiVersion: "coordination.k8s.io/v1",
      kind: "Lease",
      metadata: { name: "try" },
    });
    const tryLease = `echo '${lease}' | kubectl --kubeconfig ${adminConf} create --dry-run=server --validate=false -f - 2>&1 || :`;
    await set({ failurePolicy: "Fail", rules });
    await until(
      async () => /failed calling webhook/.test(await site.masters[0].sh(tryLease)),
      "it to refuse",
    );
    const before = await read();

    expect(await remove([STALE], "version", 0)).toMatch(
      /Another run could change.*failed\s+calling\s+webhook/s,
    );
    expect(await exists()).toBe(false);
    const copy = await site.masters[0].sh(
      `cat "$(ls -t /var/lib/removed-webhooks/*-${STALE}-*.json | head -n 1)"`,
    );
    expect(JSON.parse(copy)).toMatchObject({ kind: "ValidatingWebhookConfiguration", webhooks: before });
    await runbook(site.lab, ["rollback", "-y"]);
    expect(await read()).toEqual(before);
    await set({ failurePolicy: "Ignore", rules: [] });
    // The restored webhook kept the rollback from removing its Lease.
    const leases = ["leases", "-n", "kube-system", "-l", "app.kubernetes.io/managed-by=runbook"];
    await until(async () => (await site.kubectl(["delete", ...leases])).code === 0, "the Lease to go");
  });

  test("is not called removed while a finalizer holds it", async () => {
    const finalizers = (list: string[]) =>
      site.kubectl(["patch", HOOK, "--type=merge", "-p", JSON.stringify({ metadata: { finalizers: list } })]);
    await finalizers(["example.com/hold"]);
    // A rollback would wait two minutes for it to go.
    expect(await remove([STALE], `get ${HOOK}`, 1, "--on-failure", "keep")).toContain(
      `${STALE} is still there and stale`,
    );
    await finalizers([]);
    expect(await exists()).toBe(false);
  });

  test("that is not there is named", async () => {
    expect(await remove([STALE], "version", 0)).toContain(`There is no webhook configuration named ${STALE}`);
  });
});
