import { KUBECTL, NODE, NAMESPACE as namespace } from "../../../lab/cluster/tenant-objects.ts";
import { ClusterDraft, type Stored } from "./cluster-draft.ts";
import type { Task, Writer } from "./draft.ts";
import { failing } from "./failing-tasks.ts";
import type { Family, Subject } from "./generate.ts";

type ClusterWriter = Writer<ClusterDraft>;

const WEB = { api_version: "apps/v1", kind: "Deployment", namespace, name: "web" };
/** Every task waits for its pods, or the next edit would race with their start. */
const WAIT = { wait: true, wait_timeout: 60 };

const dataOf = (kind: Stored["kind"], data: object) => ({
  [kind === "Secret" ? "stringData" : "data"]: data,
});

/** Sets one key, in any of the ways that leave the other keys alone. */
function setKey(draft: ClusterDraft, { kind, name }: Stored, key: string): Task {
  const { dice } = draft;
  const looped = dice.chance(0.2);
  const value = looped ? "is {{ item }}" : `is ${draft.value()}`;
  const k8s = { kind, namespace, name, definition: dataOf(kind, { [key]: value }) };
  const server_side_apply = { field_manager: `site-${draft.number()}`, force_conflicts: true };
  const where =
    kind === "Secret" ? { path: "/stringData", value: { [key]: value } } : { path: `/data/${key}`, value };
  const patch = [{ op: "add", ...where }];
  const task = dice.pick([
    { k8s },
    { k8s: { ...k8s, state: "patched", merge_type: ["merge"] } },
    { k8s: { ...k8s, apply: true, server_side_apply } },
    { k8s_json_patch: { kind, namespace, name, patch } },
  ]);
  return { ...task, ...(looped && { loop: [draft.number(), draft.number()] }) };
}

const configure = (draft: ClusterDraft): Task => {
  draft.isEdited = true;
  return draft.dice.chance(0.6)
    ? setKey(draft, { kind: "ConfigMap", name: "web" }, "MODE")
    : setKey(draft, { kind: "Secret", name: "login" }, "PASSWORD");
};

const create: ClusterWriter = (draft) => {
  const { dice } = draft;
  const kind = dice.pick(["ConfigMap", "Secret"] as const);
  // It may take the name of one that an earlier task deleted.
  const isFree = !draft.stored.some((one) => one.kind === kind && one.name === "old");
  const name = isFree ? "old" : `new-${draft.number()}`;
  const k8s = { kind, namespace, definition: dataOf(kind, { key: `is ${draft.value()}` }) };
  if (!isFree && dice.chance(0.35))
    return { k8s: { ...k8s, generate_name: `${name}-` }, ...dice.maybe(0.3, { loop: [1, 2] }) };
  draft.stored.push({ kind, name });
  return { k8s: { ...k8s, name, ...dice.maybe(0.3, { apply: true }) } };
};

const edit: ClusterWriter = (draft) => {
  const { dice } = draft;
  const object = dice.pick(draft.stored);
  if (!object) return undefined;
  if (dice.chance(0.7)) return setKey(draft, object, dice.pick(["key", "note"]));
  const definition = dataOf(object.kind, { only: `is ${draft.value()}` });
  return { k8s: { ...object, namespace, definition, force: true } };
};

const remove: ClusterWriter = (draft) => {
  const object = draft.dice.pick(draft.stored);
  draft.stored = draft.stored.filter((one) => one !== object);
  return object && { k8s: { ...object, namespace, state: "absent", ...draft.dice.maybe(0.3, WAIT) } };
};

/** A writer for the workload, for as long as that is there. */
const forWeb =
  (write: ClusterWriter): ClusterWriter =>
  (draft) =>
    draft.replicas === undefined ? undefined : write(draft);

function replacingPods(draft: ClusterDraft, task: Task): Task {
  draft.isEdited = draft.isMixed = false;
  return task;
}

const restartWeb = (wait_timeout = 60) => ({ k8s_restart: { namespace, name: "web", wait_timeout } });

const restart = forWeb((draft) => replacingPods(draft, restartWeb()));

const editAndRestart = forWeb((draft) => [configure(draft), replacingPods(draft, restartWeb())]);

const editTemplate = forWeb((draft) => {
  const value = `is ${draft.value()} ${draft.number()}`;
  const patch = [{ op: "replace", path: "/spec/template/spec/containers/0/env/0/value", value }];
  const containers = [{ name: "web", env: [{ name: "TIER", value }] }];
  const task = draft.dice.pick([
    { k8s_json_patch: { ...WEB, ...WAIT, patch } },
    { k8s: { ...WEB, ...WAIT, definition: { spec: { template: { spec: { containers } } } } } },
  ]);
  return replacingPods(draft, task);
});

function scaleTo(draft: ClusterDraft, replicas: number): Task {
  const task = { k8s_scale: { ...WEB, ...WAIT, replicas } };
  const was = draft.replicas;
  draft.replicas = replicas;
  if (replicas === 0 || was === 0) return replacingPods(draft, task);
  draft.isMixed ||= draft.isEdited;
  return task;
}

const scale = forWeb((draft) => scaleTo(draft, draft.dice.pick(draft.isMixed ? [0, 2] : [0, 1, 2, 2])));

/** The pods take an edit up, which comes before their end or after. */
const editAndCycle = forWeb((draft) => {
  const replicas = draft.replicas || 1;
  const first = draft.dice.chance(0.5)
    ? [configure(draft), scaleTo(draft, 0)]
    : [scaleTo(draft, 0), configure(draft)];
  return [...first, scaleTo(draft, replicas)];
});

const removeWeb = forWeb((draft) => {
  if (draft.hasHandler || draft.dice.chance(0.5)) return undefined;
  draft.replicas = undefined;
  return { k8s: { ...WEB, ...WAIT, state: "absent" } };
});

const node = (state: string) => ({ k8s_drain: { name: NODE, state } });

const cordon: ClusterWriter = ({ dice }) =>
  dice.chance(0.3)
    ? { ...node("{{ item }}"), loop: ["cordon", "uncordon"] }
    : node(dice.pick(["cordon", "uncordon"]));

const drain = forWeb((draft) => {
  const { dice } = draft;
  const delete_options = { wait_timeout: 60, ...dice.maybe(0.3, { disable_eviction: true }) };
  draft.isMixed ||= draft.isEdited && draft.replicas === 2;
  return [
    { k8s_drain: { name: NODE, delete_options } },
    { k8s_info: { ...WEB, ...WAIT } },
    ...(dice.chance(0.6) ? [node("uncordon")] : []),
  ];
});

const editAndDrain = forWeb((draft) => [configure(draft), drain(draft)].flat());

const inLedger = (script: string) => ({
  k8s_exec: { namespace, pod: "ledger", command: `sh -c '${script}'` },
});

/** The undo takes the last entry off the ledger, so an entry or an undo made twice would show. */
const append: ClusterWriter = (draft) => {
  const looped = draft.dice.chance(0.3);
  return {
    ...inLedger(`echo ${looped ? "{{ item }}" : draft.number()} >> $LEDGER`),
    undo: `${KUBECTL} exec ledger -- sh -c 'sed -i \\$d $LEDGER'`,
    ...(looped && { loop: [draft.number(), draft.number()] }),
  };
};

const handler = forWeb((draft) => {
  draft.hasHandler = true;
  return restartWeb();
});

const objects: Subject<ClusterDraft> = {
  writers: [create, create, edit, edit, remove, configure, append],
  handler,
};
const workload: Subject<ClusterDraft> = {
  writers: [
    configure,
    configure,
    restart,
    editAndRestart,
    editTemplate,
    scale,
    scale,
    editAndCycle,
    removeWeb,
  ],
  handler,
};
const nodes: Subject<ClusterDraft> = { writers: [drain, drain, editAndDrain, cordon, append], handler };

const WEB_MAP = { kind: "ConfigMap", namespace, name: "web" };

const FAILURES: ((draft: ClusterDraft) => Task)[] = [
  () => ({ fail: { msg: "as planned" } }),
  () => ({ k8s_json_patch: { ...WEB_MAP, patch: [{ op: "test", path: "/data/OTHER", value: "other" }] } }),
  // The server refuses the key.
  (draft) => ({
    k8s: {
      kind: "Secret",
      namespace,
      name: "login",
      definition: { stringData: { "a b": `is ${draft.value()}` } },
    },
  }),
  () => ({ ...inLedger("exit 3"), undo: "exit 0" }),
  () => ({ k8s_scale: { ...WEB, name: "missing", replicas: 1 } }),
];

/** New pods cannot start without their ConfigMap. */
const breakWeb: ClusterWriter = (draft) => {
  if (!draft.replicas) return undefined;
  draft.mustBeUndone = true;
  return [{ k8s: { ...WEB_MAP, state: "absent" } }, failing(draft, restartWeb(2))];
};

export const CLUSTER_FAMILY: Family<ClusterDraft> = {
  newDraft: (dice) => new ClusterDraft(dice),
  // Each has writers that need no workload.
  themes: [
    [objects],
    [workload],
    [workload],
    [workload, objects],
    [workload, nodes],
    [workload, nodes, objects],
  ],
  failure: (draft) => failing(draft, draft.dice.pick(FAILURES)(draft)),
  breakdown: breakWeb,
};
