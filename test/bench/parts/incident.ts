import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../lab/machine/process.ts";
import { adminConf } from "../../lab/site/kubernetes.ts";
import { type Site, startSite } from "../../lab/site/start.ts";
import { check } from "../bench-lab.ts";
import { type Figures, median } from "../results.ts";

const POLL_MS = 250;
const ROUNDS = 5;

async function kubectlWorks({ lab }: Site): Promise<boolean> {
  const { code, stdout } = await lab.operator.run(`timeout 3 kubectl --kubeconfig ${adminConf} get nodes`);
  return code === 0 && stdout.includes("ncn-m001");
}

/** When kubectl first answers. The tries overlap, since one may hang in the old worker's queue. */
async function firstAnswer(site: Site, givenUp: () => boolean): Promise<number | undefined> {
  let answered: number | undefined;
  const tries = [];
  while (answered === undefined && !givenUp()) {
    tries.push(
      kubectlWorks(site).then((works) => {
        if (works) answered ??= performance.now();
      }),
    );
    await sleep(POLL_MS);
  }
  await Promise.all(tries);
  return answered;
}

/** Breaks the site, times the fix, and takes the fix back. */
async function timeFix(site: Site, flags: string[]) {
  const { lab, inventory } = site;
  await until(() => kubectlWorks(site), "kubectl to work before the incident");
  await site.exhaust();
  check(!(await kubectlWorks(site)), "kubectl still works during the incident");
  await site.exhaust();
  const connections = await site.connections();

  const start = performance.now();
  const fix = lab.startRunbook(["apply", "haproxy-exhaustion", "-i", inventory, "--yes", ...flags]);
  const [answered, ended] = await Promise.all([
    firstAnswer(site, () => fix.ended),
    fix.done.then(() => performance.now()),
  ]);
  const { code, stdout, stderr } = await fix.done;
  check(code === 0 && answered !== undefined, `the fix did not work:\n${stdout}${stderr}`);
  const run = /\d{8}-\d{6}-\w+/.exec(stdout)?.[0];
  const isKept = (host) =>
    host.run(`tail -n 1 /var/lib/runbook/history/${run}/journal.jsonl | grep -q summary`);
  const keepers = (await Promise.all(lab.hosts.map(isKept))).filter((one) => one.code === 0).length;
  check(keepers === (flags.includes("--local") ? 0 : 3), `${keepers} keepers have the whole run`);
  const undone = await lab.runbook(["rollback", "-i", inventory, "--yes"]);
  check(undone.code === 0, `the fix was not rolled back:\n${undone.stdout}${undone.stderr}`);
  return { connections, restored: (Number(answered) - start) / 1000, finished: (ended - start) / 1000 };
}

/** On a lab of its own, so that etcd and the API servers take no time from the other parts. */
export async function incident(): Promise<Figures["incident"]> {
  const site = await startSite({ disks: "disk" });
  try {
    const [kept, local] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      kept.push(await timeFix(site, []));
      local.push(await timeFix(site, ["--local"]));
    }
    return {
      connections: kept[0].connections,
      restored: median(kept.map(({ restored }) => restored)),
      finished: median(kept.map(({ finished }) => finished)),
      finishedLocally: median(local.map(({ finished }) => finished)),
    };
  } finally {
    await site.stop();
  }
}
