import { randomUUID } from "node:crypto";
import { TaskFailure } from "../base/errors/task-failure.ts";
import { LIMITS } from "../base/limits.ts";
import { type Command, sh, shellCode } from "../base/shell.ts";
import { formatDuration } from "../base/text/duration.ts";
import type { ShellStream } from "../transport/transport.ts";
import type { Output } from "./reader.ts";
import { type Frame, FrameReader } from "./replies/frames.ts";
import { type OnLines, streamLines } from "./replies/lines.ts";
import { outOfProcesses } from "./shortage.ts";

export interface Reply extends Output {
  /** The protocol's word for how the request ended. */
  status: string;
  /** Set if the host had few processes to spare: see shortage.sh. */
  shortage?: string;
}

export interface Bounds {
  /** The time limit that the host enforces. */
  seconds: number;
  bytes?: number;
  /** Is given the output's lines as they come. No earlier reply may be under way yet. */
  onLines?: OnLines;
  /** `RUN.NAME` of the change that it makes. */
  receipt?: string;
}

/** A request whose reply should have come by now. */
export interface Overdue extends Pick<Bounds, "seconds" | "receipt"> {
  /** It has been found overdue before. */
  again: boolean;
}

/** The shell went away before its reply. What the request did is unknown. */
export class LinkLost extends Error {}

/** A reply is overdue this long after the host's own limit, and again each time that as long has passed. */
const OVERDUE_SECONDS = 4;
/** Time beyond the host's own limit, after which a reply is no longer waited for. */
export const GRACE_SECONDS = 30;
const LONGEST_TIMER = 2 ** 31 - 1;

/** A `.sh` file without its comments and indents, since bash reads a pipe a byte at a time. */
export function library(...sources: string[]): Command {
  return shellCode(sources.join("").replace(/^ *(#.*\n|\n)?/gm, ""));
}

/** Requests and replies over one long-lived shell. Requests may be sent without waiting. */
export class Shell {
  private readonly stdout = new FrameReader();
  private readonly stderr = new FrameReader();
  private readonly pending: (Bounds & { nonce: string; reject(error: Error): void })[] = [];
  private timer?: NodeJS.Timeout;
  private lastStderr = "";
  private retired = false;
  private minding = false;
  gone = false;
  lastSent = 0;
  /** Is not called again until it has settled. */
  onOverdue?: (request: Overdue) => Promise<void>;

  constructor(private readonly stream: ShellStream) {
    stream.stdout.on("data", (chunk: Buffer) => this.stdout.push(chunk));
    stream.stderr.on("data", (chunk: Buffer) => {
      this.lastStderr = chunk.toString("utf8", Math.max(0, chunk.length - 300));
      this.stderr.push(chunk);
    });
    void stream.closed.then(() => this.close());
  }

  /** Sends code that has no reply. */
  send(code: Command): void {
    this.lastSent = performance.now();
    this.stream.stdin.write(`${code.text}\n`);
  }

  request(code: Command, bounds: Bounds): Promise<Reply> {
    return this.exchange((nonce) => sh`{ rb_begin; ${code}\nrb_end ${nonce}; } </dev/null`, bounds);
  }

  /** As `request`, for code that prints the nonce lines itself. */
  exchange(
    code: (nonce: string) => Command,
    { seconds, bytes = LIMITS.outputBytes, onLines, receipt }: Bounds,
  ): Promise<Reply> {
    if (this.gone) return Promise.reject(new LinkLost("the connection was lost"));
    return new Promise((resolve, reject) => {
      const nonce = randomUUID();
      const frames: { stdout?: Frame; stderr?: Frame } = {};
      const deliver = (name: keyof typeof frames) => (frame: Frame) => {
        frames[name] = frame;
        if (!frames.stdout || !frames.stderr || this.gone) return;
        this.lastStderr = "";
        this.pending.shift();
        this.restartTimer();
        const reply = replyOf(frames.stdout, frames.stderr);
        if (reply) resolve(reply);
        else
          reject(
            new TaskFailure(
              `the host's reply has no exit code: it ends in ${JSON.stringify(frames.stdout.trailer)}`,
            ),
          );
      };
      this.stdout.expect(nonce, bytes, deliver("stdout"));
      this.stderr.expect(nonce, LIMITS.outputBytes, deliver("stderr"));
      if (onLines) streamLines(this.stream, nonce, onLines, this.pending.at(-1)?.nonce);
      if (this.pending.push({ nonce, seconds, receipt, reject }) === 1) this.restartTimer();
      this.send(code(nonce));
    });
  }

  get busy(): boolean {
    return this.pending.length > 0;
  }

  /** Closes once the requests already sent are answered. */
  retire(): void {
    this.retired = true;
    if (!this.busy) this.close();
  }

  close(): void {
    if (this.gone) return;
    this.gone = true;
    clearTimeout(this.timer);
    this.stream.close();
    if (this.lastStderr.endsWith("rb-cannot-fork\n")) this.pending.shift()?.reject(outOfProcesses());
    for (const { reject } of this.pending.splice(0)) {
      reject(new LinkLost(this.lastStderr.trim() || "the connection was lost"));
    }
  }

  private restartTimer(): void {
    clearTimeout(this.timer);
    const first = this.pending[0];
    if (!first) {
      if (this.retired) this.close();
      return;
    }
    const { seconds, receipt, reject } = first;
    const checkAt = (past: number, delay: number) => {
      this.timer = setTimeout(() => check(past), Math.min(delay * 1000, LONGEST_TIMER));
    };
    const check = (past: number) => {
      if (past === GRACE_SECONDS) {
        reject(new TaskFailure(`the host gave no answer in ${formatDuration(seconds + past)}`));
        return this.close();
      }
      const next = Math.min(past + OVERDUE_SECONDS, GRACE_SECONDS);
      checkAt(next, next - past);
      void this.mind({ seconds, receipt, again: past > OVERDUE_SECONDS });
    };
    checkAt(OVERDUE_SECONDS, seconds + OVERDUE_SECONDS);
  }

  private async mind(request: Overdue): Promise<void> {
    if (this.minding) return;
    this.minding = true;
    // If the host cannot be reached for this, the request's own end tells of it.
    await this.onOverdue?.(request).catch(() => {});
    this.minding = false;
  }
}

function replyOf(stdout: Frame, stderr: Frame): Reply | undefined {
  const [, code, status, shortage] = /^(\d+) (\S*)(?: (.+))?$/.exec(stdout.trailer) ?? [];
  if (code === undefined || status === undefined) return undefined;
  const cut = (["stdout", "stderr"] as const).filter((name) => ({ stdout, stderr })[name].cut);
  return {
    code: Number(code),
    status,
    stdout: stdout.bytes,
    stderr: stderr.bytes,
    cut,
    ...(shortage && { shortage }),
  };
}
