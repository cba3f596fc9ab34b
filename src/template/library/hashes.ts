import { createHash, hash } from "node:crypto";
import type { Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { fail } from "../error.ts";
import { diceOf, pick } from "../python/dice.ts";
import { asInteger, asString, isTrue } from "../python/kinds.ts";
import { toText } from "../python/text.ts";
import { type Builtins, builtin } from "./builtin.ts";

const DIGESTS = new Map([
  ..."md5 sha1 sha224 sha256 sha384 sha512 sha3_224 sha3_256 sha3_384 sha3_512"
    .split(" ")
    .map((name) => [name, name.replace("_", "-")] as const),
  ["blake2b", "blake2b512"],
  ["blake2s", "blake2s256"],
]);

function digest(value: Value, type: Value = "sha1"): string {
  const name = DIGESTS.get(asString(type).toLowerCase());
  if (!name) fail(`the hash ${type} is not supported`, `use one of ${[...DIGESTS.keys()].join(", ")}`);
  return createHash(name).update(toText(value)).digest("hex");
}

function uuid(value: Value, namespace: Value = "361E6D51-FAEC-444A-9079-341386DA8E2E"): string {
  const hex = asString(namespace).replace(/^urn:uuid:|[{}-]/g, "");
  if (!/^[\da-f]{32}$/i.test(hex)) fail("the namespace is no UUID");
  const bytes = createHash("sha1").update(hex, "hex").update(toText(value)).digest();
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x50, 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes.toString("hex", 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

const ALPHABET = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const MOST_ROUNDS = 2_000_000;
const NOTHING = Buffer.alloc(0);

interface Scheme {
  id: number;
  digest: string;
  saltSize: number;
  /** Ansible's. MD5 has a fixed number. */
  rounds?: number;
  /** The bytes of the last digest that make each group of characters. */
  groups: number[][];
}

const rotated = (count: number, turn: number) =>
  Array.from({ length: count }, (_, at) => [0, 1, 2].map((part) => at + count * ((part + at * turn) % 3)));

const SCHEMES: Record<string, Scheme> = {
  md5: {
    id: 1,
    digest: "md5",
    saltSize: 8,
    groups: [[0, 6, 12], [1, 7, 13], [2, 8, 14], [3, 9, 15], [4, 10, 5], [11]],
  },
  sha256: { id: 5, digest: "sha256", saltSize: 16, rounds: 535_000, groups: [...rotated(10, 2), [31, 30]] },
  sha512: { id: 6, digest: "sha512", saltSize: 16, rounds: 656_000, groups: [...rotated(21, 1), [63]] },
};

function schemeOf(type: string): Scheme {
  const name = type.replace(/_crypt$/, "");
  const scheme = Object.hasOwn(SCHEMES, name) ? SCHEMES[name] : undefined;
  return scheme ?? fail(`the password hash ${type} is not supported`, "use sha512, sha256 or md5");
}

/** crypt(3), as Poul-Henning Kamp defined it for MD5 and Ulrich Drepper for SHA-2. */
function crypt(scheme: Scheme, password: Buffer, salt: Buffer, rounds: number): string {
  const sum = (...parts: Buffer[]) => hash(scheme.digest, Buffer.concat(parts), "buffer");
  const repeated = (bytes: Buffer, length: number) => (length === 0 ? NOTHING : Buffer.alloc(length, bytes));
  const { length } = password;
  const isMd5 = scheme.id === 1;
  const alternate = sum(password, salt, password);
  const [ifSet, ifClear] = isMd5 ? [Buffer.alloc(1), password.subarray(0, 1)] : [alternate, password];
  const bits =
    length === 0 ? [] : [...length.toString(2)].reverse().map((bit) => (bit === "1" ? ifSet : ifClear));
  let last = sum(password, isMd5 ? Buffer.from("$1$") : NOTHING, salt, repeated(alternate, length), ...bits);
  const key = isMd5 ? password : repeated(sum(repeated(password, length * length)), length);
  const spice = isMd5
    ? salt
    : repeated(sum(repeated(salt, salt.length * (16 + last.readUInt8(0)))), salt.length);
  for (let round = 0; round < rounds; round++) {
    const [first, final] = round % 2 ? [key, last] : [last, key];
    last = sum(first, round % 3 ? spice : NOTHING, round % 7 ? key : NOTHING, final);
  }
  const spell = (group: number[]) => {
    const word = group.reduce((total, at) => (total << 8) | last.readUInt8(at), 0);
    return Array.from({ length: group.length + 1 }, (_, at) => ALPHABET[(word >> (6 * at)) & 63]).join("");
  };
  return scheme.groups.map(spell).join("");
}

export function randomSalt(type: string, size = schemeOf(type).saltSize): string {
  const dice = diceOf(null);
  return Array.from({ length: Math.min(size, 17) }, () => pick([...ALPHABET], dice)).join("");
}

/** It takes seconds, and a variable is rendered each time that it is read. */
let latest = { key: "", hash: "" };

export function passwordHash(password: string, type: string, salt: string, given?: number): string {
  const scheme = schemeOf(type);
  if (salt.length > scheme.saltSize || !/^[./\dA-Za-z]*$/.test(salt))
    fail(`the salt is at most ${scheme.saltSize} letters, digits, dots and slashes`);
  const rounds = given ?? scheme.rounds ?? 1000;
  if (given && (!scheme.rounds || rounds < 1000 || rounds > MOST_ROUNDS))
    fail(`rounds is for sha256 and sha512, from 1,000 to ${MOST_ROUNDS.toLocaleString("en")}`);
  if (password.includes("\0") || password.length > 1024)
    fail("a password has no NUL byte, and at most 1,024 characters");
  spend(rounds);
  const head = `$${scheme.id}$${scheme.rounds && rounds !== 5000 ? `rounds=${rounds}$` : ""}${salt}$`;
  if (latest.key !== head + password)
    latest = { key: head + password, hash: crypt(scheme, Buffer.from(password), Buffer.from(salt), rounds) };
  return head + latest.hash;
}

export const hashFilters: Builtins = {
  hash: builtin("hashtype?", digest),
  md5: builtin("", (value) => digest(value, "md5")),
  sha1: builtin("", digest),
  checksum: builtin("", digest),
  to_uuid: builtin("namespace?", uuid),
  password_hash: builtin(
    "hashtype? salt? salt_size? rounds?",
    (password, type = "sha512", salt = null, size = null, rounds = null) =>
      passwordHash(
        asString(password),
        asString(type),
        isTrue(salt) ? toText(salt) : randomSalt(asString(type), isTrue(size) ? asInteger(size) : undefined),
        isTrue(rounds) ? asInteger(rounds) : undefined,
      ),
  ),
};
