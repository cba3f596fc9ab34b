import { isUtf8 } from "node:buffer";
import { type Command, quote, shellCode } from "../../../base/shell.ts";

// A file's name is any bytes. In this folder a path is text with one character for each byte.

export const rawPath = (text: string) => Buffer.from(text).toString("latin1");

/** The pieces of an output that each end in a NUL. One that was cut short is dropped. */
export const recordsOf = (output: Buffer) => output.toString("latin1").split("\0").slice(0, -1);

export const isBelow = (path: string, folder: string) =>
  path !== folder && path.startsWith(folder.replace(/\/?$/, "/"));

const escaped = (text: string, base: 8 | 16) =>
  [...Buffer.from(text, "latin1")]
    .map((byte) => (base === 8 ? `\\${byte.toString(8)}` : `\\x${byte.toString(16).padStart(2, "0")}`))
    .join("");

/** One shell word for exactly these bytes. */
export function word(path: string): Command {
  const bytes = Buffer.from(path, "latin1");
  if (isUtf8(bytes)) return shellCode(quote(bytes.toString()));
  const pieces = path.split(/([\x80-\xff]+)/);
  return shellCode(
    pieces.map((piece, index) => (index % 2 ? `"$(printf '${escaped(piece, 8)}')"` : quote(piece))).join(""),
  );
}

/** On one line, for people. No two paths are shown alike. */
export function shown(path: string): string {
  const bytes = Buffer.from(path, "latin1");
  return isUtf8(bytes)
    ? bytes.toString().replace(/[\p{Cc}\p{Cf}\\]/gu, (character) => escaped(rawPath(character), 16))
    : path.replace(/[^ -[\]-~]/g, (byte) => escaped(byte, 16));
}
