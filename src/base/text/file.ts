import { accessSync, closeSync, constants, openSync, readSync, statSync } from "node:fs";
import { codeOf, messageOf, type Problem, Refusal } from "../errors/problem.ts";
import { formatBytes } from "../limits.ts";

const CHUNK_BYTES = 256 * 1024;

/** Bytes 0x80 to 0x9f in Windows-1252. Node's own decoder reads them as Latin-1 in some versions. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

const READ_ERRORS: Record<string, string> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EISDIR: "it is a folder, not a file",
  ELOOP: "its links go in a circle",
  EACCES: "permission denied",
};

/** Without a byte order mark, UTF-16 shows by the zero half of its ASCII characters. */
function utf16Order(bytes: Buffer): "le" | "be" | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "be";
  const head = bytes.subarray(0, 1024);
  const zeros = (half: number) => head.filter((byte, at) => byte === 0 && at % 2 === half).length;
  if (zeros(1) > head.length / 4) return "le";
  return zeros(0) > head.length / 4 ? "be" : undefined;
}

function decode(bytes: Buffer): string | undefined {
  const order = utf16Order(bytes);
  if (order && bytes.length % 2 === 1) return undefined;
  if (order) return (order === "le" ? bytes : Buffer.from(bytes).swap16()).toString("utf16le");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return bytes
      .toString("latin1")
      .replace(/^ï»¿/, "")
      .replace(/[\x80-\x9f]/g, (character) => WINDOWS_1252.charAt(character.charCodeAt(0) - 0x80));
  }
}

/** The text of a file as any editor may have saved it, with LF line ends. */
export function decodeText(bytes: Buffer, file: string): string {
  const text = decode(bytes);
  if (text === undefined || text.includes("\0")) {
    throw new Refusal({ message: `${file} is not a text file`, place: { file }, hint: "save it as UTF-8" });
  }
  return text.replace(/^\ufeff+/, "").replace(/\r\n?/g, "\n");
}

/** Stops just past `maxBytes`: a pipe or a device has no size to ask for, and may have no end. */
function readAtMost(path: string, maxBytes: number): Buffer {
  const descriptor = openSync(path, "r");
  try {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const chunks: Buffer[] = [];
    for (let total = 0; total <= maxBytes; ) {
      const count = readSync(descriptor, chunk);
      if (count === 0) break;
      chunks.push(Buffer.from(chunk.subarray(0, count)));
      total += count;
    }
    return Buffer.concat(chunks);
  } finally {
    closeSync(descriptor);
  }
}

export function readFileBytes(path: string, maxBytes: number): Buffer {
  let bytes: Buffer;
  try {
    bytes = readAtMost(path, maxBytes);
  } catch (error) {
    const cause = READ_ERRORS[codeOf(error) ?? ""] ?? messageOf(error);
    throw new Refusal({ message: `cannot read ${path}: ${cause}` });
  }
  if (bytes.length > maxBytes) {
    throw new Refusal({ message: `${path} is larger than the limit of ${formatBytes(maxBytes)}` });
  }
  return bytes;
}

/** Why a folder cannot be listed and entered. Undefined if it can, or if there is no such folder. */
export function unreadableFolder(folder: string): Problem | undefined {
  try {
    accessSync(`${folder}/.`, constants.R_OK);
    return undefined;
  } catch (error) {
    const code = codeOf(error) ?? "";
    if (["ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes(code)) return undefined;
    return {
      message: `cannot read the folder ${folder}: ${READ_ERRORS[code] ?? messageOf(error)}`,
      hint: "correct the folder, or run this as a user who can read it",
    };
  }
}

export function readTextFile(path: string, maxBytes: number): string {
  return decodeText(readFileBytes(path, maxBytes), path);
}

/** Tells a program by its first bytes, not its mode: files copied from a memory stick are all executable. */
export function isProgram(path: string): boolean {
  try {
    return statSync(path).isFile() && /^(#!|\x7fELF)/.test(readAtMost(path, 0).toString("latin1", 0, 4));
  } catch {
    // Reading it as text comes next, and says why it cannot be read.
    return false;
  }
}
