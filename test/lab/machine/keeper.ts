import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { totalmem } from "node:os";
import { join } from "node:path";
import { cacheFolder } from "../cache/cache.ts";
import { finished, LabError, outputOf, Running } from "./process.ts";

/** The lab's share of the machine: its cgroup, its disks and its switch. See keeper.sh. */
export class Keeper {
  private constructor(
    private readonly running: Running,
    private readonly base: string,
    /** The folder of the hosts' disks, in the keeper's mount namespace. */
    readonly state: string,
    readonly cgroup: string,
    readonly memoryCgroup: string,
  ) {}

  static async start(base: string, memoryMiB: number, disks: "memory" | "disk"): Promise<Keeper> {
    const memory = Math.floor(Math.min(memoryMiB * 2 ** 20, totalmem() * 0.85));
    const script = [join(import.meta.dirname, "keeper.sh"), cacheFolder, base, String(memory), disks];
    // Detached, so that the Ctrl-C which ends the owner does not end the clean-up.
    const running = new Running(spawn("unshare", ["--mount", "--net", "sh", ...script], { detached: true }));
    await running.waitFor("ready\n").catch(() => {
      running.child.stdin.end();
      throw new LabError(`The lab cannot start on this machine: ${running.stderr.trim()}`);
    });
    const [state = "", cgroup = "", memoryCgroup = ""] = running.stdout.split("\n");
    return new Keeper(running, base, state, cgroup, memoryCgroup);
  }

  get pid(): number {
    return Number(this.running.child.pid);
  }

  /** Where this process finds a path of the keeper's mount namespace. */
  reach(path: string): string {
    return `/proc/${this.pid}/root${path}`;
  }

  spawnIn(
    cgroup: string,
    command: string[],
    env: Record<string, string> = {},
  ): ChildProcessWithoutNullStreams {
    return spawn("sh", [join(import.meta.dirname, "join.sh"), cgroup, this.memoryCgroup, ...command], {
      env: { PATH: `${process.env.PATH}:/usr/sbin:/usr/bin`, ...env },
      detached: true,
    });
  }

  /** Runs `ip link` on the switch. */
  async link(...args: string[]): Promise<void> {
    const ip = ["chroot", join(cacheFolder, this.base, "root"), "/bin/ip", "link", ...args];
    await this.#runInside("--net", ip);
  }

  /** Mounts memory of this size on a new folder below `state`. */
  async mountDisk(folder: string, size: string): Promise<void> {
    const mount = ["mount", "-t", "tmpfs", "-o", `size=${size},mode=755,X-mount.mkdir`, "disk", folder];
    await this.#runInside("--mount", mount);
  }

  #runInside(namespace: "--net" | "--mount", argv: string[]): Promise<string> {
    return outputOf(
      argv.join(" "),
      finished(spawn("nsenter", ["--target", String(this.pid), namespace, ...argv])),
    );
  }

  async stop(): Promise<void> {
    this.running.child.stdin.end();
    await this.running.done;
  }
}
