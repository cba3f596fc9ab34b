import { TaskFailure } from "../../base/errors/task-failure.ts";
import type { Command } from "../../base/shell.ts";
import type { PlannedCommand } from "../../changes/command/change.ts";
import { core } from "../../changes/object/metadata.ts";
import type { HostReader, Shell } from "../../host/reader.ts";
import { type ArgsOf, text } from "../fields.ts";
import { apiOf, kubectlFields, pathOfPod, podOf } from "../kubernetes/pods/pod.ts";
import { PodShell } from "../kubernetes/pods/shell.ts";
import { accessFields, type Client, withEtcdctl } from "./etcdctl.ts";
import { isEtcd } from "./pods/find.ts";

/** More than a read's own limits add up to, and just under a task's. */
const READ_SECONDS = 45;
const CHANGE_SECONDS = 590;

export const reachFields = {
  ...accessFields,
  pod: text("`NAMESPACE/NAME` of a pod, whose member is meant in place of the host's.").optional(),
  ...kubectlFields,
};

/** Where a member's scripts run: on its host, or in its pod. */
export interface Place {
  shell: Shell;
  pod?: PodShell;
}

export async function reach(host: HostReader, args: Partial<ArgsOf<typeof reachFields>>): Promise<Place> {
  if (!args.pod) return { shell: host };
  const [, namespace, name] = /^([^/]+)\/([^/]+)$/.exec(args.pod) ?? [];
  if (!name) throw new TaskFailure(`pod must be NAMESPACE/NAME, not ${args.pod}`);
  const api = await apiOf(host, args);
  const object = await api.get({ ...core("Pod", namespace), name });
  if (!object) throw new TaskFailure(`there is no Pod ${args.pod}`);
  const found = podOf(object, isEtcd);
  if (!found || found.down)
    throw new TaskFailure(`Pod ${args.pod} ${found?.down ?? "has no container of etcd"}`);
  const pod = new PodShell(api, found);
  const shell: Shell = {
    run: (script) => pod.read((command) => host.run(command), script, READ_SECONDS),
    // No other login would see more of a pod.
    identity: async () => ({ ...(await host.identity()), uid: 0 }),
  };
  return { shell, pod };
}

/** A change that calls the functions of etcdctl.sh where the member is. It is safe to repeat. */
export function etcdctlChange(
  { client, pod }: { client: Client; pod?: PodShell },
  subject: string,
  script: Command,
): PlannedCommand {
  const whole = withEtcdctl(client, script);
  return {
    kind: "command",
    subject: pod ? `in Pod ${pathOfPod(pod.pod)}: ${subject}` : subject,
    script: pod ? pod.change(whole, CHANGE_SECONDS) : whole,
    repeatable: true,
  };
}
