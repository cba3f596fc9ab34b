import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { endsWithin } from "../../base/clock.ts";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import { type ShellStream, Unreachable } from "../../transport/transport.ts";
import { type HostUser, TimedOut } from "../user.ts";

/** A file of any size to send to a host. */
export interface Upload {
  size: number;
  /** Its bytes, from the start. */
  open(): AsyncIterable<Buffer> | Iterable<Buffer>;
}

const MOST_TRIES = 3;

/** False if the link was lost. The shell exits after its one line, so it never reads the bytes as code. */
async function send(stream: ShellStream, path: string, { size, open }: Upload, seconds: number) {
  const nonce = randomUUID();
  const printed = { stdout: "", stderr: "" };
  let ended = false;
  const closed = stream.closed.then(() => {
    ended = true;
  });
  for (const name of ["stdout", "stderr"] as const) {
    stream[name].on("data", (chunk: Buffer) => {
      printed[name] = printed[name].slice(-2000) + chunk;
    });
  }
  const reply = async (pattern: RegExp) => {
    while (!ended && !pattern.test(printed.stdout)) await Promise.race([once(stream.stdout, "data"), closed]);
    return pattern.exec(printed.stdout);
  };

  const receive = sh`timeout ${seconds} head -c ${size} 2>&1 >${path}`;
  stream.stdin.write(`${sh`umask 077; echo ${nonce}; ${receive}; echo ${nonce} $?.; exit`.text}\n`);
  // Until it has answered, the shell may still read ahead.
  if (!(await reply(new RegExp(nonce)))) return false;
  const answer = reply(new RegExp(`${nonce}\\n(.*)${nonce} (\\d+)\\.`, "s"));
  let isOver = false;
  let wake = () => {};
  stream.stdin.on("drain", () => wake());
  void answer.then(() => {
    isOver = true;
    wake();
  });
  let left = size;
  for await (const chunk of open()) {
    if (isOver) break;
    const part = chunk.subarray(0, left);
    left -= part.length;
    if (!stream.stdin.write(part)) await new Promise<void>((resolve) => (wake = resolve));
  }
  if (left > 0 && !isOver) throw new TaskFailure("the file to send has become shorter since it was read");
  const [, said = "", code] = (await answer) ?? [];
  if (code === undefined || code === "0") return code === "0";
  throw new TaskFailure(said.trim() || printed.stderr.trim() || `writing it ended with ${code}`);
}

/**
 * Writes a file through a shell of its own, as raw bytes: a request would have to hold them all, and bash
 * reads a request one byte at a time. The caller checks the file's sum.
 */
export async function upload(user: HostUser, path: string, file: Upload): Promise<void> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    // Waits for a lost link.
    await user.path(path);
    const stream = await user.host.bareShell(user.options.become).catch((error: unknown) => {
      if (!(error instanceof Unreachable)) throw error;
    });
    if (!stream) continue;
    try {
      const sending = send(stream, path, file, user.seconds);
      if (!(await endsWithin(sending, user.seconds))) throw new TimedOut(user.seconds);
      if (await sending) return;
    } finally {
      stream.close();
    }
  }
  throw new Unreachable("the connection was lost again and again while a file was sent");
}
