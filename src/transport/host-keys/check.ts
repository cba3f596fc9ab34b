import { getOrCreate } from "../../base/get-or-create.ts";
import type { Settings } from "../config/settings.ts";
import { changedKey, declinedKey, revokedKey, unknownKey } from "../failures.ts";
import type { Login } from "../login/login.ts";
import { fingerprintOf, type HostKey, KnownHosts } from "./known-hosts.ts";

/** The host's key is not in known_hosts. We disconnect before asking, so that the login cannot time out. */
export class UnknownHostKey extends Error {
  constructor(readonly key: HostKey) {
    super("the host key is not on file");
  }
}

/** Decides about host keys as `ssh` does, except that a changed one is never let through. */
export class HostKeys {
  readonly #files = new Map<string, KnownHosts>();

  hasAuthorityFor(settings: Settings): boolean {
    return this.#filesOf(settings).some((file) =>
      namesOf(settings).some((name) => file.hasAuthorityFor(name)),
    );
  }

  likelyTypes(settings: Settings): string[] {
    return this.#filesOf(settings).flatMap((file) => file.likelyTypes(settings.keyName));
  }

  /** Whether the host key is trusted. A new key is added to known_hosts under `accept-new`. */
  accepts(settings: Settings, key: HostKey): boolean {
    const files = this.#filesOf(settings);
    if (this.#isRevoked(settings, key)) return false;
    if (files.some((file) => file.accepts(settings.keyName, key))) return true;
    for (const file of files) file.refresh();
    if (this.#isRevoked(settings, key)) return false;
    if (files.some((file) => file.keysOf(settings.keyName).length > 0)) {
      return files.some((file) => file.accepts(settings.keyName, key));
    }
    if (files.some((file) => namesOf(settings).some((name) => file.accepts(name, key)))) return true;
    if (settings.hostKeyChecking !== "accept-new") return false;
    this.#add(settings, key);
    return true;
  }

  /**
   * Handles a key that `accepts` refused, asking the operator if need be. Returns the key types to retry
   * with, or throws.
   */
  async resolveUnknown(
    { settings, questions, isJump }: Login,
    key: HostKey,
    askedFor: string[],
  ): Promise<string[]> {
    const name = settings.keyName;
    if (this.#isRevoked(settings, key)) throw revokedKey();
    const files = this.#filesOf(settings);
    const holder = files.find((file) => file.keysOf(name).length > 0);
    if (holder) {
      if (this.accepts(settings, key)) return [key.type];
      const types = files.flatMap((file) => file.keysOf(name).map(({ type }) => type));
      const guessedWrong = !types.includes(key.type) && askedFor.some((type) => !types.includes(type));
      if (guessedWrong || (askedFor.length === 0 && !types.includes(key.type))) return types;
      throw changedKey(name, holder.file);
    }
    if (settings.hostKeyChecking === "yes" || !questions)
      throw unknownKey(settings.hostKeyChecking === "yes");
    if (!(await questions.trust(name, key.type, fingerprintOf(key), isJump))) throw declinedKey();
    if (!this.accepts(settings, key)) this.#add(settings, key);
    return [key.type];
  }

  #isRevoked(settings: Settings, key: HostKey): boolean {
    return this.#filesOf(settings).some((file) => namesOf(settings).some((name) => file.revokes(name, key)));
  }

  #add(settings: Settings, key: HostKey): void {
    this.#filesOf(settings)[0]?.add(settings.keyName, key, !!settings.get("hashknownhosts"));
  }

  /** The host's known_hosts files. New keys go in the first. */
  #filesOf(settings: Settings): KnownHosts[] {
    const own = settings.knownHostsFiles("user");
    const paths = [...(own.length > 0 ? own : ["/dev/null"]), ...settings.knownHostsFiles("global")];
    return paths.map((path) => getOrCreate(this.#files, path, () => new KnownHosts(path)));
  }
}

/** On another port than 22, a line for the bare name counts too. */
function namesOf(settings: Settings): string[] {
  return [...new Set([settings.keyName, settings.get("hostkeyalias") ?? settings.hostName])];
}
