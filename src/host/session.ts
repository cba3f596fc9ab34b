import { TaskFailure } from "../base/errors/task-failure.ts";
import { sh } from "../base/shell.ts";
import { whyNoShell } from "../transport/login/greeting.ts";
import { KEPT_CHARACTERS } from "../transport/login/marker.ts";
import { type ShellStream, Unreachable } from "../transport/transport.ts";
import { type Hello, parseHello } from "./hello.ts";
import { Hung } from "./request.ts";
import bounded from "./scripts/bounded.sh?raw";
import frugal from "./scripts/frugal.sh?raw";
import protocol from "./scripts/protocol.sh?raw";
import shortage from "./scripts/shortage.sh?raw";
import watchdog from "./scripts/watchdog.sh?raw";
import { GRACE_SECONDS, LinkLost, library, type Reply, Shell } from "./shell.ts";
import { FEWEST_OPEN_FILES, outOfFiles, outOfProcesses, Shortage } from "./shortage.ts";

/** A shell that has been sent the protocol, and what it reported of itself. */
export interface Session extends Hello {
  shell: Shell;
  /** Set once this shell has been asked to hold the lock. */
  locked?: Promise<void>;
  /** It needs pipes, and the host had no room for them. It takes only frugal requests until there is. */
  unpiped?: boolean;
}

const PROTOCOL = library(shortage, frugal, watchdog, bounded, protocol);
/** As `rb_begin` sets it. */
export const QUICK = { seconds: 10 };
const OPEN_FILES = /rb-open-files (\w+)\n/;

function greet(shell: Shell): Promise<Reply> {
  shell.send(PROTOCOL);
  return shell.request(sh`rb_hello`, QUICK);
}

/**
 * Greets a new stream, and explains a failure from what the stream printed. To save a round trip, the
 * ssh2 transport does not check that a shell started, so a login without one first shows here.
 */
async function greetFirst(shell: Shell, stream: ShellStream): Promise<Reply> {
  const printed = { stdout: "", stderr: "" };
  let openFiles = Number.POSITIVE_INFINITY;
  const stops = (["stdout", "stderr"] as const).map((name) => {
    const keep = (chunk: Buffer) => {
      printed[name] = printed[name].slice(-KEPT_CHARACTERS) + chunk;
      const [line, limit] = OPEN_FILES.exec(printed[name]) ?? [];
      if (line === undefined) return;
      printed[name] = printed[name].replace(line, "");
      openFiles = Number(limit);
      if (openFiles < FEWEST_OPEN_FILES) shell.close();
    };
    stream[name].on("data", keep);
    return () => stream[name].off("data", keep);
  });
  try {
    return await greet(shell);
  } catch (error) {
    if (openFiles < FEWEST_OPEN_FILES) throw outOfFiles(openFiles);
    if (error instanceof Shortage) throw error;
    if (!(error instanceof LinkLost || error instanceof TaskFailure)) throw error;
    const outcome = error instanceof LinkLost ? "ended" : "silent";
    throw whyNoShell({ outcome, ...printed }, QUICK.seconds + GRACE_SECONDS);
  } finally {
    for (const stop of stops) stop();
  }
}

function sessionOf(shell: Shell, { status, shortage, stdout, stderr }: Reply): Session {
  if (status === "refused") throw outOfProcesses(shortage);
  if (status === "hung") throw new Hung(stderr.toString().trim().split("\n").at(-1) ?? "", QUICK.seconds);
  return { shell, ...parseHello(stdout), unpiped: status === "unpiped" };
}

/** Whether a shell that had to do without pipes can now be replaced by one that has them. */
export async function deservesPipes({ shell, unpiped }: Session): Promise<boolean> {
  return (
    unpiped === true && (await shell.request(sh`rb_have_processes "$rb_read_processes"`, QUICK)).code === 0
  );
}

export async function startSession(stream: ShellStream): Promise<Session> {
  const shell = new Shell(stream);
  try {
    const hello = await greetFirst(shell, stream);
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
