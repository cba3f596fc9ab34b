import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { codeOf } from "../../base/errors/problem.ts";
import { getOrCreate } from "../../base/get-or-create.ts";
import { Semaphore } from "../../base/semaphore.ts";
import { badConfiguration, shortageHere } from "../failures.ts";
import { Unreachable } from "../transport.ts";
import { HostGrouping } from "./host-grouping.ts";
import { argsOf, collect, type Destination, type Options, Settings } from "./settings.ts";
import { directivesIn, directivesInArgs, textOf } from "./syntax.ts";
import { configureWithoutSsh } from "./without-ssh.ts";

/** `Match exec` and CanonicalizeHostname can make `ssh -G` wait. */
const RESOLVE_MS = 60_000;

/** A ProxyCommand hands names to a shell, and `ssh` could take one for a flag. */
const UNSAFE_NAME = /^-|^$|[\s\p{Cc}'"`$;&|<>(){}]/u;

interface Resolved {
  alias: string;
  hostName: string;
  options: Options;
  /** The files that `ssh` read; undefined if it did not tell. */
  files?: string[];
}

/**
 * The user's SSH configuration as `ssh -G` resolves it. Hosts that are configured alike share one `ssh
 * -G`.
 */
export class Configuration {
  /** False once `ssh` has proved not to be installed. */
  hasSsh = true;
  readonly #groupings = new Map<string, Promise<HostGrouping | undefined>>();
  readonly #resolved = new Map<string, Promise<Resolved>>();
  readonly #groups = new Map<string, Promise<Resolved>>();
  readonly #forks = new Semaphore(8);

  async settingsFor(destination: Destination): Promise<Settings> {
    const { alias, port, args } = destination;
    refuseUnsafe("host", alias);
    const key = [port === undefined, ...args].join("\0");
    const grouping = await getOrCreate(this.#groupings, key, async () => {
      const { files } = await this.#resolve(destination);
      const written = files?.flatMap((file) => directivesIn(textOf(file)));
      return written && new HostGrouping([...directivesInArgs(args), ...written]);
    });
    const group = `${key}\n${grouping?.groupOf(destination) ?? `${alias} ${port}`}`;
    const sample = await getOrCreate(this.#groups, group, () => this.#resolve(destination));
    const hostName = grouping?.hostNameOf(alias, sample) ?? (await this.#resolve(destination)).hostName;
    const settings = new Settings(destination, hostName, sample.options);
    refuseUnsafe("host", hostName);
    refuseUnsafe("user", settings.user.replace(/(?<=.)[ $]/g, ""));
    return settings;
  }

  #resolve(destination: Destination): Promise<Resolved> {
    const { alias } = destination;
    return getOrCreate(this.#resolved, [...argsOf(destination), alias].join("\0"), async () => {
      const printed = this.hasSsh ? await this.#forks.run(() => this.#askSsh(destination)) : undefined;
      const options = collect(printed ? directivesIn(printed.stdout) : configureWithoutSsh(destination));
      const files = printed && filesRead(printed.stderr);
      return { alias, hostName: options.get("hostname")?.[0] ?? alias, options, files };
    });
  }

  #askSsh(destination: Destination): Promise<{ stdout: string; stderr: string } | undefined> {
    // -q would hide the list of files.
    const args = argsOf(destination).filter((arg) => arg !== "-q");
    return new Promise((resolve, reject) => {
      execFile(
        "ssh",
        ["-G", "-v", "-T", ...args, "--", destination.alias],
        { timeout: RESOLVE_MS },
        (error, stdout, stderr) => {
          if (codeOf(error) === "ENOENT") this.hasSsh = false;
          if (!error || !this.hasSsh) return resolve(error ? undefined : { stdout, stderr });
          const errorLine = stderr.split(/\r?\n/).find((line) => line && !/^(debug\d|OpenSSH_)/.test(line));
          reject(shortageHere(error) ?? badConfiguration(errorLine ?? "ssh -G gave no answer"));
        },
      ).stdin?.end();
    });
  }
}

function filesRead(log: string): string[] | undefined {
  // The log spells bytes outside ASCII in octal.
  const unescaped = (path: string) =>
    Buffer.from(
      path.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))),
      "latin1",
    ).toString();
  const files = [...log.matchAll(/^debug1: Reading configuration data (.*?)\r?$/gm)].map(([, path = ""]) =>
    unescaped(path),
  );
  return log.includes("OpenSSH_") && files.every(existsSync) ? files : undefined;
}

function refuseUnsafe(kind: string, name: string): void {
  if (UNSAFE_NAME.test(name)) throw new Unreachable(`${JSON.stringify(name)} is not a valid ${kind} name`);
}
