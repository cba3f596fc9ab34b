import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { buffer } from "node:stream/consumers";
import { cacheFolder } from "./cache/cache.ts";
import type { Keeper } from "./machine/keeper.ts";
import { childOf, LabError, quote, type Result, Running, until } from "./machine/process.ts";
import { type Snapshot, snapshotTree } from "./machine/snapshot.ts";
import type { Identity } from "./network.ts";
import { Terminal, type TerminalSize } from "./terminal.ts";

export interface RunOptions {
  env?: Record<string, string>;
  /** Defaults to the user's home. */
  cwd?: string;
  /** Defaults to root. */
  user?: string;
  input?: string | Uint8Array;
}

export interface Hardware {
  /** Cache entries, topmost first. */
  layers: string[];
  /** The host's writable layer and its mount points, in the keeper's namespace. */
  disk: string;
  /** A path of the machine, and where the host sees it. */
  shares: [string, string][];
  systemd: boolean;
}

/** The capabilities that reach past namespaces, to the machine's kernel, clock and devices. */
const dropped = `sys_boot sys_module sys_time sys_rawio sys_pacct sys_tty_config mknod syslog wake_alarm
  block_suspend audit_control audit_read mac_admin mac_override dac_read_search`
  .split(/\s+/)
  .map((name) => `-${name}`)
  .join(",");

const namespaces = ["--mount", "--net", "--uts", "--ipc", "--pid", "--cgroup"];

export class LabHost {
  readonly name: string;
  readonly address: string;
  /** Only hosts named like `ncn-m001` have one. */
  readonly xname: string | undefined;
  readonly #port: string;
  readonly #cgroup: string;
  #init: number | undefined;
  #smallDisks: string[] = [];

  constructor(
    private readonly keeper: Keeper,
    identity: Identity,
    private readonly hardware: Hardware,
  ) {
    this.name = identity.name;
    this.address = identity.address;
    this.xname = identity.xname;
    this.#port = `port${identity.index}`;
    this.#cgroup = join(keeper.cgroup, this.#port);
  }

  /** Starts a program with piped standard streams. `kill` signals the program itself. */
  spawn(argv: string[], { env, cwd, user = "root" }: RunOptions = {}): ChildProcessWithoutNullStreams {
    if (this.#init === undefined) throw new LabError(`${this.name} is stopped`);
    const home = user === "root" ? "/root" : `/home/${user}`;
    const path = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
    const variables = { PATH: path, HOME: home, USER: user, LOGNAME: user, LANG: "C.UTF-8", ...env };
    const child = this.keeper.spawnIn(this.#cgroup, [
      ...["nsenter", "--target", String(this.#init), ...namespaces],
      ...["/usr/bin/setpriv", "--bounding-set", dropped],
      ...(user === "root" ? [] : ["--reuid", user, "--regid", user, "--init-groups"]),
      ...["/usr/bin/env", "-i", "--chdir", cwd ?? home],
      ...Object.entries(variables).map(([name, value]) => `${name}=${value}`),
      ...argv,
    ]);
    const signalWrapper = child.kill.bind(child);
    child.kill = (signal) => {
      const program = child.exitCode === null && child.signalCode === null && childOf(child.pid);
      if (!program) return signalWrapper(signal);
      try {
        process.kill(program, signal);
      } catch {
        return false;
      }
      // nsenter stops when its child does, and only it can see the child's end.
      if (signal === "SIGCONT" || signal === "SIGKILL") signalWrapper("SIGCONT");
      return true;
    };
    return child;
  }

  /** Starts a program and collects its output. Its input stays open unless `input` is given. */
  start(argv: string[], options: RunOptions = {}): Running {
    const running = new Running(this.spawn(argv, options));
    if (options.input !== undefined) running.child.stdin.end(options.input);
    return running;
  }

  /** Runs a script with `sh`, to its end. */
  run(script: string, options: RunOptions = {}): Promise<Result> {
    return this.start(["/bin/sh", "-c", script], { input: "", ...options }).done;
  }

  /** Runs a script with `sh -e` and returns its output, less the last line break. Throws if it fails. */
  async sh(script: string, options?: RunOptions): Promise<string> {
    const { code, stdout, stderr } = await this.run(`set -e\n${script}`, options);
    if (code !== 0) throw new LabError(`${this.name}: exit ${code} from: ${script}\n${stdout}${stderr}`);
    return stdout.replace(/\n$/, "");
  }

  terminal(argv: string[], options: RunOptions & TerminalSize = {}): Terminal {
    const env = { TERM: "xterm-256color", ...options.env };
    return new Terminal((command) => this.start(command, { ...options, env }), argv, options);
  }

  async readBytes(path: string): Promise<Buffer> {
    const cat = this.spawn(["cat", "--", path]);
    const [content, stderr, [code]] = await Promise.all([
      buffer(cat.stdout),
      buffer(cat.stderr),
      once(cat, "close"),
    ]);
    if (code !== 0) throw new LabError(`${this.name}: could not read ${path}: ${stderr}`);
    return content;
  }

  async read(path: string): Promise<string> {
    return (await this.readBytes(path)).toString();
  }

  /** Writes a file, and the folders above it. */
  async write(path: string, content: string | Uint8Array, mode?: number): Promise<void> {
    const chmod = mode === undefined ? "" : `chmod ${mode.toString(8)} ${quote(path)}`;
    await this.sh(`mkdir -p ${quote(dirname(path))}; cat >${quote(path)}; ${chmod}`, { input: content });
  }

  /** Every path that differs from the host's image. With `times`, a touched file or folder differs too. */
  async snapshot({ times = false } = {}): Promise<Snapshot> {
    const { disk, layers } = this.hardware;
    const image = layers.map((layer) => join(cacheFolder, layer, "root"));
    const mounts = this.#init === undefined ? [] : ["/run", "/dev/shm", ...this.#smallDisks];
    return Object.assign(
      snapshotTree(this.keeper.reach(`${disk}/upper`), "", image, times),
      ...mounts.map((folder) => snapshotTree(`/proc/${this.#init}/root`, folder, [], times)),
    );
  }

  /** Mounts an empty file system of this size, such as `64k`, until the next boot. */
  async mountSmallDisk(folder: string, size: string): Promise<void> {
    await this.sh(
      `mkdir -p ${quote(folder)}; mount -t tmpfs -o size=${size},mode=755 small ${quote(folder)}`,
    );
    this.#smallDisks.push(folder);
  }

  /** Drops the host's packets without a word to either side. `run` still works. */
  cutLink(): Promise<void> {
    return this.keeper.link("set", this.#port, "nomaster");
  }

  restoreLink(): Promise<void> {
    return this.keeper.link("set", this.#port, "master", "switch");
  }

  /** Powers the host on, and waits for its sshd. */
  async boot(): Promise<void> {
    if (this.#init !== undefined) return;
    const { layers, disk, shares, systemd } = this.hardware;
    mkdirSync(this.#cgroup);
    const octets = this.address.split(".").map((octet) => Number(octet).toString(16).padStart(2, "0"));
    const command = [
      ...["nsenter", "--target", String(this.keeper.pid), "--mount", "unshare", "--fork", ...namespaces],
      ...["sh", join(import.meta.dirname, "machine/boot.sh"), ...shares.flat()],
    ];
    const boot = new Running(
      this.keeper.spawnIn(this.#cgroup, command, {
        KEEPER: String(this.keeper.pid),
        CACHE: cacheFolder,
        LAYERS: layers.map((layer) => `${layer}/root`).join(":"),
        DISK: relative(cacheFolder, disk),
        NAME: this.name,
        ADDRESS: this.address,
        MAC: ["02", "00", ...octets].join(":"),
        PORT: this.#port,
        DROPPED: dropped,
        INIT: systemd ? "exec /usr/lib/systemd/systemd" : "/usr/sbin/sshd; exec catatonit -P",
      }),
    );
    await boot.waitFor("booted\n");
    const init = childOf(boot.child.pid);
    await until(
      () => {
        if (boot.ended) throw new LabError(`${this.name} did not boot:\n${boot.stderr}`);
        return existsSync(`/proc/${init}/root/run/sshd.pid`);
      },
      `sshd on ${this.name}`,
      { every: 20 },
    );
    this.#init = init;
  }

  /** Pulls the plug: every process dies, and /run and /dev/shm are lost. Peers see closed connections. */
  async stop(): Promise<void> {
    if (this.#init === undefined) return;
    this.#init = undefined;
    this.#smallDisks = [];
    // The kernel would free the port only some time after the last process.
    const unplug = () => this.keeper.link("delete", this.#port).catch(() => {});
    writeFileSync(join(this.#cgroup, "cgroup.kill"), "1");
    const events = () => readFileSync(join(this.#cgroup, "cgroup.events"), "utf8");
    await until(() => events().includes("populated 0"), `${this.name} to stop`, { every: 10 });
    await unplug();
    removeCgroup(this.#cgroup);
  }

  /** Waits until the host's own systemd has shut it down. Nothing boots it again unasked. */
  async awaitShutdown(): Promise<void> {
    await until(() => !existsSync(`/proc/${this.#init}/root/run`), `${this.name} to shut down`, {
      timeout: 120_000,
    });
    await this.stop();
  }

  async reboot(): Promise<void> {
    await this.stop();
    await this.boot();
  }
}

function removeCgroup(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) removeCgroup(join(folder, entry.name));
  }
  rmdirSync(folder);
}
