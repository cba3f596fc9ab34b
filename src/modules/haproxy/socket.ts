import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes } from "../../base/limits.ts";
import { type Command, sh, shellCode } from "../../base/shell.ts";
import type { HostReader } from "../../host/reader.ts";
import { listing } from "../../host/replies/output.ts";
import { type ArgsOf, field, flag, text } from "../fields.ts";
import functions from "./socket.sh?raw";

export const socketFields = {
  socket: text("The path of HAProxy's stats socket.").default("/var/lib/haproxy/stats"),
  master: flag("`socket` is the master process's, which passes commands on to the worker.").default(false),
};

export type Socket = ArgsOf<typeof socketFields>;

/** Holds only what HAProxy allows in a name, so it cannot add a command of its own. */
export const identifier = (help: string) =>
  field("text", help, "a name of letters, digits and . : _ -", (value) =>
    (typeof value === "string" || typeof value === "number") && /^[\w.:-]+$/.test(String(value))
      ? String(value)
      : undefined,
  );

/** Points the functions of socket.sh at a socket. */
export function selectSocket({ socket, master }: Socket): Command {
  const address = `UNIX-CONNECT:${socket.replace(/[^\w/.-]/gu, "\\$&")}`;
  return sh`socket=${socket} socat_address=${address} prefix=${master ? "@1 " : ""}`;
}

/** A script that may call the functions of socket.sh. */
export function atSocket(socket: Socket, script: Command): Command {
  return sh`${selectSocket(socket)}\n${shellCode(functions)}${script}`;
}

export async function ask(host: HostReader, socket: Socket, question: string): Promise<string> {
  const { code, stdout, stderr, cut } = await host.run(listing(atSocket(socket, sh`ask ${question}`)));
  if (cut.includes("stdout"))
    throw new TaskFailure(`the answer to "${question}" is larger than ${formatBytes(stdout.length)}`);
  if (code === 0) return stdout.toString().trim();
  const cause = stderr.toString().trim().split(": ").at(-1) || `exit code ${code}`;
  throw new TaskFailure(`HAProxy does not answer at ${socket.socket}: ${cause}`);
}

/** `user`, `operator` or `admin`. Undefined before HAProxy 1.9, which cannot tell. */
export async function accessLevel(host: HostReader, socket: Socket): Promise<string | undefined> {
  return /^(user|operator|admin)$/.exec(await ask(host, socket, "show cli level"))?.[0];
}
