import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { type Command, sh } from "../../../base/shell.ts";
import type { HostReader } from "../../../host/reader.ts";
import { healthyOthers, readCluster } from "../../etcd/cluster.ts";
import { DEFAULT_UNIT } from "../../etcd/etcdctl.ts";
import { duration, oneOf, textList } from "../../fields.ts";
import { type Context, defineModule } from "../../module.ts";
import { isDue, stateOf, withinField } from "../certificate.ts";
import { readFiles } from "../files.ts";
import { RECORD_FUNCTIONS } from "../records.ts";
import { readServed } from "../served.ts";
import { COMPONENT_FUNCTIONS, COMPONENTS, type Component, findComponents, withServed } from "./components.ts";

const ANSWER_SECONDS = 10;

/** Only `path` sees the files that a dry run has planned, which it gives the time of the planning. */
async function newerInDryRun(host: HostReader, { files, started = Number.POSITIVE_INFINITY }: Component) {
  const found = await Promise.all(files.map((path) => host.path(path, { follow: true })));
  return files.filter((_, at) => (found[at]?.mtime ?? 0) > started);
}

/** Where the other members listen, provided that all of them serve. A member that is down needs none of them. */
async function otherMembers(host: HostReader, { unit }: Component, serves: boolean): Promise<string[]> {
  const access = { unit: unit ?? DEFAULT_UNIT, timeout: serves ? ANSWER_SECONDS : 3 };
  const cluster = await readCluster(host, access).catch((error: unknown) => {
    if (serves || !(error instanceof TaskFailure)) throw error;
  });
  if (!cluster || !(serves || cluster.own?.healthy)) return [];
  const others = healthyOthers(cluster, "restart etcd");
  return others.flatMap(({ url }) => /^https:\/\/([^/]+)/.exec(url)?.[1] ?? []);
}

async function inspectComponent(name: string, within: number, context: Context) {
  const { host, dryRun } = context;
  const [{ components, kubeletRuns }, { now }] = await Promise.all([
    findComponents(host, [name]),
    readFiles(context, [], []),
  ]);
  if (!components[0]) return undefined;
  const component = await withServed(host, components[0], ANSWER_SECONDS);
  const { kind, state, served } = component;
  const x509 = served?.found?.x509;
  const newer = [...component.newer, ...(dryRun ? await newerInDryRun(host, component) : [])];
  const isNeeded =
    newer.length > 0 ||
    (x509 !== undefined && isDue(x509, { now, within })) ||
    (kind === "unit" && state === "down");
  if (kind === "other" && isNeeded)
    throw new TaskFailure(
      `${name} is not one process of a systemd unit or a static pod, so restart it by hand`,
    );
  if (kind === "pod" && !kubeletRuns && (isNeeded || state === "down"))
    throw new TaskFailure(`the kubelet does not run, so nothing would start ${name} again`);
  const serves = x509 !== undefined && stateOf(x509, { now, within }) !== "expired";
  const members = isNeeded && name === "etcd" && !dryRun ? await otherMembers(host, component, serves) : [];
  return { component, isNeeded, members, now };
}

/** A refusal by the script would count as a failed restart, which a rollback repeats. So this comes first. */
async function requireAnother(host: HostReader, name: string, others: string[], now: number) {
  for (const other of others) {
    const { found } = await readServed(host, other, ANSWER_SECONDS);
    if (found && stateOf(found.x509, { now, within: 0 }) !== "expired") return;
  }
  if (others.length > 0)
    throw new TaskFailure(`cannot restart ${name}, as none serves at ${others.join(", ")}`);
}

/** Any time may pass at the prompt, so the script looks again. */
function guard(name: string, members: string[], others: string[]): Command {
  if (members.length > 0)
    return sh`for other in ${members}; do serves "$other" || give_up "etcd was not restarted, as the member at $other does not serve"; done`;
  if (others.length === 0) return sh`:`;
  const refusal = `${name} was not restarted, as none serves at ${others.join(", ")}`;
  return sh`found=; for other in ${others}; do serves "$other" && found=yes && break; done; [ -n "$found" ] || give_up ${refusal}`;
}

export const controlPlaneRestart = defineModule({
  name: "control_plane_restart",
  summary:
    "Restarts etcd or a program of the control plane, if it started before its certificates were written.",
  notes: `It also restarts one that serves a certificate that is due, and a unit that has failed. A unit that was stopped \
stays so. A static pod's process gets TERM, and KILL after 90 seconds, and the kubelet starts it again: that needs \
neither the API nor \`crictl\`, and the manifest stays in place. The task ends when the program has started anew, and does \
not wait until it is ready, which an etcd without a quorum never is.

An etcd that serves, or shows a certificate that is in date, is restarted only while all the other members serve. A rollback restarts the \
program again on the restored files, and waits for a server that was serving to do so again. It too leaves such a server \
alone unless the others serve.`,
  example: "- control_plane_restart: { name: kube-scheduler }",
  fields: {
    name: oneOf(COMPONENTS, "The program. It is passed over if the host does not have it."),
    others: textList(
      "Other servers, as `HOST:PORT`, of which one must serve a certificate that is in date.",
    ).default([]),
    within: withinField,
    wait: duration("How long it may take to stop and start.").default(360),
  },
  effect: "changes",
  reloads: () => true,
  async inspect({ name, within, others }, context) {
    const found = await inspectComponent(name, within, context);
    if (found?.isNeeded && !context.dryRun) await requireAnother(context.host, name, others, found.now);
    return found;
  },
  plan({ name, others, wait }, found) {
    if (!found?.isNeeded) return { result: {} };
    const { unit, endpoint } = found.component;
    const [functions, seconds] = [sh`${RECORD_FUNCTIONS}${COMPONENT_FUNCTIONS}`, Math.ceil(wait)];
    const mayRestart = guard(name, found.members, others);
    // Another server may have gone down by the time of a rollback.
    const mayRestartAgain = endpoint ? sh`if serves ${endpoint}; then ${mayRestart}; fi` : sh`:`;
    const change = {
      kind: "command",
      subject: unit ? `systemctl restart ${unit}` : `restart the static pod ${name}`,
      script: sh`${functions}${mayRestart}\nrestart ${name} ${seconds}`,
      undo: "reload",
      reload: sh`${functions}${mayRestartAgain}\nrestart_again ${name} ${seconds} ${endpoint ?? []}`,
    } as const;
    return { result: {}, changes: [change] };
  },
});
