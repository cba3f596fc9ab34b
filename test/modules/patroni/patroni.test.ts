import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { quote } from "../../../src/base/shell.ts";
import functions from "../../../src/modules/patroni/member.sh?raw";
import { patroniReinit } from "../../../src/modules/patroni/reinit.ts";
import { patroniStatus } from "../../../src/modules/patroni/status.ts";
import { BEHIND, LEADER, STOPPED, STREAMS, VIEW } from "./recorded.ts";

const NAME = "keycloak-postgres";
const SERVING = LEADER.replace('"timeline"', `${STREAMS}, "timeline"`);
const CURRENT = BEHIND.replaceAll("31749640", "56992056");
const NO_LEADER = VIEW.replace('"leader"', '"replica"');
const withPause = (self: string) => self.replace('"timeline"', '"pause": true, "timeline"');

interface Look {
  /** What each member says of itself. An empty one is silent. */
  selves: string[];
  views?: string[];
}

interface Site {
  /** The second, if there is one, holds after the wait. */
  looks: Look[];
  clusters?: string[];
  /** A pod reaches only those of its own cluster. */
  isolated?: boolean;
  /** No command runs in this pod. */
  dead?: string;
  /** What the leader's size, the replica's room and the hold on its replay are measured as. */
  measures?: number[];
}

/** A host whose kubectl has these clusters. */
function hostOf({ looks, clusters = [NAME], isolated, dead, measures = [1000, 1000, 0] }: Site) {
  const seen = { lists: 0, execs: 0, waits: 0 };
  const now = () => looks[Math.min(seen.waits, looks.length - 1)];
  const pods = () =>
    clusters.flatMap((cluster) =>
      now().selves.map((_, index) => ({ cluster, index, name: `${cluster}-${index}` })),
    );
  const objectOf = ({ cluster, name }) => ({
    metadata: { namespace: "services", name, uid: name, labels: { "cluster-name": cluster } },
    spec: { containers: [{ name: "postgres" }] },
    status: {
      phase: "Running",
      podIP: name,
      containerStatuses: [{ name: "postgres", state: { running: {} } }],
    },
  });
  const heardBy = (asker: string) =>
    pods()
      .filter(({ cluster, index }) => now().selves[index] && (!isolated || asker.startsWith(cluster)))
      .flatMap(({ cluster, index, name }) =>
        Object.entries({ patroni: now().selves[index], cluster: now().views?.[index] ?? VIEW }).map(
          ([path, json]) => `${json.replaceAll(NAME, cluster)}\thttp://${name}:8008/${path}`,
        ),
      );
  function answer(text: string): string {
    if (text.includes("find_cluster")) return "kubectl\n/admin.conf\nlab\n";
    if (text.includes("get --raw")) {
      seen.lists++;
      return JSON.stringify({ items: pods().map(objectOf) });
    }
    if (!text.includes("url_effective"))
      return `${measures[text.includes("pg_database_size") ? 0 : text.includes("pg_stat_activity") ? 2 : 1]}\n`;
    const askers = [...text.matchAll(/ pod\/(\S+)/g)].map(([, name]) => name);
    seen.execs += askers.length;
    const linesOf = (asker: string) =>
      asker === dead ? ["error: no route"] : [...heardBy(asker), "runbook: end of the answers"];
    return askers.flatMap((asker, job) => linesOf(asker).map((line) => `${job} ${line}\n`)).join("");
  }
  const host = {
    identity: async () => ({ home: "/root" }),
    run: async ({ text }) => ({
      code: 0,
      stdout: Buffer.from(answer(text)),
      stderr: Buffer.from(""),
      cut: [],
    }),
  };
  return { seen, context: { host, wait: async () => void seen.waits++ } };
}

const ARGS = { max_lag: 2 ** 24, observe: 15, timeout: 10 };

async function status(site: Site) {
  const { seen, context } = hostOf(site);
  const { result } = patroniStatus.plan(ARGS, await patroniStatus.inspect(ARGS, context));
  return { ...result, seen, stuck: result.stuck.map(({ name }) => name), said: result.troubles.join(" ") };
}

async function reinit(site: Site, index = 1) {
  const args = { ...ARGS, namespace: "services", cluster: NAME, member: `${NAME}-${index}` };
  return patroniReinit.plan(args, await patroniReinit.inspect(args, hostOf(site).context));
}

const healthy = [{ selves: [SERVING, CURRENT, CURRENT] }];
const broken = [{ selves: [LEADER, BEHIND, STOPPED] }];
const dozen = [..."abcdefghijkl"].map((letter) => `db${letter}`);

describe("patroni_status", () => {
  test("takes one list, one exec and no wait for a dozen healthy clusters", async () => {
    const found = await status({ looks: healthy, clusters: dozen });
    expect(found).toMatchObject({ healthy: true, seen: { lists: 1, execs: 1, waits: 0 } });
    expect(found.clusters).toHaveLength(12);
  });

  test("asks a cluster from a pod of its own, behind a network policy or when the first pod is dead", async () => {
    const site = { looks: healthy, clusters: dozen };
    expect(await status({ ...site, isolated: true })).toMatchObject({ healthy: true, seen: { execs: 12 } });
    expect(await status({ ...site, dead: "dba-0" })).toMatchObject({ healthy: true, seen: { execs: 13 } });
  });

  test("says why a cluster could not be asked", async () => {
    const found = await status({ looks: [{ selves: [SERVING] }], dead: `${NAME}-0` });
    expect(found.said).toContain(`no command runs in ${NAME}-0: error: no route`);
  });

  test("finds a replica that has lost the log, and one that does not start", async () => {
    expect(await status({ looks: broken })).toMatchObject({
      stuck: [`${NAME}-1`, `${NAME}-2`],
      said: `services/${NAME}: ${NAME}-1 does not stream, and is 24.1 MiB behind; ${NAME}-2 does not run (start failed).`,
    });
  });

  test.each([
    ["receives the log and does not replay it", SERVING, BEHIND.replace("31749640", "56992056")],
    ["has lost its stream while nothing is written", LEADER, CURRENT],
  ])("finds one that %s", async (_, leader, replica) => {
    const found = await status({ looks: [{ selves: [leader, replica, CURRENT] }] });
    expect(found.stuck).toContain(`${NAME}-1`);
  });

  test("does not count a fault that has passed at the second look", async () => {
    expect(await status({ looks: [...broken, ...healthy] })).toMatchObject({ healthy: true, stuck: [] });
  });
});

describe("patroni_reinit", () => {
  const one = (selves: string[], views?: string[]) => [{ selves, views }];
  const other = NO_LEADER.replace(/(-2", "role": )"replica"/, '$1"leader"');

  test.each([
    ["it has no leader", one([STOPPED, BEHIND, STOPPED], [NO_LEADER, NO_LEADER, NO_LEADER])],
    ["do not agree on a leader", one([LEADER, BEHIND, CURRENT], [VIEW, VIEW, other])],
    ["-2 names none", one([LEADER, BEHIND, CURRENT], [VIEW, VIEW, NO_LEADER])],
    ["does not run as one", one([STOPPED, BEHIND, CURRENT])],
    ["-0, does not answer", one(["", BEHIND, CURRENT])],
    ["-2 cannot confirm the leader", one([LEADER, BEHIND, ""])],
    ["-2 cannot confirm the leader", one([LEADER, BEHIND])],
    ["-2 cannot confirm the leader", one([LEADER, BEHIND, CURRENT.replace(NAME, "stranger")])],
    ["takes writes beside the leader", one([LEADER, BEHIND, LEADER])],
    ["Patroni is paused", one([withPause(LEADER), BEHIND, CURRENT])],
    ["standby cluster", one([CURRENT.replace('"replica"', '"standby_leader"'), BEHIND, CURRENT])],
    ["has not ended", one([LEADER, BEHIND, STOPPED.replace("start failed", "creating replica")])],
    ["is ahead of the leader", one([LEADER, BEHIND.replaceAll("31749640", "61749640"), CURRENT])],
    ["is ahead of the leader", one([LEADER, BEHIND.replace('"timeline": 1', '"timeline": 2'), CURRENT])],
    ["holds another database", one([LEADER, STOPPED.replace("772499", "1"), CURRENT])],
    ["replay paused", one([SERVING, BEHIND.replace("false", "true"), CURRENT])],
    [
      "not at a standstill",
      [...broken, ...one([LEADER, BEHIND.replaceAll("31749640", "31749999"), STOPPED])],
    ],
    ["its leader has just changed", [...broken, ...one([CURRENT, BEHIND, LEADER], [other, other, other])]],
  ])("refuses, and the status offers no rebuild: %s", async (cause, looks) => {
    await expect(reinit({ looks })).rejects.toThrow(cause);
    const found = await status({ looks });
    expect(found.healthy).toBe(false);
    expect(found.stuck).not.toContain(`${NAME}-1`);
  });

  test("refuses the leader and a stranger", async () => {
    await expect(reinit({ looks: broken }, 0)).rejects.toThrow("it is the leader");
    await expect(reinit({ looks: broken }, 7)).rejects.toThrow("has no such pod");
  });

  test.each([
    ["would have 1 MiB", [2 ** 21, 1024, 0], []],
    ["set to replay late", [1, 1, 1], [`${NAME}-2`]],
    ["waits for a query", [1, 1, 2], [`${NAME}-2`]],
    ["cannot measure the databases", [Number.NaN, 1, 0], []],
  ])("refuses, and the status offers only the others: %s", async (cause, measures, stuck) => {
    await expect(reinit({ looks: broken, measures })).rejects.toThrow(cause);
    const found = await status({ looks: broken, measures });
    expect(found).toMatchObject({ healthy: false, stuck, said: expect.stringContaining(cause) });
  });

  test("warns of lost writes, unless the member runs on the leader's timeline", async () => {
    const warns = async (looks: Look[], index: number) =>
      (await reinit({ looks }, index)).changes[0].evidence.text.includes("never passed on");
    const promoted = one([LEADER.replace('"timeline": 1', '"timeline": 2'), BEHIND, STOPPED]);
    expect([await warns(broken, 1), await warns(broken, 2), await warns(promoted, 1)]).toEqual([
      false,
      true,
      true,
    ]);
  });

  test("changes only a member that is stuck", async () => {
    expect((await reinit({ looks: broken })).changes).toHaveLength(1);
    expect((await reinit({ looks: healthy })).changes).toBeUndefined();
  });

  /** What a check of member.sh says, where `get URL/PAGE` gives these pages. */
  function check(call: string, pages: Record<string, string>): string {
    const cases = Object.entries(pages).map(([url, json]) => `${url}) printf %s ${quote(json)} ;;`);
    const script = `get() { case $1 in ${cases.join(" ")} *) return 7 ;; esac; }\n${functions}${call}`;
    const { status, stderr } = spawnSync("sh", ["-c", script], { encoding: "utf8" });
    return status === 0 ? "passes" : stderr;
  }
  const [names, leads] = [`must_name r m ${NAME}-0`, "must_lead l m"];
  const stuck = `must_be_stuck r ${NAME}-1 31749640 l false`;

  test.each([
    [names, {}, "passes"],
    [names, { "r/cluster": other }, "no longer names"],
    [names, { "r/cluster": NO_LEADER }, "no longer names"],
    [names, { "r/patroni": withPause(BEHIND) }, "now paused"],
    [names, { "r/patroni": STOPPED.replace("start failed", "creating replica") }, "now being rebuilt"],
    [leads, {}, "passes"],
    [leads, { "l/patroni": CURRENT }, "no longer runs as the leader"],
    [stuck, {}, "passes"],
    [stuck, { "r/patroni": CURRENT }, "has moved on"],
    [stuck, { "r/patroni": LEADER }, "now takes writes"],
    [stuck, { "l/patroni": SERVING }, "streams again"],
    ["patronictl() { echo 'Failed: reinitialize for member m'; }; reinit c m", {}, "Failed: reinitialize"],
  ])("looks again just before it acts: %s %#", (call, pages, said) => {
    expect(check(call, { "r/cluster": VIEW, "r/patroni": BEHIND, "l/patroni": LEADER, ...pages })).toContain(
      said,
    );
  });
});
