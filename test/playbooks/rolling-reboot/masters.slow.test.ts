import { afterAll, beforeAll, expect, test } from "vitest";
import { bootAgain, shutdownFiles } from "../../lab/incidents/nodes/machines.ts";
import { type LabHost, until } from "../../lab/lab.ts";
import { adminConf, apiserverReady } from "../../lab/site/kubernetes.ts";
import type { Site } from "../../lab/site/site.ts";
import { startSite } from "../../lab/site/start.ts";
import { runbook } from "../apiserver-commands.ts";

let site: Site;
/** Each host that has been down, with the number of API servers that were ready then. */
const reboots: string[] = [];
const apply = (exitCode: number, ...flags: string[]) =>
  runbook(site.lab, ["apply", "rolling-reboot", "-i", site.inventory, "--yes", ...flags], exitCode);
const isReady = async (master: LabHost) =>
  (await master.run("curl -skfm 30 https://localhost:6443/readyz")).code === 0;

beforeAll(async () => {
  site = await startSite({
    workers: 0,
    storage: 0,
    maxconn: 100,
    files: shutdownFiles,
    customise: (node) => ({ ...node, node: true }),
  });
  // No kubelet stands behind the site's nodes, so no host could be proven to be one.
  await site.kubectl(["delete", "nodes", "--all"]);
  bootAgain(site.lab, async (host) => {
    const ready = await Promise.all(site.masters.filter((other) => other !== host).map(isReady));
    reboots.push(`${host.name} ${ready.filter(Boolean).length}`);
  });
});
afterAll(() => site?.lab.stop());

test("it refuses if it cannot see the API servers", async () => {
  expect(await apply(1, "-e", "own_apiserver=https://localhost:6444")).toContain(
    "No master has a ready API server at https://localhost:6444",
  );
});

test("it refuses while the API server or the etcd of a master outside --limit is down", async () => {
  const other = site.masters[1];
  await other.sh("systemctl kill -s KILL kube-apiserver; systemctl stop kube-apiserver");
  expect(await apply(1, "--force", "-l", "ncn-m003")).toContain("The API server of ncn-m002 is not ready");
  await other.sh("systemctl stop etcd");
  expect(await apply(1, "--force", "-l", "ncn-m003")).toMatch(/etcd is not healthy: .*ncn-m002/);
  expect(reboots).toEqual([]);
  await other.sh("systemctl start etcd kube-apiserver");
  await apiserverReady(other);
});

test("each master goes down only while the other two serve, and the run's own last", {
  timeout: 600_000,
}, async () => {
  const flags = ["-i", site.inventory, "--yes"];
  const begun = await site.lab.runbook(["apply", "rolling-reboot", ...flags], { on: "ncn-m002" });
  expect(begun.stdout, begun.stderr).toContain("runbook resume");
  const resumed = await site.lab.runbook(["resume", ...flags], { on: "ncn-m001" });
  expect(resumed.code, begun.stdout + resumed.stdout + resumed.stderr).toBe(0);
  expect(reboots).toEqual(["ncn-m003 2", "ncn-m001 2", "ncn-m002 2"]);
  expect(await Promise.all(site.masters.map(isReady))).toEqual([true, true, true]);
});

test("where anonymous requests are refused, a server that answers and is not ready is told apart", {
  timeout: 600_000,
}, async () => {
  const [first, other] = site.masters;
  const logsInReady = (master: LabHost) =>
    master.run(`kubectl --kubeconfig ${adminConf} -s https://${master.address}:6443 get --raw /readyz`);
  const restartWith = (master: LabHost, flag: string) =>
    master.sh(`sed -i 's|^ExecStart=\\S*|& ${flag}|' /etc/systemd/system/kube-apiserver.service
      systemctl daemon-reload; systemctl kill -s KILL kube-apiserver; systemctl restart kube-apiserver`);
  for (const master of site.masters) {
    // The balancer's own check is anonymous too.
    await master.sh("sed -i '/httpchk\\|http-check/d' /etc/haproxy/haproxy.cfg; systemctl reload haproxy");
    const delay = master === other ? "10m" : "0s";
    await restartWith(master, `--anonymous-auth=false --shutdown-delay-duration=${delay}`);
    await until(async () => (await logsInReady(master)).code === 0, `the API server of ${master.name}`);
  }
  expect(await isReady(first)).toBe(false);
  await until(async () => (await site.kubectl(["get", "nodes"])).code === 0, "the balancer");
  expect(await apply(0, "-l", "ncn-m003")).toContain("API server, with its kubeconfig ok");

  // During its shutdown delay it answers as before, and fails /readyz.
  await other.sh("systemctl kill -s TERM kube-apiserver");
  await until(async () => (await logsInReady(other)).code !== 0, "its shutdown to begin");
  expect(await apply(1, "-l", "ncn-m003")).toContain("The API server of ncn-m002 is not ready");
});
