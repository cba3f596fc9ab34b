import * as z from "zod";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import { listing } from "../../host/replies/output.ts";
import { jsonOutput } from "../commands/program-output.ts";
import { text, textList } from "../fields.ts";
import { fitsPattern } from "../haproxy/config/parse.ts";
import { defineModule } from "../module.ts";

const CRI_O_RUN_ROOT = "/run/containers/storage/overlay-containers";

const entry = {
  id: z.string(),
  state: z.string(),
  /** From nanoseconds, to seconds. */
  createdAt: z.coerce.number().transform((time) => time / 1e9),
};
const podsShape = z.object({
  items: z.array(z.object({ ...entry, metadata: z.object({ name: z.string(), namespace: z.string() }) })),
});
const containersShape = z.object({
  containers: z.array(
    z.object({
      ...entry,
      podSandboxId: z.string(),
      metadata: z.object({ name: z.string(), attempt: z.number().default(0) }),
    }),
  ),
});

const newestFirst = (a: { createdAt: number }, b: { createdAt: number }) => b.createdAt - a.createdAt;

export const criPod = defineModule({
  name: "cri_pod",
  summary:
    "Reads a pod and its containers from the node's runtime with `crictl`, so it needs no Kubernetes API.",
  notes: `Only a pod that is ready counts, and of each container its newest run. Names match whole, where \
\`crictl --name haproxy\` would also match \`haproxy-monitor\`.

Returns \`found\` and \`up_for\`: the seconds for which all of \`containers\` have run, or 0. If found, also \`id\`, \
\`name\`, \`resolv_conf\` (where CRI-O keeps the pod's copy) and \`containers\`, by name, each with \`id\`, \
\`running\`, \`restarts\` and \`up_for\`.`,
  example: `- cri_pod: { namespace: openshift-kni-infra, name: haproxy-*, containers: [haproxy, haproxy-monitor] }
  register: pod`,
  fields: {
    namespace: text("The pod's namespace."),
    name: text("The pod's name, in which `*` stands for any text."),
    containers: textList("The containers that should be running."),
  },
  effect: "reads",
  async inspect({ namespace }, { host }) {
    const [pods, containers, clock] = await Promise.all([
      host.run(listing(sh`crictl pods --namespace ${namespace} -o json`)),
      host.run(listing(sh`crictl ps -a --label ${`io.kubernetes.pod.namespace=${namespace}`} -o json`)),
      host.run(sh`date +%s.%N`),
    ]);
    return {
      pods: jsonOutput("crictl pods", pods, podsShape).items,
      runs: jsonOutput("crictl ps", containers, containersShape).containers.sort(newestFirst),
      now: Number.parseFloat(`${clock.stdout}`),
    };
  },
  plan(args, { pods, runs, now }) {
    const fitting = pods.filter(
      ({ state, metadata: { namespace, name } }) =>
        state === "SANDBOX_READY" && namespace === args.namespace && fitsPattern(name, args.name),
    );
    if (fitting.length > 1) {
      throw new TaskFailure(
        `several pods fit ${args.name}: ${fitting.map((pod) => pod.metadata.name).join(", ")}`,
      );
    }
    const [pod] = fitting;
    if (!pod)
      return { result: { found: false, up_for: 0 }, display: { text: `No pod ${args.name} is ready` } };

    const containers = args.containers.map((name) => {
      const run = runs.find(
        ({ podSandboxId, metadata }) => podSandboxId === pod.id && metadata.name === name,
      );
      const running = run?.state === "CONTAINER_RUNNING";
      const up_for = running ? Math.max(0, Math.floor(now - run.createdAt)) : 0;
      return { name, id: run?.id ?? null, running, restarts: run?.metadata.attempt ?? 0, up_for };
    });
    return {
      result: {
        found: true,
        id: pod.id,
        name: pod.metadata.name,
        resolv_conf: `${CRI_O_RUN_ROOT}/${pod.id}/userdata/resolv.conf`,
        up_for: containers.length > 0 ? Math.min(...containers.map(({ up_for }) => up_for)) : 0,
        containers: Object.fromEntries(containers.map(({ name, ...rest }) => [name, rest])),
      },
      display: {
        table: {
          columns: ["container", "state", "restarts"],
          rows: containers.map(({ name, running, restarts }) => [
            name,
            running ? "running" : "down",
            restarts,
          ]),
        },
      },
    };
  },
});
