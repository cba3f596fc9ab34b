import { createHash } from "node:crypto";
import { TaskFailure } from "../../../base/errors/task-failure.ts";

// Only as much of RFC 4880 as it takes to tell public keys apart. The package manager checks the signatures.

export interface PublicKey {
  /** In capitals. The primary key's comes first, and then those of its subkeys. */
  fingerprints: [string, ...string[]];
  /** All its packets. */
  bytes: Buffer;
}

const [PRIMARY_KEY, SUBKEY] = [6, 14];
const ARMOR = /-----BEGIN PGP PUBLIC KEY BLOCK-----(.*?)-----END PGP PUBLIC KEY BLOCK-----/gs;

export const isArmored = (bytes: Buffer) => bytes.includes("-----BEGIN PGP PUBLIC KEY BLOCK-----");

function withoutArmor(bytes: Buffer): Buffer {
  const blocks = [...bytes.toString("latin1").matchAll(ARMOR)].map(([, text = ""]) =>
    text.split("\n").filter((line) => /^\s*[\w+/]+=*\s*$/.test(line)),
  );
  return Buffer.concat(blocks.map((lines) => Buffer.from(lines.join(""), "base64")));
}

/** Throws `RangeError` if there is no whole packet at that place. */
function packetAt(bytes: Buffer, at: number): { tag: number; body: Buffer; end: number } {
  const [first, second] = [bytes.readUInt8(at), bytes.readUInt8(at + 1)];
  const isNew = (first & 0x40) !== 0;
  const width = isNew ? (second < 192 ? 1 : second < 224 ? 2 : 5) : 2 ** (first & 3);
  let length = isNew && width === 5 ? bytes.readUInt32BE(at + 2) : bytes.readUIntBE(at + 1, width);
  if (isNew && width === 2) length += 192 - (192 << 8);
  const end = at + 1 + width + length;
  if (first < 0x80 || end > bytes.length) throw new RangeError("not a packet");
  return { tag: isNew ? first & 0x3f : (first >> 2) & 0xf, body: bytes.subarray(end - length, end), end };
}

function fingerprintOf(body: Buffer): string {
  if (body[0] !== 4) throw new RangeError("not a key of version 4");
  const head = Buffer.from([0x99, body.length >> 8, body.length & 0xff]);
  return createHash("sha1").update(head).update(body).digest("hex").toUpperCase();
}

/** The keys in a keyring or in armored text. `origin` names it in an error. */
export function readKeys(content: Buffer, origin: string): PublicKey[] {
  const bytes = isArmored(content) ? withoutArmor(content) : content;
  const keys: (PublicKey & { start: number })[] = [];
  try {
    for (let at = 0; at < bytes.length; ) {
      const { tag, body, end } = packetAt(bytes, at);
      if (tag === PRIMARY_KEY) keys.push({ fingerprints: [fingerprintOf(body)], bytes, start: at });
      const key = keys.at(-1);
      if (!key) throw new RangeError("no key comes first");
      if (tag === SUBKEY) key.fingerprints.push(fingerprintOf(body));
      key.bytes = bytes.subarray(key.start, end);
      at = end;
    }
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new TaskFailure(
      `${origin} does not hold OpenPGP public keys of version 4, as gpg --export writes them`,
    );
  }
  return keys;
}

function crc24(bytes: Buffer): Buffer {
  let crc = 0xb704ce;
  for (const byte of bytes) {
    crc ^= byte << 16;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x800000 ? 0x1864cfb : 0);
  }
  return Buffer.from([crc >> 16, crc >> 8, crc]);
}

export function armored(bytes: Buffer): string {
  const lines = [
    ...(bytes.toString("base64").match(/.{1,64}/g) ?? []),
    `=${crc24(bytes).toString("base64")}`,
  ];
  return `-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n${lines.join("\n")}\n-----END PGP PUBLIC KEY BLOCK-----\n`;
}

/** A key's ID is the end of its fingerprint. Undefined if the text is neither. */
export function keyIdIn(text: string): string | undefined {
  return /^(?:0X)?([\dA-F]{8}|[\dA-F]{16,40})$/.exec(text.replaceAll(" ", "").toUpperCase())?.[1];
}

export const hasId = ({ fingerprints }: PublicKey, id: string) =>
  fingerprints.some((one) => one.endsWith(id));
