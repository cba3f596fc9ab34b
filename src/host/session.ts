import { sh } from "../base/shell.ts";
import { type ShellStream, Unreachable } from "../transport/transport.ts";
import protocol from "./protocol.sh?raw";
import type { Identity } from "./reader.ts";
import { LinkLost, library, type Reply, Shell } from "./shell.ts";

/** A shell that has been taught the protocol, and what it said of itself. */
export interface Session {
  shell: Shell;
  identity: Identity;
  pid: number;
  cwd: string;
  /** Differs after the host has restarted. */
  boot: string;
  /** The folders that hold a folder of backups and receipts for each run. Only receipts fall back to memory. */
  store: { disk: string; memory: string };
  /** Set once this shell has been asked to hold the lock. */
  locked?: Promise<void>;
}

const PROTOCOL = library(protocol);
export const QUICK = { seconds: 10 };

function greet(shell: Shell): Promise<Reply> {
  shell.send(PROTOCOL);
  return shell.request(sh`rb_hello`, QUICK);
}

function sessionOf(shell: Shell, { stdout }: Reply): Session {
  // A login script's greeting comes first, so count from the end.
  const [pid, uid, gid, boot = "", timeout, home = "", cwd = "", disk = "", memory = "", umask = ""] = stdout
    .toString()
    .split("\0")
    .slice(-10);
  if (!timeout) throw new Unreachable("the host has no `timeout` command", "install coreutils there");
  const identity = { uid: Number(uid), gid: Number(gid), umask: Number.parseInt(umask, 8), home };
  return { shell, identity, pid: Number(pid), cwd, boot, store: { disk, memory } };
}

export async function startSession(stream: ShellStream): Promise<Session> {
  const shell = new Shell(stream);
  try {
    const hello = await greet(shell);
    if (hello.status !== "needs-pipes") return sessionOf(shell, hello);
    await shell.exchange((nonce) => sh`rb_repipe ${nonce}`, QUICK);
    return sessionOf(shell, await greet(shell));
  } catch (error) {
    shell.close();
    if (!(error instanceof LinkLost)) throw error;
    throw new Unreachable(
      `the shell ended as it started: ${error.message}`,
      "check that the user can log in",
      true,
    );
  }
}
