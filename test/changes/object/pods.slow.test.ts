import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type LabCluster, startCluster } from "../../lab/cluster/start.ts";
import { configMap, deployment, Namespace, namespace, setData } from "./fixture.ts";

describe.each(["1.34", "1.24"] as const)("with real pods on Kubernetes %s", (version) => {
  let cluster: LabCluster;
  beforeAll(async () => {
    cluster = await startCluster({ pods: true, version });
  });
  afterAll(() => cluster?.lab.stop());

  const web = { api_version: "apps/v1", kind: "Deployment", namespace, name: "web" };
  const restart = (wait_timeout = 60) => ({ k8s_restart: { namespace, name: "web", wait_timeout } });

  /** Its pods log the mode that they start with, and do not start in the mode `broken`. */
  async function withWeb(replicas = 2, ...others: object[]) {
    const script =
      'echo "mode is $MODE"; [ $MODE != broken ] || exit 7; trap "exit 0" TERM; : >/tmp/up; sleep 9999 & wait';
    const container = {
      image: cluster.image,
      command: ["sh", "-c", script],
      envFrom: [{ configMapRef: { name: "web" } }],
      readinessProbe: { exec: { command: ["test", "-e", "/tmp/up"] }, periodSeconds: 1 },
    };
    const at = await Namespace.create(
      cluster,
      configMap("web", { MODE: "old" }),
      deployment("web", container, replicas),
      ...others,
    );
    await at.kubectl("rollout status deploy/web --timeout 90s");
    return at;
  }

  const podsOf = async (at: Namespace) => (await at.get("pods")).items;
  const modes = async (at: Namespace) =>
    Promise.all((await podsOf(at)).map(({ metadata }) => at.kubectl(`logs ${metadata.name}`)));

  test("when the check of a log line fails, the rollback leaves the pods on the old configuration", async () => {
    const at = await withWeb();
    const shown = await at.apply(
      [
        setData("web", { MODE: "new" }),
        restart(),
        { k8s_log: web, register: "web" },
        { debug: { var: "web.log_lines[0]" } },
        { assert: { that: "'mode is better' in web.log" } },
      ],
      1,
    );
    expect(shown).toContain("mode is new");
    expect(await modes(at)).toEqual(["mode is old\n", "mode is old\n"]);
    await at.kubectl("delete deploy/web");
  });

  test("a restart that fails shows the pods' events, and is rolled back", async () => {
    const at = await withWeb(1);
    expect(await at.apply([setData("web", { MODE: "broken" }), restart(8)], 1)).toMatch(
      /exit code 7.*(BackOff|Started):/s,
    );
    expect(await modes(at)).toEqual(["mode is old\n"]);
    await at.kubectl("delete deploy/web");
  });

  test("pods that a new template, or a scale to none and back, has started do not keep the undone configuration", async () => {
    const at = await withWeb(1);
    const patch = [
      { op: "replace", path: "/spec/template/spec/containers/0/image", value: cluster.otherImage },
    ];
    await at.apply([setData("web", { MODE: "new" }), { k8s_json_patch: { ...web, patch, wait: true } }]);
    expect(await modes(at)).toEqual(["mode is new\n"]);
    await at.rollback();
    expect(await modes(at)).toEqual(["mode is old\n"]);

    const scale = (replicas) => ({ k8s_scale: { ...web, replicas } });
    await at.apply([scale(0), setData("web", { MODE: "new" }), scale(1)]);
    await at.rollback();
    expect(await modes(at)).toEqual(["mode is old\n"]);

    await at.apply([scale(0), scale(1)]);
    const [{ metadata }] = await podsOf(at);
    await at.rollback();
    expect((await podsOf(at)).map((pod) => pod.metadata.uid)).toEqual([metadata.uid]);

    const exec = (command) => ({
      k8s_exec: { namespace, pod: metadata.name, command },
      register: "ran",
      failed_when: false,
    });
    await at.apply([
      exec(`sh -c 'echo "a  b"; echo no >&2; exit 3'`),
      { assert: { that: "[ran.rc, ran.stdout_lines, ran.stderr_lines] == [3, ['a  b'], ['no']]" } },
    ]);
    await at.kubectl("delete deploy/web");
  });

  test("a drain lists the pods, names the budget that blocks it, and goes through once that allows", async () => {
    const spec = { minAvailable: 2, selector: { matchLabels: { app: "web" } } };
    const at = await withWeb(2, {
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: { name: "keep" },
      spec,
    });
    const [
      {
        metadata,
        spec: { nodeName: name },
      },
    ] = await podsOf(at);
    const drain = (wait_timeout) => [{ k8s_drain: { name, delete_options: { wait_timeout } } }];
    const blocked = new RegExp(`${metadata.name}.*budget\\s+${at.name}/keep`, "s");
    expect(await at.apply(drain(2), 0, "--dry-run")).toMatch(blocked);
    expect(await at.apply(drain(2), 1)).toMatch(new RegExp(`cannot be evicted:.*${at.name}/keep`, "s"));
    expect((await at.get(`node/${name}`)).spec.unschedulable).toBeUndefined();

    await at.patch("pdb/keep", { spec: { minAvailable: 1 } });
    await at.apply(drain(60));
    expect((await podsOf(at)).map((pod) => pod.spec.nodeName)).not.toContain(name);
    await at.rollback();
    expect((await at.get(`node/${name}`)).spec.unschedulable).toBeUndefined();
    await at.kubectl("delete deploy/web");
  });

  test("an applied manifest is created, changed and taken back, with its namespace", async () => {
    const at = await Namespace.create(cluster);
    const home = `${at.name}-new`;
    const manifest = (data) => [
      { apiVersion: "v1", kind: "Namespace", metadata: { name: home } },
      { ...configMap("app", data), metadata: { name: "app", namespace: home } },
      { ...deployment("web", { image: cluster.image }), metadata: { name: "web", namespace: home } },
    ];
    const data = async () => (await at.get(`cm/app -n ${home}`)).data;
    for (const server_side_apply of [undefined, { field_manager: "site" }]) {
      const apply = (given) =>
        at.apply([{ k8s: { definition: manifest(given), apply: true, server_side_apply, wait: true } }]);
      const [, created] = /run (\S+)/.exec(await apply({ a: "1", b: "1" }));
      expect(await apply({ a: "2" })).not.toMatch(/~ (Namespace|Deployment)/);
      expect(await data()).toEqual({ a: "2" });
      await at.rollback();
      expect(await data()).toEqual({ a: "1", b: "1" });
      if (server_side_apply) {
        await at.kubectl(`create cm theirs -n ${home}`);
        expect(await at.rollback(3, created)).toMatch(/would also delete ConfigMap \S+theirs\n/);
        await at.kubectl(`delete cm theirs -n ${home}`);
      }
      await at.rollback(0, created);
      expect(await at.get(`namespace/${home}`)).toBeUndefined();
    }
  });
});
