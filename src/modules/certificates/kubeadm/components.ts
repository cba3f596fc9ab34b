import * as z from "zod";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { HostReader } from "../../../host/reader.ts";
import { library } from "../../../host/shell.ts";
import { hostAndPort } from "../../network/address.ts";
import { MAY_EXIST } from "../../services/systemctl.ts";
import { type HostRecord, ofKind, readRecords } from "../records.ts";
import { readServed, type Served } from "../served.ts";
import source from "./components.sh?raw";
import { LEAVES } from "./pki.ts";

export const COMPONENT_FUNCTIONS = sh`${MAY_EXIST}${library(source)}`;

export const COMPONENTS = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"] as const;

/** One program of a host's control plane. */
export interface Component {
  name: string;
  /** `other` is a process that nothing is known to start again. */
  kind: "unit" | "pod" | "other";
  unit: string | null;
  /** `stopped` is a unit that somebody has stopped. One that is `down` should run, and does not. */
  state: "running" | "down" | "stopped";
  /** In seconds, by the host's clock. */
  started?: number;
  /** Its files among kubeadm's. */
  files: string[];
  /** Those that were written after it started. */
  newer: string[];
  /** Where its own host reaches it, and where the others do. */
  endpoint?: string;
  address?: string;
  served?: Served;
}

const componentShape = z.tuple(
  [z.enum(["unit", "pod", "other"]), z.string(), z.string(), z.string()],
  z.string(),
);

const local = (name: string) => (["", "0.0.0.0", "::", "[::]"].includes(name) ? "127.0.0.1" : name);

/** An etcd with its settings in a file is taken to listen where it does by default. */
function addressesOf(
  name: string,
  words: string[],
  hostname: string,
): Pick<Component, "endpoint" | "address"> {
  const flag = (key: string) =>
    words
      .flatMap((word, at) =>
        word === key ? (words[at + 1] ?? []) : word.startsWith(`${key}=`) ? word.slice(key.length + 1) : [],
      )
      .at(-1);
  if (name === "kube-apiserver") {
    const port = flag("--secure-port") ?? "6443";
    return {
      endpoint: hostAndPort(local(flag("--bind-address") ?? ""), port),
      address: hostAndPort(flag("--advertise-address") ?? hostname, port),
    };
  }
  if (name !== "etcd") return {};
  const urls = (flag("--listen-client-urls") ?? "https://127.0.0.1:2379").split(",");
  const [, host, port] = urls.map((url) => /^https:\/\/(.+):(\d+)\/?$/.exec(url)).find(Boolean) ?? [];
  return host ? { endpoint: `${local(host)}:${port}` } : {};
}

/** From what `describe` and `clock` of components.sh print, and the files' times. */
export function componentsIn(records: HostRecord[]): Component[] {
  const bodyOf = (kind: string, name = "") =>
    ofKind(records, kind).find((one) => one.name === name)?.body ?? "";
  const [now = Number.NaN, uptime = Number.NaN] = bodyOf("clock").split("\n").map(Number.parseFloat);
  const written = new Map(
    [...bodyOf("written").matchAll(/^(\S+) (\S+) (\S+) (.+)$/gm)].map(([, day, time, zone, path]) => [
      path,
      Date.parse(`${day}T${time}${zone}`) / 1000,
    ]),
  );
  return ofKind(records, "component").map(({ name, body }) => {
    const parsed = componentShape.safeParse(body.split("\n"));
    if (!parsed.success || Number.isNaN(now - uptime)) throw new TaskFailure(`cannot tell how ${name} runs`);
    const [kind, unit, active, ticks] = parsed.data;
    const started = ticks ? now - uptime + Number(ticks) / 100 : undefined;
    const command = bodyOf("command", name);
    // A controller may have another kubeconfig than kubeadm's.
    const files = LEAVES.filter(
      ({ reader, keyPath, path }) => reader === name && (keyPath || command.includes(path)),
    ).map(({ path }) => path);
    // A time in the future comes from a clock that was wrong, and no restart would get past it.
    const isNewer = (time = 0) => started !== undefined && time > started && time <= now + 1;
    return {
      name,
      kind,
      unit: unit || null,
      state: ticks ? "running" : active === "inactive" ? "stopped" : "down",
      started,
      files,
      newer: files.filter((path) => isNewer(written.get(path))),
      ...(ticks && addressesOf(name, command.split("\n"), bodyOf("hostname").trim())),
    };
  });
}

/** Those of these programs that the host has, and whether its kubelet runs. */
export async function findComponents(host: HostReader, names: readonly string[]) {
  const code = sh`${COMPONENT_FUNCTIONS}for name in ${names}; do describe "$name"; done
! kubelet_runs || record kubelet ''
record hostname '' uname -n
record written '' stat -Lc '%y %n' ${LEAVES.map(({ path }) => path)} 2>/dev/null
clock`;
  const records = await readRecords(host, code, "look for the control plane");
  return { components: componentsIn(records), kubeletRuns: ofKind(records, "kubelet").length > 0 };
}

export const withServed = async (host: HostReader, one: Component, wait: number): Promise<Component> =>
  one.endpoint ? { ...one, served: await readServed(host, one.endpoint, wait) } : one;
