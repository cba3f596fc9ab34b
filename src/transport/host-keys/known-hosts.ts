import { createHash, createHmac, randomBytes } from "node:crypto";
import { appendFileSync, mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { getOrCreate } from "../../base/get-or-create.ts";
import { hasWildcard, matchesList, textOf } from "../config/syntax.ts";

export interface HostKey {
  type: string;
  base64: string;
}

interface Entry extends HostKey {
  hosts: string;
}

/** Up to this many hashed lines, checking them all costs less than reconnecting for another key type. */
const FEW_HASHED = 300;

export function hostKeyOf(blob: Buffer): HostKey {
  return { type: blob.toString("latin1", 4, 4 + blob.readUInt32BE(0)), base64: blob.toString("base64") };
}

export function fingerprintOf({ base64 }: HostKey): string {
  return `SHA256:${createHash("sha256").update(base64, "base64").digest("base64").replace(/=+$/, "")}`;
}

function hashName(name: string, salt: string): string {
  return `|1|${salt}|${createHmac("sha1", Buffer.from(salt, "base64")).update(name).digest("base64")}`;
}

function matchesHost({ hosts }: Entry, name: string): boolean {
  if (hosts.startsWith("|")) return hashName(name, hosts.split("|")[2] ?? "") === hosts;
  return matchesList(hosts.toLowerCase().split(","), name);
}

/**
 * One known_hosts file. Finding a name among hashed lines costs an HMAC for each, so they are indexed by
 * key: the key that a host shows leads straight to its line.
 */
export class KnownHosts {
  #stamp: string | undefined;
  #byName = new Map<string, Entry[]>();
  /** Hashed lines that have not yet been matched to a host name. */
  #hashedByKey = new Map<string, Set<Entry>>();
  #hashedCount = 0;
  #hashedTypes = new Set<string>();
  #patterned: Entry[] = [];
  #authorities: Entry[] = [];
  #revoked: Entry[] = [];
  #lacksNewline = false;

  constructor(readonly file: string) {
    this.refresh();
  }

  /** Reads the file again if someone has changed it. */
  refresh(): void {
    const stamp = this.#currentStamp();
    if (stamp === this.#stamp) return;
    this.#stamp = stamp;
    [this.#byName, this.#hashedByKey, this.#hashedTypes] = [new Map(), new Map(), new Set()];
    [this.#patterned, this.#authorities, this.#revoked, this.#hashedCount] = [[], [], [], 0];
    const text = textOf(this.file);
    this.#lacksNewline = /[^\n]$/.test(text);
    for (const line of text.split("\n")) {
      const [, marker, hosts, type, base64] =
        /^(@\S+\s+)?([^\s#]\S*)\s+(\S+)\s+(\S+)/.exec(line.trim()) ?? [];
      if (hosts && type && base64) this.#index({ hosts, type, base64 }, marker?.trim());
    }
  }

  hasAuthorityFor(name: string): boolean {
    return this.#authorities.some((entry) => matchesHost(entry, name));
  }

  revokes(name: string, key: HostKey): boolean {
    return this.#revoked.some((entry) => entry.base64 === key.base64 && matchesHost(entry, name));
  }

  accepts(name: string, key: HostKey): boolean {
    if (this.#entriesFor(name).some((entry) => entry.base64 === key.base64)) return true;
    for (const entry of this.#hashedByKey.get(key.base64) ?? []) if (this.#claim(entry, name)) return true;
    return false;
  }

  /** Every key of a host. Slow, since it tries each hashed line. */
  keysOf(name: string): HostKey[] {
    for (const entries of this.#hashedByKey.values()) for (const entry of entries) this.#claim(entry, name);
    return this.#entriesFor(name);
  }

  /** The types of a host's keys. In a long hashed file it guesses: every type that the file has. */
  likelyTypes(name: string): string[] {
    const keys = this.#hashedCount > FEW_HASHED ? this.#entriesFor(name) : this.keysOf(name);
    if (keys.length === 0 && this.#hashedCount > FEW_HASHED) return [...this.#hashedTypes];
    return keys.map((key) => key.type);
  }

  add(name: string, key: HostKey, hashed: boolean): void {
    this.refresh();
    const hosts = hashed ? hashName(name, randomBytes(20).toString("base64")) : name;
    try {
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      appendFileSync(this.file, `${this.#lacksNewline ? "\n" : ""}${hosts} ${key.type} ${key.base64}\n`);
      this.#lacksNewline = false;
    } catch {
      // A full or read-only disk must not stop a repair. The key holds for this run.
    }
    this.#stamp = this.#currentStamp();
    this.#index({ ...key, hosts: name });
  }

  #index(entry: Entry, marker?: string): void {
    if (marker === "@revoked") this.#revoked.push(entry);
    else if (marker === "@cert-authority") this.#authorities.push(entry);
    else if (marker) return;
    else if (entry.hosts.startsWith("|")) {
      getOrCreate(this.#hashedByKey, entry.base64, () => new Set<Entry>()).add(entry);
      this.#hashedTypes.add(entry.type);
      this.#hashedCount++;
    } else if (hasWildcard(entry.hosts) || entry.hosts.includes("!")) this.#patterned.push(entry);
    else for (const name of entry.hosts.toLowerCase().split(",")) this.#addByName(entry, name);
  }

  #addByName(entry: Entry, name: string): void {
    getOrCreate(this.#byName, name, (): Entry[] => []).push(entry);
  }

  /** Indexes a hashed line by `name` if it matches, so that no other host has to hash it again. */
  #claim(entry: Entry, name: string): boolean {
    if (!matchesHost(entry, name)) return false;
    this.#hashedByKey.get(entry.base64)?.delete(entry);
    this.#addByName(entry, name);
    return true;
  }

  #entriesFor(name: string): Entry[] {
    return [
      ...(this.#byName.get(name) ?? []),
      ...this.#patterned.filter((entry) => matchesHost(entry, name)),
    ];
  }

  #currentStamp(): string {
    try {
      const stats = statSync(this.file);
      return stats.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : "";
    } catch {
      return "";
    }
  }
}
