import { createHash, randomBytes, scryptSync } from "node:crypto";
import { LIMITS } from "../base/limits.ts";
import { isEncrypted } from "../base/vault/format.ts";

/** A file as the run last saw it. */
export interface CopiedFile {
  /** SHA-256. For a secret, which could be guessed from that, its scrypt hash under `salt`. */
  checksum: string;
  salt?: string;
  mode?: number;
  /** In base64. */
  content?: string;
  leftOut?: "secret" | "size";
}

export interface StoredFiles {
  files: Record<string, CopiedFile>;
  /** All that is in each folder, by relative path. That of a folder ends in a slash. */
  folders: Record<string, string[]>;
  /** Where a file was looked for, and there was none. */
  absent: string[];
}

const sha256 = (data: Buffer | string) => createHash("sha256").update(data).digest("hex");

function checksumOf(bytes: Buffer, salt?: string): string {
  return salt ? scryptSync(sha256(bytes), salt, 32, { N: 2 ** 13 }).toString("hex") : sha256(bytes);
}

export const isSameFile = ({ checksum, salt }: CopiedFile, bytes: Buffer) =>
  checksumOf(bytes, salt) === checksum;

/** Stands for a path that holds a secret. */
const hashed = (path: string) => `#${sha256(path)}`;
const sizeOf = (file?: CopiedFile) => Buffer.byteLength(file?.content ?? "", "base64");

/** A run's copies of the files that its tasks send or read, from which another machine can go on. */
export class FileCopies {
  /** Whether there is something to store that `stored` has not given yet. */
  changed = false;
  /** Nothing is copied until this is set. */
  holdsSecret?: (path: string, bytes: Buffer) => boolean;
  private readonly files: Map<string, CopiedFile>;
  private readonly folders: Map<string, string[]>;
  private readonly absent: Set<string>;
  private readonly hidden = new Set<string>();
  /** What this process last added, so that a file which goes to many hosts is examined once. */
  private readonly added = new Map<string, string>();
  private size = 0;

  constructor({ files, folders, absent }: StoredFiles = { files: {}, folders: {}, absent: [] }) {
    this.files = new Map(Object.entries(files));
    this.folders = new Map(Object.entries(folders));
    this.absent = new Set(absent);
    for (const file of this.files.values()) this.size += sizeOf(file);
  }

  file(path: string): CopiedFile | undefined {
    return this.files.get(path) ?? this.files.get(hashed(path));
  }

  folder(path: string): string[] | undefined {
    return this.folders.get(path) ?? this.folders.get(hashed(path));
  }

  isAbsent(path: string): boolean {
    return this.absent.has(path) || this.absent.has(hashed(path));
  }

  /** Whether it is a secret by its use, whatever it holds. */
  isHidden(path: string): boolean {
    return this.hidden.has(path);
  }

  /** A file that was once left out as a secret stays out. */
  addFile(path: string, bytes: Buffer, mode: number | undefined, hidden: boolean): void {
    if (!this.holdsSecret) return;
    const isCiphertext = isEncrypted(bytes);
    if (hidden && !isCiphertext) this.hidden.add(path);
    const earlier = this.file(path);
    const known = this.hidden.has(path) || earlier?.leftOut === "secret";
    const version = `${sha256(bytes)} ${mode} ${known}`;
    if (this.added.get(path) === version) return;
    this.added.set(path, version);
    const rest = this.size - sizeOf(earlier);
    const fits = rest + bytes.length <= LIMITS.copiedBytes;
    // A file that passes the limit alone is too long to be guessed from its checksum, and slow to examine.
    const secret =
      !isCiphertext && (known || (bytes.length <= LIMITS.copiedBytes && this.holdsSecret(path, bytes)));
    const salt = secret ? (earlier?.salt ?? randomBytes(16).toString("base64")) : undefined;
    const leftOut = secret ? "secret" : fits ? undefined : "size";
    const checksum = checksumOf(bytes, salt);
    if (earlier?.checksum === checksum && earlier.mode === mode && earlier.leftOut === leftOut) return;
    const content = leftOut ? undefined : bytes.toString("base64");
    this.files.set(path, { checksum, salt, mode, content, leftOut });
    this.absent.delete(path);
    this.size = rest + (leftOut ? 0 : bytes.length);
    this.changed = true;
  }

  addFolder(path: string, names: string[]): void {
    if (!this.holdsSecret || this.folder(path)?.join("\0") === names.join("\0")) return;
    this.folders.set(path, names);
    this.changed = true;
  }

  addAbsent(path: string): void {
    if (!this.holdsSecret || this.absent.has(path)) return;
    this.size -= sizeOf(this.files.get(path));
    this.files.delete(path);
    this.added.delete(path);
    this.absent.add(path);
    this.changed = true;
  }

  stored(namesSecret: (path: string) => boolean): StoredFiles {
    const keyOf = (path: string) => (!path.startsWith("#") && namesSecret(path) ? hashed(path) : path);
    const folders = [...this.folders].filter(([, names]) => !names.some(namesSecret));
    return {
      files: Object.fromEntries([...this.files].map(([path, file]) => [keyOf(path), file])),
      folders: Object.fromEntries(folders.map(([path, names]) => [keyOf(path), names])),
      absent: [...this.absent].map(keyOf),
    };
  }
}
