import { afterAll, beforeAll, expect, test } from "vitest";
import { type LabCluster, startCluster } from "../../lab/cluster/start.ts";
import { until } from "../../lab/lab.ts";
import { configMap, deployment, Namespace, namespace, setData } from "./fixture.ts";

// Repairs as operators write them, where controllers have a say in the outcome.

let cluster: LabCluster;
beforeAll(async () => {
  cluster = await startCluster({ pods: true, nodes: 1 });
});
afterAll(() => cluster?.lab.stop());

function statefulSet(name: string, spec = {}) {
  const { spec: common, ...rest } = deployment(name, { image: cluster.image });
  return { ...rest, kind: "StatefulSet", spec: { ...common, ...spec } };
}

const podsOf = async (at: Namespace) => (await at.get("pods")).items;
const uidsOf = async (at: Namespace) => (await podsOf(at)).map(({ metadata }) => metadata.uid);

test("a StatefulSet keeps the pods that it adopted, and gets past a pod that never starts", async () => {
  const at = await Namespace.create(cluster, statefulSet("db"));
  await at.kubectl("rollout status sts/db --timeout 90s");
  const uids = await uidsOf(at);
  const db = { kind: "StatefulSet", namespace, name: "db", wait: true };
  await at.apply(
    [
      { k8s: { ...db, state: "absent", delete_options: { propagationPolicy: "Orphan" } } },
      { k8s: { ...db, definition: statefulSet("db") } },
      { fail: {} },
    ],
    1,
  );
  expect(await uidsOf(at)).toEqual(uids);

  const definition = {
    spec: { template: { spec: { containers: [{ name: "db", image: "lab.invalid/no" }] } } },
  };
  expect(await at.apply([{ k8s: { ...db, definition, wait_timeout: 5 } }], 1)).toContain("lab.invalid/no");
  const [{ spec, status }] = await podsOf(at);
  expect([spec.containers[0].image, status.phase]).toEqual([cluster.image, "Running"]);
});

test("an object that is being deleted counts neither as ready, nor as present, nor as gone", async () => {
  // It does not trap TERM, so it stays ready for its whole grace period.
  const slow = { image: cluster.image, command: ["sleep", "9999"] };
  const held = (name) => ({ ...configMap(name, {}), metadata: { name, finalizers: ["test/hold"] } });
  const at = await Namespace.create(
    cluster,
    statefulSet("web", deployment("web", slow, 1, { terminationGracePeriodSeconds: 6 }).spec),
    held("held"),
  );
  await at.kubectl("delete cm/held --wait=false");
  await at.kubectl("rollout status sts/web --timeout 90s");
  const [old] = await uidsOf(at);
  const pods = { kind: "Pod", namespace, label_selectors: ["app=web"] };
  const map = { kind: "ConfigMap", namespace, name: "held", wait_timeout: 1 };
  const shown = await at.apply([
    { k8s: { ...pods, state: "absent" } },
    { k8s_info: { ...pods, wait: true, wait_timeout: 60 }, register: "new" },
    { assert: { that: `new.resources[0].metadata.uid != '${old}'` } },
    { k8s: { ...map, state: "absent" } },
    { k8s: map, register: "present", ignore_errors: true },
    { assert: { that: "present is failed" } },
    { k8s: { ...map, definition: { metadata: { finalizers: null } }, wait: true } },
  ]);
  expect(shown).toMatch(/Warning: .*held is being deleted, but it is still there/);
  expect(await at.get("cm/held")).toBeUndefined();
});

test("a role that may only read and patch can take its change back", async () => {
  const at = await Namespace.create(
    cluster,
    configMap("app", { a: "1" }),
    deployment("web", { image: cluster.image }, 0),
  );
  await at.kubectl("create role fix --verb get,patch --resource cm,deploy");
  await at.kubectl("create rolebinding fix --role fix --user bob");
  const impersonate_user = "bob";
  await at.apply([
    { k8s: { ...setData("app", { a: "2", b: "2" }).k8s, impersonate_user } },
    { k8s_restart: { namespace, name: "web", impersonate_user } },
  ]);
  expect(await at.rollback(3)).toMatch(/What started while .*app was in place could not be listed/s);
  expect((await at.get("cm/app")).data).toEqual({ a: "1" });
});

test("an undo whose host has no list of the earlier pods says that it could not look", async () => {
  const envFrom = [{ configMapRef: { name: "app" } }];
  const at = await Namespace.create(
    cluster,
    configMap("app", { a: "1" }),
    deployment("web", { image: cluster.image, envFrom }),
  );
  await at.kubectl("rollout status deploy/web --timeout 90s");
  await at.apply([setData("app", { a: "2" })]);
  await cluster.master.sh("find /var/lib/runbook -name '*.readers-before' -print -delete | grep .");
  expect((await at.rollback(3)).replace(/\s+/g, " ")).toContain("could not be listed: the host had no room");
});

test("an undo does not claim pods that stay on the undone template, or a workload that is gone", async () => {
  const at = await Namespace.create(
    cluster,
    statefulSet("db", { updateStrategy: { type: "OnDelete" } }),
    deployment("web", { image: cluster.image }, 0),
  );
  const imageNow = async () => (await podsOf(at))[0]?.spec.containers[0].image;
  await at.kubectl("wait sts/db --for=jsonpath={.status.readyReplicas}=1 --timeout 90s");
  const definition = {
    spec: { template: { spec: { containers: [{ name: "db", image: cluster.otherImage }] } } },
  };
  await at.apply([
    { k8s: { kind: "StatefulSet", namespace, name: "db", definition } },
    { k8s_restart: { namespace, name: "web" } },
  ]);
  await at.kubectl("delete pod/db-0 deploy/web");
  await until(async () => (await imageNow()) === cluster.otherImage, "the pod of the new template");

  const shown = await at.rollback(3);
  expect(shown).toMatch(/web +nothing to undo\s+it has been deleted/);
  expect(shown.replace(/\s+/g, " ")).toContain(
    "pods of the undone template, as its update strategy is OnDelete",
  );
  await at.kubectl("delete pod/db-0");
  await until(async () => (await imageNow()) === cluster.image, "the pod of the old template");
  await at.rollback();
});

test("what controllers fill in is no conflict, and what the server will not take back is marked", async () => {
  const lossy = { replicas: 0, persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } };
  const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  const storageClassName = "growing";
  const at = await Namespace.create(
    cluster,
    configMap("app", { a: "1" }),
    statefulSet("db", lossy),
    {
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: { name: storageClassName },
      provisioner: "lab.test/none",
      allowVolumeExpansion: true,
    },
    {
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: "data" },
      spec: {
        accessModes: claim.accessModes,
        storageClassName,
        capacity: { storage: "1Gi" },
        hostPath: { path: "/srv" },
      },
    },
    {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: "data" },
      spec: { ...claim, storageClassName },
    },
  );
  const annotations = { "kubernetes.io/service-account.name": "default" };
  const clusterRoleSelectors = [{ matchLabels: { "rbac.authorization.k8s.io/aggregate-to-view": "true" } }];
  const definition = [
    { kind: "Secret", metadata: { name: "token", annotations }, type: "kubernetes.io/service-account-token" },
    { kind: "ClusterRole", metadata: { name: "lab:all" }, aggregationRule: { clusterRoleSelectors } },
  ];
  await at.apply([{ k8s: { namespace, definition } }]);
  expect((await at.get("secret/token")).data).toHaveProperty("token");
  await at.rollback();
  expect(await at.kubectl("get secret/token clusterrole/lab:all --ignore-not-found")).toBe("");

  await at.kubectl("wait pvc/data --for jsonpath={.status.phase}=Bound");
  const grown = { spec: { resources: { requests: { storage: "2Gi" } } } };
  const plan = await at.apply(
    [
      { k8s: { kind: "ConfigMap", namespace, name: "app", definition: { immutable: true } } },
      { k8s: { kind: "pvc", namespace, name: "data", definition: grown } },
      { k8s: { kind: "sts", namespace, name: "db", state: "absent" } },
    ],
    0,
    "--dry-run",
  );
  expect(plan).toMatch(/cannot be made mutable.*cannot shrink.*volumes of its pods go too/s);
  const misspelt = { k8s: { kind: "Secret", namespace, name: "db", definition: { stringdata: { a: "1" } } } };
  expect(await at.apply([misspelt], 1)).toContain('unknown field "stringdata"');
});

test("a run through two hosts holds the objects of both, and its pods do not keep the undone configuration", async () => {
  const container = {
    image: cluster.image,
    command: ["sh", "-c", 'echo "mode is $MODE"; trap "exit 0" TERM; sleep 9999 & wait'],
    envFrom: [{ configMapRef: { name: "web" } }],
  };
  const at = await Namespace.create(cluster, configMap("web", { MODE: "old" }), deployment("web", container));
  await at.kubectl("rollout status deploy/web --timeout 90s");
  const patch = [{ op: "add", path: "/spec/template/spec/containers/0/image", value: cluster.otherImage }];
  const objects =
    "{{ held.resources | map(attribute='metadata.annotations') | map(attribute='runbook/objects') | unique | list | length }}";
  const [other] = cluster.nodes;
  const [, file] = await at.playbook([
    { ...setData("web", { MODE: "new" }), when: `inventory_hostname == '${other.name}'` },
    {
      when: `inventory_hostname != '${other.name}'`,
      block: [
        { k8s_json_patch: { kind: "Deployment", namespace, name: "web", patch, wait: true } },
        {
          k8s_info: { kind: "Lease", label_selectors: ["app.kubernetes.io/managed-by=runbook"] },
          register: "held",
        },
        { debug: { msg: `${objects} objects are held` } },
      ],
    },
  ]);
  expect(await at.runbook(["apply", file, "-i", `${cluster.master.name},${other.name}`])).toContain(
    "2 objects are held",
  );
  await at.rollback();
  const logs = (await podsOf(at)).map(({ metadata }) => at.kubectl(`logs ${metadata.name}`));
  expect(await Promise.all(logs)).toEqual(["mode is old\n"]);
});
