import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "./cache/cache.ts";
import { baseImage, layersFor, maxHosts, type Packages } from "./cache/layers.ts";
import { LabHost, type RunOptions } from "./host.ts";
import { type Files, formatDisk } from "./machine/disk.ts";
import { Keeper } from "./machine/keeper.ts";
import { needLab } from "./machine/needs.ts";
import { nodeShares } from "./machine/node.ts";
import { LabError, type Result, type Running } from "./machine/process.ts";
import { hostsFile, identify, knownHostLines } from "./network.ts";
import type { Terminal, TerminalSize } from "./terminal.ts";

export type { LabHost } from "./host.ts";
export { quote, until } from "./machine/process.ts";
export { keys } from "./terminal.ts";

export const checkout = join(import.meta.dirname, "../..");

export interface HostSpec {
  name: string;
  /** Boots systemd as process 1. */
  systemd?: boolean;
  /** Gives the host `node`, `runbook` and a read-only view of the checkout. Only the operator's has them unasked. */
  node?: boolean;
  /** How much can be written to `/`, such as `32m`. Without it, the hosts share the lab's memory. */
  rootSize?: string;
  packages?: Packages | Packages[];
  files?: Files;
}

export interface LabOptions {
  hosts?: (string | HostSpec)[];
  operator?: Omit<HostSpec, "name">;
  /** For every host. */
  packages?: Packages | Packages[];
  /** For every host. */
  files?: Files;
  /** Files and folders of the machine that every host sees, read-only, at the same path. */
  share?: string[];
  memoryMiB?: number;
  /** Where hosts' files live. `disk` makes `fsync` cost what it really does. */
  disks?: "memory" | "disk";
}

type RunbookOptions = RunOptions & { /** Defaults to the operator's host. */ on?: string | LabHost };

export class Lab {
  constructor(
    readonly keeper: Keeper,
    readonly operator: LabHost,
    /** In the order given, without the operator's. */
    readonly hosts: LabHost[],
  ) {}

  host(name: string): LabHost {
    const host = [this.operator, ...this.hosts].find((candidate) => candidate.name === name);
    if (!host) throw new LabError(`The lab has no host named ${name}`);
    return host;
  }

  /** Runs the built CLI to its end. */
  runbook(args: string[], options: RunbookOptions = {}): Promise<Result> {
    return this.startRunbook(args, { input: "", ...options }).done;
  }

  startRunbook(args: string[], options: RunbookOptions = {}): Running {
    return this.#place(options).start(["runbook", ...args], options);
  }

  runbookInTerminal(args: string[], options: RunbookOptions & TerminalSize = {}): Terminal {
    return this.#place(options).terminal(["runbook", ...args], options);
  }

  /** Runs the steps that make a new lab ready. If they fail it stops the lab, which no caller has yet. */
  async prepare<T>(steps: () => Promise<T>): Promise<T> {
    try {
      return await steps();
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  stop(): Promise<void> {
    return this.keeper.stop();
  }

  #place({ on = this.operator }: RunbookOptions): LabHost {
    return typeof on === "string" ? this.host(on) : on;
  }
}

const checkoutShares: [string, string][] = [
  [checkout, checkout],
  // For users who may not enter the folders above the checkout.
  [checkout, "/opt/runbook"],
];

const launcher = {
  content: '#!/bin/sh\nexec /usr/local/bin/node /opt/runbook/dist/cli/runbook.js "$@"\n',
  mode: 0o755,
};

export async function startLab(options: LabOptions = {}): Promise<Lab> {
  const named = (options.hosts ?? []).map((host) => (typeof host === "string" ? { name: host } : host));
  if (named.length > maxHosts) throw new LabError(`A lab holds at most ${maxHosts} hosts`);
  const specs: HostSpec[] = [{ name: "operator", node: true, ...options.operator }, ...named];
  // The keeper takes such mounts away only together with the memory that they are on.
  if (options.disks === "disk" && specs.some(({ rootSize }) => rootSize))
    throw new LabError("rootSize needs disks in memory");
  needLab();
  const { base, system } = await baseImage();
  const plans = [];
  for (const [index, spec] of specs.entries()) {
    const keyFile = join(cacheFolder, system, "keys", String(index));
    plans.push({
      spec,
      identity: identify(spec.name, index),
      layers: await layersFor(spec.packages, options.packages),
      privateKey: readFileSync(keyFile),
      publicKey: readFileSync(`${keyFile}.pub`, "utf8"),
    });
  }
  const identities = plans.map((plan) => plan.identity);
  const knownHosts = plans.map((plan) => knownHostLines(plan.identity, plan.publicKey)).join("");
  const runner = [...nodeShares(join(cacheFolder, base, "root")), ...checkoutShares];
  const shared = (options.share ?? []).map((path): [string, string] => [path, path]);

  const memoryMiB = options.memoryMiB ?? 4096 + 32 * specs.length;
  const keeper = await Keeper.start(base, memoryMiB, options.disks ?? "memory");
  try {
    const diskOf = ({ index }: { index: number }) => join(keeper.state, String(index));
    for (const { spec, identity } of plans) {
      if (spec.rootSize) await keeper.mountDisk(diskOf(identity), spec.rootSize);
    }
    const hosts = plans.map(({ spec, identity, layers, privateKey, publicKey }) => {
      const disk = diskOf(identity);
      formatDisk(keeper.reach(disk), layers, {
        "/etc/hostname": `${spec.name}\n`,
        "/etc/machine-id": `${randomBytes(16).toString("hex")}\n`,
        "/etc/hosts": hostsFile(identity, identities),
        "/etc/ssh/ssh_host_ed25519_key": { content: privateKey, mode: 0o600 },
        "/etc/ssh/ssh_host_ed25519_key.pub": publicKey,
        "/root/.ssh/known_hosts": knownHosts,
        ...(spec.node && { "/usr/local/bin/runbook": launcher }),
        ...options.files,
        ...spec.files,
      });
      const shares = [...(spec.node ? runner : []), ...shared];
      return new LabHost(keeper, identity, { layers, disk, shares, systemd: spec.systemd ?? false });
    });
    const waiting = hosts.values();
    const bootInTurn = async () => {
      for (const host of waiting) await host.boot();
    };
    await Promise.all(Array.from({ length: 8 }, bootInTurn));
    return new Lab(keeper, hosts[0] as LabHost, hosts.slice(1));
  } catch (error) {
    await keeper.stop();
    throw error;
  }
}
