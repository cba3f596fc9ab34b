import { afterAll, beforeAll, expect, test } from "vitest";
import { bootAgain, shutdownFiles } from "../../lab/incidents/nodes/machines.ts";
import { PatroniSite } from "../../lab/incidents/patroni-replica/site.ts";
import { runbook } from "../apiserver-commands.ts";

let site: PatroniSite;
let leader: string;
let replica: string;
/** The leader's node. */
let node: string;
/** The leader, each time that a host was down. */
const whileOff: string[] = [];
const say = (exitCode: number, ...args: string[]) => runbook(site.cluster.lab, args, exitCode);
const apply = (exitCode: number, ...flags: string[]) =>
  say(exitCode, "apply", "rolling-reboot", "--yes", "-l", node, "-e", "settle=2m", ...flags);
const field = (pod: string, path: string) => site.kubectl(["get", "pod", pod, "-o", `jsonpath={${path}}`]);

/** Has the leader's Patroni refuse every request that would change something, or take them again. */
async function refuseRequests(refuses: boolean): Promise<void> {
  const edit = refuses ? "s/^restapi: {/& allowlist: [127.0.0.2],/" : "s/ allowlist: [^,]*,//";
  await site.sh(leader, `sed -i '${edit}' "$PATRONICTL_CONFIG_FILE"; kill -HUP 1`);
  await site.eventually(
    async () =>
      (await site.sh(leader, "curl -s -XPOST localhost:8008/reload")).includes("denied") === refuses,
    "Patroni to reload",
  );
}

beforeAll(async () => {
  const inventory = { "/etc/runbook/inventory": "[masters]\nncn-m001\n[workers]\nncn-w001\nncn-w002\n" };
  site = await PatroniSite.start({ db: 2 }, { nodes: 2, files: { ...shutdownFiles, ...inventory } });
  [leader, [replica]] = [await site.leader("db"), await site.replicas("db")];
  node = await field(leader, ".spec.nodeName");
  bootAgain(site.cluster.lab, async () => whileOff.push(await site.leader("db")));
});
afterAll(() => site?.cluster.lab.stop());

test("it refuses while Patroni is paused", async () => {
  await site.sh(leader, "patronictl pause --wait db");
  expect(await apply(1)).toContain("Patroni is paused for db");
  await site.sh(leader, "patronictl resume --wait db");
});

test("a dry run shows the switchover", async () => {
  expect(await apply(0, "--dry-run")).toContain("switchover --force db");
});

test("a leader whose switchover is refused is not evicted", async () => {
  const uid = await field(leader, ".metadata.uid");
  await refuseRequests(true);
  expect(await apply(1)).toContain(`services/${leader} still leads on ${node}`);
  expect([await field(leader, ".metadata.uid"), whileOff]).toEqual([uid, []]);
  await say(0, "rollback", "--yes");
  await refuseRequests(false);
});

test("the leader is moved before the reboot, and streams from the new one after it", async () => {
  await apply(0);
  expect(whileOff).toEqual([replica]);
  expect(await site.sql(replica, "select application_name, state from pg_stat_replication")).toBe(
    `${leader}|streaming`,
  );
});

test("it refuses while a replica is down", async () => {
  await site.damage(leader);
  expect(await apply(1)).toContain("Postgres is not healthy");
  expect(whileOff).toHaveLength(1);
});
