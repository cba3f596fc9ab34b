import { expect } from "vitest";
import type { NodeLab } from "../lab/incidents/nodes/cluster.ts";
import type { LabHost } from "../lab/lab.ts";
import { operatorAt } from "./operator.ts";

/** What the daemons and `runbook` itself write. */
const VOLATILE =
  /^\/(run|tmp|dev|root\/\.kube|var\/(log|cache|lib\/(kubelet|containerd|cni|etcd|runbook)))\b/;

const filesOf = async (host: LabHost) =>
  Object.entries(await host.snapshot()).filter(
    ([path]) => !VOLATILE.test(path) && !/^\/(var|root)(\/lib)?$/.test(path),
  );

async function keeps(look: () => Promise<unknown>, command: () => Promise<string>): Promise<string> {
  const before = await look();
  const said = await command();
  expect(await look()).toEqual(before);
  return said;
}

/** The commands of an operator at a cluster with pods. A busy machine must not pass for a dead API. */
export function commandsFor(playbook: string, site: () => NodeLab) {
  const { runbook, diagnose } = operatorAt(() => site().cluster.lab);
  const PATIENT = ["-e", "request_timeout=30"];
  const say = async (args: string[], exitCode: number) =>
    (await runbook(args, exitCode)).replace(/\s+/g, " ");
  const apply = (exitCode: number, ...flags: string[]) =>
    say(["apply", playbook, "--yes", ...PATIENT, ...flags], exitCode);

  /** Expects a command to touch no unit of these hosts, and no node or pod. */
  function leavesAlone(hosts: LabHost[], command: () => Promise<string>): Promise<string> {
    const objects = "get nodes,pods -o jsonpath={.items[*].metadata.uid}{.items[*].spec.unschedulable}";
    const starts = (host: LabHost) => host.sh("systemctl show --value -p InvocationID kubelet containerd");
    return keeps(() => Promise.all([site().kubectl(objects), ...hosts.map(starts)]), command);
  }

  /** The same, and no file either. */
  const leavesNoTrace = (hosts: LabHost[], command: () => Promise<string>) =>
    keeps(
      () => Promise.all(hosts.map(filesOf)),
      () => leavesAlone(hosts, command),
    );

  /** Starts the playbook on a terminal, and quits at its first prompt. */
  async function quitAtPrompt(...flags: string[]): Promise<void> {
    const terminal = site().cluster.lab.runbookInTerminal(["apply", playbook, ...PATIENT, ...flags]);
    await terminal.waitFor("[q]", 200_000);
    terminal.type("q\r");
    await terminal.exited;
  }

  const confirmed = async (exitCode = 1) =>
    (await diagnose([...PATIENT, "--deadline", "150"], exitCode)).confirmed;
  return { say, apply, leavesAlone, leavesNoTrace, quitAtPrompt, confirmed };
}
