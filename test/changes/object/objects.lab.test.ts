import { afterAll, beforeAll, expect, test } from "vitest";
import { type LabCluster, startCluster } from "../../lab/cluster/start.ts";
import { keys, until } from "../../lab/lab.ts";
import { configMap, deployment, Namespace, namespace, setData } from "./fixture.ts";

// A real API server with no controllers. What needs pods is in pods.slow.test.ts.

let cluster: LabCluster;
beforeAll(async () => {
  cluster = await startCluster({ nodes: 1 });
});
afterAll(() => cluster?.lab.stop());

const pod = (name: string, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, ...metadata },
  spec: { containers: [{ name, image: "any" }] },
});

test("an edit is previewed by the server, and its undo leaves a colleague's edits elsewhere", async () => {
  const env = [
    { name: "A", value: "1" },
    { name: "B", value: "2" },
  ];
  const at = await Namespace.create(cluster, deployment("web", { image: "one", env }, 0));
  const containers = [
    { name: "web", image: "two", env: [{ name: "A", $patch: "delete" }], ports: [{ containerPort: 80 }] },
  ];
  const definition = {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "web", namespace },
    spec: { template: { spec: { containers } } },
  };
  const before = await at.get("deploy/web");
  const tasks = [{ "kubernetes.core.k8s": { definition } }];
  const preview = await at.apply(tasks, 0, "--dry-run");
  expect(preview).toMatch(/- +image: one.*\+ +image: two/s);
  // A default that only the server knows.
  expect(preview).toMatch(/\+ +protocol: TCP/);
  expect(preview).not.toMatch(/generation|resourceVersion|managedFields/);
  expect(await at.get("deploy/web")).toEqual(before);

  await at.apply(tasks);
  await at.kubectl("set env deploy/web C=3");
  await at.patch("deploy/web", { spec: { minReadySeconds: 7 } });
  // No controller will ever report on it.
  const { generation } = (await at.get("deploy/web")).metadata;
  await at.patch("deploy/web --subresource status", {
    status: { observedGeneration: generation + 1 },
  });
  await at.rollback();
  const { spec } = await at.get("deploy/web");
  expect(spec.minReadySeconds).toBe(7);
  expect(spec.template.spec.containers).toEqual([
    { ...before.spec.template.spec.containers[0], env: [...env, { name: "C", value: "3" }] },
  ]);
});

test("a field that has changed again is a conflict, until the undo is forced", async () => {
  const at = await Namespace.create(cluster, configMap("app", { a: "1", b: "1" }));
  await at.apply([setData("app", { a: "2" }), setData("app", { a: "3", c: "new" })]);
  expect(await at.rollback(0, "--dry-run")).not.toContain("conflict");
  await at.patch("cm/app", { data: { a: "theirs", b: "theirs" } });
  expect(await at.rollback(3)).toContain("data.a changed since");
  expect((await at.get("cm/app")).data).toEqual({ a: "theirs", b: "theirs", c: "new" });
  await at.rollback(0, "--force");
  expect((await at.get("cm/app")).data).toEqual({ a: "1", b: "theirs" });
});

test("only the very object that the run created is deleted, and a deleted one comes back", async () => {
  const at = await Namespace.create(cluster, configMap("old", { a: "1" }));
  await at.apply([
    setData("old", { a: "2" }),
    { k8s: { kind: "cm", namespace, name: "old", state: "absent", wait: true } },
    setData("ours", { a: "1" }),
    setData("taken", { a: "1" }),
    {
      k8s: { kind: "ConfigMap", namespace, generate_name: "made-", definition: { data: { a: "1" } } },
      register: "made",
    },
    { k8s_info: { kind: "ConfigMap", namespace, name: "{{ made.result.metadata.name }}" }, register: "read" },
    { assert: { that: ["read.resources | length == 1", "made.method == 'create'"] } },
  ]);
  await at.kubectl("delete cm/taken");
  await at.put(configMap("taken", { a: "1" }));
  await at.rollback();
  expect(await at.kubectl("get cm -o name")).toBe("configmap/old\nconfigmap/taken\n");
  expect((await at.get("cm/old")).data).toEqual({ a: "1" });
});

test("a pod that is replaced while the operator reads the prompt, or before a resume, is not touched", async () => {
  const at = await Namespace.create(cluster, pod("web-0"), pod("web-1", { finalizers: ["test/hold"] }));
  const replace = async (name) => {
    await at.kubectl(`delete pod/${name} --ignore-not-found`);
    await at.put(pod(name));
    return (await at.get(`pod/${name}`)).metadata.uid;
  };
  const remove = (name) => ({
    k8s: { kind: "Pod", namespace, name, state: "absent", wait: true, wait_timeout: 1 },
  });
  const terminal = cluster.lab.runbookInTerminal(await at.playbook([remove("web-0")]), at.env);
  await terminal.waitFor("Go ahead?");
  const first = await replace("web-0");
  terminal.type(`y${keys.enter}`);
  expect(await terminal.exited, terminal.text()).toBe(0);
  expect((await at.get("pod/web-0")).metadata.uid).toBe(first);

  expect(await at.apply([remove("web-1")], 1, "--on-failure", "keep")).toContain("finalizers test/hold");
  await at.patch("pod/web-1", { metadata: { finalizers: null } });
  const second = await replace("web-1");
  await at.runbook(["resume"]);
  expect((await at.get("pod/web-1")).metadata.uid).toBe(second);
});

test("a Secret's values are on no screen and in no journal, and are restored", async () => {
  const values = ["first-value", "second-value", "third value"];
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "db" }, stringData: { a: values[0] } };
  const at = await Namespace.create(cluster, secret, { ...secret, metadata: { name: "other" } });
  const shown = [
    await at.apply(
      [
        {
          k8s: { kind: "Secret", namespace, name: "db", definition: { stringData: { a: values[1] } } },
          register: "set",
        },
        { debug: { var: "set" } },
        { k8s_info: { kind: "Secret", namespace }, register: "all" },
        { debug: { msg: "{{ all.resources[1].data.a | b64decode }}" } },
        { k8s: { kind: "Secret", namespace, name: "other", state: "absent" } },
        {
          k8s: { kind: "Secret", namespace, name: "db", definition: { data: { a: values[2] } } },
          ignore_errors: true,
        },
      ],
      0,
      "-v",
    ),
    await at.rollback(),
    await cluster.lab.operator.sh(`find ${at.state} -type f -exec cat {} +`),
  ].join("\n");
  expect(shown).toContain("data.a");
  for (const text of values.flatMap((one) => [one, btoa(one)])) expect(shown).not.toContain(text);
  for (const name of ["db", "other"])
    expect((await at.get(`secret/${name}`)).data).toEqual({ a: btoa(values[0]) });
});

test("a run that goes through another host keeps off an object, but not off others", async () => {
  const at = await Namespace.create(cluster, configMap("app", { a: "1" }));
  const {
    master,
    nodes: [other],
    lab,
  } = cluster;
  const hold = { probe: "touch /run/holding; until rm /run/enough; do sleep 0.1; done" };
  const first = lab.startRunbook(
    [...(await at.playbook([setData("app", { a: "2" }), hold])), "--yes"],
    at.env,
  );
  await until(async () => (await master.run("test -e /run/holding")).code === 0, "the first run");
  const through = (task) => at.playbook([task], { on: other.name });
  expect(await at.runbook(await through(setData("app", { b: "1" })), 4)).toMatch(
    /held by root.*is changing ConfigMap/s,
  );
  await at.runbook(await through(setData("free", { b: "1" })));
  await master.write("/run/enough", "");
  expect((await first.done).code).toBe(0);
  expect(await at.kubectl("get leases -A -l app.kubernetes.io/managed-by=runbook -o name")).toBe("");

  // The two changed different fields, so they can be undone in either order.
  const ids = [first.stdout, await at.runbook(await through(setData("app", { b: "1" })))].map(
    (text) => /run (\S+)/.exec(text)[1],
  );
  for (const id of ids) await at.rollback(0, id);
  expect((await at.get("cm/app")).data).toEqual({ a: "1" });
});

test("a cordon and its uncordon are not in force, and a cordon that was there before stays", async () => {
  const at = await Namespace.create(cluster);
  const { name } = cluster.nodes[0];
  const set = (state) => ({ k8s_drain: { name, state } });
  expect(await at.apply([set("drain"), set("uncordon")], 0, "--dry-run")).toMatch(
    /\+ +unschedulable.*- +unschedulable/s,
  );
  const shown = await at.apply([set("drain"), set("uncordon")]);
  expect(shown).toContain("changed back by the run");
  expect(shown).not.toMatch(/in force|runbook rollback/);
  const { resourceVersion } = (await at.get(`node/${name}`)).metadata;
  await at.rollback();
  expect((await at.get(`node/${name}`)).metadata.resourceVersion).toBe(resourceVersion);

  await at.kubectl(`cordon ${name}`);
  await at.apply([set("drain"), { fail: {} }], 1);
  expect((await at.get(`node/${name}`)).spec.unschedulable).toBe(true);
  await at.kubectl(`uncordon ${name}`);
});

test("one file brings a kind and its object, and a 64-bit number survives an undo", async () => {
  const at = await Namespace.create(cluster);
  await cluster.lab.operator.write(
    "/root/templates/queues.yaml",
    `# Two documents
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: queues.lab.test }
spec:
  group: lab.test
  scope: Namespaced
  names: { kind: Queue, plural: queues }
  versions:
    - { name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } } }
---
apiVersion: lab.test/v1
kind: Queue
metadata: { name: jobs, namespace: {{ ns }} }
spec: { offset: 9007199254740993, depth: 1 }
`,
  );
  const tasks = [{ k8s: { template: "queues.yaml" } }];
  expect(await at.apply(tasks, 0, "--dry-run")).toContain("not tried out");
  const [, created] = /run (\S+)/.exec(await at.apply(tasks));
  await at.apply([
    {
      k8s: {
        api_version: "lab.test/v1",
        kind: "Queue",
        namespace,
        name: "jobs",
        definition: { spec: { depth: 2 } },
      },
    },
  ]);
  await at.rollback();
  expect(await at.kubectl("get queue/jobs -o jsonpath={.spec}")).toBe(
    '{"depth":1,"offset":9007199254740993}',
  );

  await at.put({ apiVersion: "lab.test/v1", kind: "Queue", metadata: { name: "theirs" } });
  expect(await at.rollback(3, created)).toMatch(/would also delete Queue \S+theirs/);
  await at.kubectl("delete queue/theirs");
  await at.rollback(0, created);
  expect(await at.get("crd/queues.lab.test")).toBeUndefined();
});
