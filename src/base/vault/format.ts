import { createCipheriv, createHmac, pbkdf2Sync, randomBytes, timingSafeEqual } from "node:crypto";

// Ansible Vault 1.1 and 1.2: a header line, then in hex three lines of hex, which are the salt, an HMAC and
// the padded text under AES-256-CTR.

const BLOCK = 16;

/** Unlike Ansible, it sees past a byte order mark, so that an editor cannot turn ciphertext into content. */
export function isEncrypted(data: Buffer | string): boolean {
  return /^\ufeff?\$ANSIBLE_VAULT;/.test(typeof data === "string" ? data : data.toString("utf8", 0, 20));
}

export interface Envelope {
  /** The vault id that format 1.2 names. */
  label?: string;
  salt: Buffer;
  hmac: Buffer;
  data: Buffer;
}

/** Gives what is wrong with it, if it cannot be read. */
export function parseEnvelope(text: string): Envelope | string {
  const [header = "", ...lines] = text.split(/\r\n?|\n/);
  const [, version = "", cipher = "", label] = header.split(";").map((part) => part.trim());
  if (!isEncrypted(header)) return "it does not start with $ANSIBLE_VAULT";
  if (!/^1\.[12]$/.test(version) || cipher !== "AES256") return "it is not in format 1.1 or 1.2 with AES256";
  const body = lines.join("").replace(/\s/g, "");
  const parts = /[^\da-f]/i.test(body) ? [] : Buffer.from(body, "hex").toString("latin1").split("\n");
  const [salt, hmac, data] = parts.map((part) => Buffer.from(part, "hex"));
  const isWhole = parts.length === 3 && parts.every((part) => !/[^\da-f]/i.test(part));
  if (!isWhole || !salt || hmac?.length !== 32 || !data?.length || data.length % BLOCK !== 0)
    return "it is cut short or has been edited";
  return { label, salt, hmac, data };
}

function keysOf(password: Buffer, salt: Buffer) {
  const keys = pbkdf2Sync(password, salt, 10_000, 80, "sha256");
  return {
    // Counter mode is its own inverse.
    crypt: (data: Buffer) =>
      createCipheriv("aes-256-ctr", keys.subarray(0, 32), keys.subarray(64)).update(data),
    sign: (data: Buffer) => createHmac("sha256", keys.subarray(32, 64)).update(data).digest(),
  };
}

/** Undefined if the password is not the right one. */
export function decrypt({ salt, hmac, data }: Envelope, password: Buffer): Buffer | undefined {
  const { crypt, sign } = keysOf(password, salt);
  if (!timingSafeEqual(sign(data), hmac)) return undefined;
  const padded = crypt(data);
  return padded.subarray(0, padded.length - (padded.at(-1) ?? 0));
}

export function encrypt(
  plain: Buffer,
  password: Buffer,
  label?: string,
  salt: Buffer = randomBytes(32),
): string {
  const { crypt, sign } = keysOf(password, salt);
  const padding = BLOCK - (plain.length % BLOCK);
  const data = crypt(Buffer.concat([plain, Buffer.alloc(padding, padding)]));
  const body = Buffer.from([salt, sign(data), data].map((part) => part.toString("hex")).join("\n"));
  const header = label && label !== "default" ? `1.2;AES256;${label}` : "1.1;AES256";
  return `$ANSIBLE_VAULT;${header}\n${body.toString("hex").replace(/.{1,80}/g, "$&\n")}`;
}
