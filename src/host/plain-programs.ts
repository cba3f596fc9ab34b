import type { Command } from "../base/shell.ts";

/**
 * Small programs that start no other process and signal none. They need no process group, and the `setsid`
 * that makes one would take as long as they do. No shell has a built-in of one of these names.
 */
const PLAIN_PROGRAMS = new Set(
  `base64 basename cat cmp cut date df dirname du findmnt free getconf grep head hostname id ls lsblk md5sum
  nproc pgrep pidof ps readlink realpath sha1sum sha256sum ss stat tail uname uptime wc who whoami`.split(
    /\s+/,
  ),
);

export function isPlainProgram(name: Command | string): boolean {
  return PLAIN_PROGRAMS.has(typeof name === "string" ? name : name.text);
}

/** The words of a script that does nothing but run a plain program. */
export function plainWords({ text }: Command): string[] | undefined {
  const words = /^[\w@%+=:,./ -]+$/.test(text.trim()) ? text.trim().split(/ +/) : [];
  return isPlainProgram(words[0] ?? "") ? words : undefined;
}
