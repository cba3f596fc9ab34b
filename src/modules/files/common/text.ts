import { isUtf8 } from "node:buffer";
import { decodeText } from "../../../base/text/file.ts";

const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTES = /([\udc80-\udcff]+)/u;
/** In Latin-1 text: what has the shape of one UTF-8 character, or else any one byte that is not ASCII. */
const NOT_ASCII = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** A file as text to edit. A byte that is not UTF-8 becomes a lone surrogate, so `toBytes` loses nothing. */
export function fromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(NOT_ASCII, (found) => {
    const sequence = Buffer.from(found, "latin1");
    if (isUtf8(sequence)) return sequence.toString();
    return String.fromCharCode(...Array.from(sequence, (byte) => ESCAPE_BASE + byte));
  });
}

export function toBytes(text: string): Buffer {
  // Latin-1 keeps the low byte of each character, which is the byte that was escaped.
  const parts = text.split(ESCAPED_BYTES).map((part, at) => Buffer.from(part, at % 2 ? "latin1" : "utf8"));
  return Buffer.concat(parts);
}

/** A template or script, however its author's editor saved it, with LF line ends. */
export function authoredText(bytes: Buffer, path: string): string {
  // Only UTF-16 puts zero bytes in text. Other encodings pass through to the host as they are.
  const text = bytes.includes(0) ? decodeText(bytes, path) : fromBytes(bytes);
  return text.replace(/^\ufeff+/, "").replaceAll("\r\n", "\n");
}

/** Each line with its own line end; the last may have none. */
export function linesOf(text: string): string[] {
  return text === "" ? [] : text.split(/(?<=\n)/);
}

export function withoutLineEnd(line: string): string {
  return line.replace(/\r?\n$/, "");
}

/** What a new line in this text should end with. */
export function lineEndOf(text: string): "\n" | "\r\n" {
  return text.includes("\n") && !/(?<!\r)\n/.test(text) ? "\r\n" : "\n";
}

/** The text once `change` has edited its lines, which it gets without their ends. Those that stay keep theirs. */
export function editLines(text: string, change: (lines: string[]) => string[]): string {
  const old = linesOf(text);
  const bare = old.map(withoutLineEnd);
  const edited = change([...bare]);
  if (edited.length === bare.length && edited.every((line, at) => line === bare[at])) return text;
  const whole = new Map(old.flatMap((line) => (line.endsWith("\n") ? [[withoutLineEnd(line), line]] : [])));
  const lineEnd = lineEndOf(text);
  return edited.map((line) => whole.get(line) ?? line + lineEnd).join("");
}
