import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { type Command, sh } from "../base/shell.ts";

export function checksum(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("hex");
}

export function isText(bytes: Buffer): boolean {
  return !bytes.includes(0) && isUtf8(bytes);
}

/** Prints exactly these bytes. `printf` is a builtin, so they are in no command line. */
export function printBytes(bytes: Buffer): Command {
  return isText(bytes)
    ? sh`printf %s ${bytes.toString()}`
    : sh`printf %s ${bytes.toString("base64")} | base64 -d`;
}
