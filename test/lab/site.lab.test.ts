import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { hasSuite, needSuite } from "./cache/layers.ts";
import { until } from "./lab.ts";
import { machineHas, need } from "./machine/needs.ts";
import { gossfile, gossPackages, gossPort } from "./site/goss.ts";
import { apiServerRows } from "./site/haproxy.ts";
import { type Site, type SiteOptions, startSite } from "./site/start.ts";
import { program } from "./site/units.ts";
import { etcdVersions, haproxyVersions } from "./site/versions.ts";
import { tools } from "./tools.ts";

const small = { masters: 1, workers: 0, storage: 0, apiservers: 0, etcd: true } satisfies SiteOptions;

async function runningHaproxy({ masters: [master] }: Site) {
  return /^Version: (\d+\.\d+)/m.exec(
    await master.sh("echo show info | socat -t 30 - /var/lib/haproxy/stats"),
  )?.[1];
}

async function runningEtcd({ masters: [master] }: Site) {
  const pki = "/etc/kubernetes/pki/etcd";
  const ask = `curl -s --cacert ${pki}/ca.crt --cert ${pki}/peer.crt --key ${pki}/peer.key https://127.0.0.1:2379/version`;
  return until(async () => /"etcdserver":"(\d+\.\d+)/.exec((await master.run(ask)).stdout)?.[1], "etcd");
}

describe("a site with the newest programs", () => {
  let site: Site;
  beforeAll(async () => {
    site = await startSite({ ...small, masters: 3, haproxy: "3.0" });
  });
  afterAll(() => site?.stop());
  const holders = async (masters?: Site["nodes"]) => (await site.vipHolders(masters)).map(({ name }) => name);

  test("runs etcd 3.5 unasked", async () => {
    await needSuite(etcdVersions["3.5"]);
    expect(await runningEtcd(site)).toBe("3.5");
    expect(await site.masters[0].sh("etcdctl version")).toContain("etcdctl version: 3.5.");
  });

  test("runs HAProxy 3.0, which survives a reload", async () => {
    await needSuite(haproxyVersions["3.0"]);
    await site.masters[0].sh("systemctl reload haproxy");
    expect(await runningHaproxy(site)).toBe("3.0");
    expect(await apiServerRows(site.masters[0])).toHaveLength(3);
  });

  test("leaks kubectl from goss, which gives up on a check and does not end it", async () => {
    await needSuite(gossPackages);
    const [master] = site.masters;
    await master.sh(`sed -i 's/timeout: .*/timeout: 500/' ${gossfile}; systemctl restart goss-servers`);
    expect(await master.sh(`curl -s 127.0.0.1:${gossPort}/healthz`)).toContain("timed out (500ms)");
    await until(async () => (await site.leaked(master)).length === 1, "the kubectl that goss left");
    await site.leak(3, [master]);
    expect(await site.leaked(master)).toHaveLength(4);
    await site.clearLeak();
    expect(await site.leaked(master)).toEqual([]);
  });

  test("leaks the same processes from the stand-in for goss", async () => {
    const [master] = site.masters;
    await master.sh("systemctl stop goss-servers");
    await master.write("/usr/bin/goss", program("stand-in/goss.py").content);
    await master.sh("systemctl start goss-servers");
    await site.leak(2, [master]);
    const [kubectl] = await site.leaked(master);
    const parent = (pid: string) => `$(ps -o ppid= ${pid})`;
    expect(await master.sh(`ps -o comm= ${parent(parent(String(kubectl)))}`)).toBe("goss");
    await site.clearLeak();
  });

  test("can leave the virtual IP with no holder, and bring it back", async () => {
    expect(await holders()).toEqual(["ncn-m001"]);
    await site.dropVip();
    expect((await site.kubectl(["get", "nodes", "--request-timeout=1s"])).code).toBe(1);
    await site.restoreVip();
    await until(async () => (await site.kubectl(["get", "nodes"])).code === 0, "kubectl to work");
  });

  test("moves the virtual IP to the next master, and back", async () => {
    await site.masters[0].sh("systemctl stop keepalived");
    await until(async () => String(await holders()) === "ncn-m002", "ncn-m002 to take over");
    await until(async () => (await site.kubectl(["get", "nodes"])).code === 0, "kubectl to work");
    await site.restoreVip();
    expect(await holders()).toEqual(["ncn-m001"]);
  });
});

describe("a site with the oldest programs", () => {
  let site: Site;
  beforeAll(async () => {
    const userland = machineHas("micromamba") ? "sles" : "debian";
    site = await startSite({ ...small, etcdVersion: "3.4", haproxy: "2.2", userland });
  });
  afterAll(() => site?.stop());

  test("runs etcd 3.4", async () => {
    await needSuite(etcdVersions["3.4"]);
    expect(await runningEtcd(site)).toBe("3.4");
  });

  test("runs HAProxy 2.2", async () => {
    await needSuite(haproxyVersions["2.2"]);
    expect(await runningHaproxy(site)).toBe("2.2");
  });

  test("gives runbook's commands the userland of SLES", async () => {
    need("micromamba");
    const versions = `echo "sh $BASH_VERSION"; "$SHELL" --version; timeout --version; stat --version; flock --version; ssh -V 2>&1; head -n 1 </dev/tcp/127.0.0.1/22`;
    const { code, stdout } = await site.lab.runbook(["exec", "-i", site.inventory, "masters", versions]);
    expect(code).toBe(0);
    expect(stdout).toContain("sh 4.4.");
    expect(stdout).toContain("GNU bash, version 4.4.");
    expect(stdout).toContain("timeout (GNU coreutils) 8.31");
    expect(stdout).toContain("stat (GNU coreutils) 8.31");
    expect(stdout).toContain("flock from util-linux 2.36");
    expect(stdout).toContain("OpenSSH_8.7p1,");
    expect(stdout).toContain("SSH-2.0-OpenSSH_8.7");
  });
});

test("a suite that cannot be had falls back to the machine's own package, with a warning", async () => {
  // apt refuses this name before it asks the mirror.
  const packages = { debian: ["haproxy"], suite: "none/" };
  const written = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  try {
    expect(await hasSuite(packages)).toBe(false);
    expect(String(written.mock.calls)).toMatch(
      /Malformed entry.*falling back, without haproxy of Debian none/s,
    );
  } finally {
    written.mockRestore();
  }
  // On Debian this is a fetch that should have worked, so a test of that version fails and is not left out.
  await expect(needSuite(packages)).rejects.toThrow(
    machineHas("debian") ? "Malformed entry" : "Debian itself",
  );
  expect((await (await tools(packages)).run(["haproxy", "-v"])).stdout).toMatch(/Proxy version/);
});
