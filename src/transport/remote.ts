import { existsSync } from "node:fs";
import type { Duplex } from "node:stream";
import { Configuration } from "./config/configuration.ts";
import { type Destination, flagsWithValues, type Settings } from "./config/settings.ts";
import { splitWords } from "./config/syntax.ts";
import { atJumpHost, badConfiguration, NeedsSystemSsh, noSshProgram } from "./failures.ts";
import { HostKeys } from "./host-keys/check.ts";
import { JumpHostPool, jumpHostOf, type Lease } from "./jump-hosts.ts";
import type { JumpHost, Link } from "./link.ts";
import type { Login } from "./login/login.ts";
import type { Questions } from "./login/questions.ts";
import { LoginThrottle } from "./login/throttle.ts";
import { directSocket } from "./socket.ts";
import type { Ssh2Client } from "./ssh2/client.ts";
import type { Session } from "./ssh2/session.ts";
import { proxySocket, SystemClient } from "./system/client.ts";
import { type Target, type TransportOptions, Unreachable } from "./transport.ts";

type Kind = TransportOptions["kind"];

const MAX_JUMPS = 8;

/** Options that only the system's `ssh` acts on. */
const SYSTEM_OPTIONS = [
  ...["bindinterface", "certificatefile", "forwardagent", "gssapikeyexchange", "hostbasedauthentication"],
  ...["nohostauthenticationforlocalhost", "pkcs11provider", "proxyusefdpass", "setenv", "verifyhostkeydns"],
];

/** Host key checks that ssh2 lacks. Ignoring one would trust a key that `ssh` refuses. */
const HOST_KEY_OPTIONS = ["RevokedHostKeys", "KnownHostsCommand"];

function destinationOf({ address, port, user, privateKey, sshArgs = "" }: Target): Destination {
  const [, named, alias = address] = /^(.+)@(.+)$/.exec(address) ?? [];
  const args = flagsWithValues({ "-l": user ?? named, "-i": privateKey });
  return { alias, port, args: [...args, ...splitWords(sshArgs)] };
}

/** Reaches hosts over SSH: it reads their configuration, picks the client and leads through jump hosts. */
export class Remote {
  readonly #configuration = new Configuration();
  readonly #hostKeys = new HostKeys();
  readonly #throttle = new LoginThrottle();
  readonly #jumps = new JumpHostPool();
  readonly #system = new SystemClient(this.#throttle);
  #ssh2: Promise<Ssh2Client> | undefined;

  constructor(
    private readonly options: TransportOptions,
    private readonly questions: Questions | undefined,
  ) {}

  async connect(target: Target): Promise<Link> {
    const { kind } = this.options;
    const settings = this.#configuration.settingsFor(destinationOf(target));
    // ssh2 loads while `ssh -G` runs.
    if (kind !== "ssh") void this.#loadSsh2();
    const { password, connectSeconds = this.options.connectSeconds } = target;
    const login = { ...this.#loginTo(await settings, false, password), connectSeconds };
    const { opened, close } = await this.#reach(login, kind, 0, (proxy) =>
      this.#system.connect(login, proxy),
    );
    return { shell: () => opened.shell(), close };
  }

  async #connectJump(destination: Destination, kind: Kind, depth: number): Promise<JumpHost> {
    const login = this.#loginTo(await this.#configuration.settingsFor(destination), true);
    const { opened, close } = await this.#reach(login, kind, depth, (proxy) =>
      this.#system.connectJump(login, proxy),
    );
    void opened.closed.then(close);
    const { closed, proxyCommand } = opened as JumpHost;
    return { tunnel: (host, port) => opened.tunnel(host, port), proxyCommand, closed, close };
  }

  #loginTo(settings: Settings, isJump: boolean, password?: string): Login {
    const questions = settings.get("batchmode") ? undefined : this.questions;
    return { settings, isJump, password, questions, connectSeconds: this.options.connectSeconds };
  }

  async #reach<T extends { close(): void }>(
    login: Login,
    kind: Kind,
    depth: number,
    bySystem: (proxyCommand?: string) => Promise<T>,
  ): Promise<{ opened: T | Session; close(): void }> {
    const { settings } = login;
    const { hasSsh } = this.#configuration;
    const hasFallback = kind === "auto" && hasSsh;
    if (kind !== "ssh" && !(hasFallback && this.#needsSystem(settings))) {
      const needed = HOST_KEY_OPTIONS.find((name) => settings.get(name.toLowerCase()));
      if (needed) throw hasSsh ? badConfiguration(`${needed} needs --transport ssh`) : noSshProgram(needed);
      try {
        return await this.#behindJump(settings, kind, depth, async (jump) =>
          (await this.#loadSsh2()).connect(login, () => dial(login, jump), hasFallback),
        );
      } catch (error) {
        if (!(hasFallback && error instanceof NeedsSystemSsh)) throw error;
      }
    }
    if (!hasSsh) throw noSshProgram("--transport ssh");
    return this.#behindJump(settings, "ssh", depth, (jump) => bySystem(jump?.proxyCommand));
  }

  async #behindJump<T extends { close(): void }>(
    settings: Settings,
    kind: Kind,
    depth: number,
    open: (jump?: JumpHost) => Promise<T>,
  ): Promise<{ opened: T; close(): void }> {
    const lease = await this.#leaseJump(settings, kind, depth);
    try {
      const opened = await open(lease?.jump);
      const close = () => {
        opened.close();
        lease?.release();
      };
      return { opened, close };
    } catch (error) {
      lease?.release();
      throw error;
    }
  }

  async #leaseJump(settings: Settings, kind: Kind, depth: number): Promise<Lease | undefined> {
    const destination = jumpHostOf(settings);
    if (!destination) return undefined;
    if (depth >= MAX_JUMPS) throw new JumpLoop();
    // The depth is in the key so that a ProxyJump loop fails, instead of waiting on its own connection.
    const key = JSON.stringify([kind, depth, destination]);
    return this.#jumps.lease(key, () =>
      this.#connectJump(destination, kind, depth + 1).catch((error) => {
        const isOwn = error instanceof Unreachable && !(error instanceof JumpLoop);
        throw isOwn ? atJumpHost(destination.alias, error) : error;
      }),
    );
  }

  #needsSystem(settings: Settings): boolean {
    return (
      [...SYSTEM_OPTIONS, ...HOST_KEY_OPTIONS].some((name) => settings.get(name.toLowerCase())) ||
      settings.files("identityfile").some((file) => existsSync(`${file}-cert.pub`)) ||
      this.#hostKeys.hasAuthorityFor(settings)
    );
  }

  #loadSsh2(): Promise<Ssh2Client> {
    this.#ssh2 ??= import("./ssh2/client.ts").then(
      ({ Ssh2Client }) => new Ssh2Client(this.#hostKeys, this.#throttle),
    );
    return this.#ssh2;
  }
}

class JumpLoop extends Unreachable {
  constructor() {
    super(
      "ProxyJump leads in a circle",
      "leave the jump host out of the Host line that sets it, as in Host * !bastion",
    );
  }
}

async function dial(login: Login, jump: JumpHost | undefined): Promise<Duplex> {
  const { settings } = login;
  if (jump) return jump.tunnel(settings.hostName, settings.port);
  const command = settings.get("proxycommand");
  return command ? proxySocket(login, command) : directSocket(settings);
}
