import * as z from "zod";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { jsonOutput } from "../../commands/program-output.ts";
import { duration, flag, integer, text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { HEALTH_WORDS, type Health, healthShape, readyzFunctions } from "./readyz.ts";

/** The kubelet copies the pod's terminationGracePeriodSeconds to this annotation of each container. */
const GRACE = "io.kubernetes.pod.terminationGracePeriod";
const containerShape = z.object({
  status: z.object({ annotations: z.record(z.string(), z.string()) }),
});

export const apiserverStop = defineModule({
  name: "apiserver_stop",
  summary: "Stops a hung API server's container with `crictl`, so that the kubelet starts it again.",
  notes: `The server gets its pod's whole grace period before it is killed. One that is shutting down gets no \
signal, since a second SIGTERM ends it at once. Nor does one that is not listening: it is starting, or finishing its \
last requests. The server is asked again just before the signal, and the task fails if its state has changed.

It takes root and \`curl\`. Returns the server's \`health\`, as \`gcp_routes\` does, and the \`grace\` in seconds.`,
  example: '- apiserver_stop: { container: "{{ container.stdout }}" }',
  fields: {
    container: text("The container's ID."),
    force: flag("Also stop a server that answers, whether it is ready or not.").default(false),
    grace: duration("How long it may take to shut down, if that is longer than its pod allows.").default(0),
    port: integer("The port of this host's API server.").default(6443),
    wait: duration("A server that gives no answer for this long is hung.").default(5),
  },
  effect: "changes",
  irreversible: true,
  async inspect({ container, port, wait }, { host }) {
    const ask = sh`${readyzFunctions}ask_readyz ${port} ${Math.max(1, wait)}`;
    const inspected = await host.run(sh`crictl inspect -o json ${container}`);
    const asked = await host.run(sh`${ask} && printf %s "$health"`);
    return {
      ask,
      annotations: jsonOutput("crictl inspect", inspected, containerShape).status.annotations,
      health: healthShape.parse(outputOf(asked, "ask the API server")),
    };
  },
  plan(args, { ask, annotations, health }) {
    const own = annotations[GRACE] ?? "";
    if (!/^\d+$/.test(own)) {
      throw new TaskFailure(`container ${args.container} has no ${GRACE}, so its time to drain is not known`);
    }
    const grace = Math.max(Number(own), Math.ceil(args.grace));
    const stoppable: Health[] = args.force ? ["hung", "failing", "ready"] : ["hung"];
    const result = { health, grace };
    if (!stoppable.includes(health)) {
      return { result, display: { text: `The API server is ${HEALTH_WORDS[health]}, and gets no signal` } };
    }
    const stop = sh`crictl stop --timeout ${grace} ${args.container}`;
    // Any time may have passed at the prompt.
    const script = sh`${ask} || exit
for state in ${stoppable}; do [ "$health" != "$state" ] || exec ${stop}; done
echo "the API server got no signal, since its state has changed to: $health" >&2; exit 1`;
    return { result, changes: [{ kind: "command", subject: stop.text, script }] };
  },
});
