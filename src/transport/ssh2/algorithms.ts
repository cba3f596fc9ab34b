import type { Algorithms } from "ssh2";
import type { Settings } from "../config/settings.ts";
import { noCommonAlgorithm } from "../failures.ts";

// What ssh2 does well, cheapest first. Anything older or newer is left to the system's `ssh`.
const KEX = [
  "curve25519-sha256",
  "curve25519-sha256@libssh.org",
  "ecdh-sha2-nistp256",
  "ecdh-sha2-nistp384",
  "ecdh-sha2-nistp521",
  "diffie-hellman-group14-sha256",
  "diffie-hellman-group16-sha512",
  "diffie-hellman-group-exchange-sha256",
] as const;
const CIPHERS = [
  "aes128-gcm@openssh.com",
  "aes256-gcm@openssh.com",
  "aes128-ctr",
  "aes192-ctr",
  "aes256-ctr",
  "chacha20-poly1305@openssh.com",
] as const;
const MACS = [
  "hmac-sha2-256-etm@openssh.com",
  "hmac-sha2-512-etm@openssh.com",
  "hmac-sha2-256",
  "hmac-sha2-512",
] as const;
const HOST_KEYS = [
  "ssh-ed25519",
  "ecdsa-sha2-nistp256",
  "ecdsa-sha2-nistp384",
  "ecdsa-sha2-nistp521",
  "rsa-sha2-512",
  "rsa-sha2-256",
] as const;

/** What the configuration allows, with the host's `keyTypes` first: a key of another type would look changed. */
export function algorithmsFor(settings: Settings, keyTypes: string[]): Algorithms {
  const allowed = <Name extends string>(keyword: string, ours: readonly Name[]): Name[] => {
    const list = settings.get(keyword);
    // Only `ssh -G` knows the default list that +, - and ^ refer to.
    const theirs = list && !/^[-+^]/.test(list) ? list.split(",") : undefined;
    const common = ours.filter((name) => theirs?.includes(name) ?? true);
    if (common.length === 0) throw noCommonAlgorithm();
    return common;
  };
  const isKnown = (name: string) => Number(keyTypes.includes(name.replace(/^rsa-.*/, "ssh-rsa")));
  return {
    kex: allowed("kexalgorithms", KEX),
    cipher: allowed("ciphers", CIPHERS),
    hmac: allowed("macs", MACS),
    serverHostKey: allowed("hostkeyalgorithms", HOST_KEYS).sort((a, b) => isKnown(b) - isKnown(a)),
    compress: settings.get("compression") ? ["zlib@openssh.com", "none"] : ["none", "zlib@openssh.com"],
  };
}
