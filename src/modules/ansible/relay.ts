import { createServer, type Socket } from "node:net";
import * as z from "zod";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { sh, shellCode } from "../../base/shell.ts";
import { parseJson } from "../../base/values/parse.ts";
import type { Remote } from "../../changes/ansible/change.ts";
import { printBytes } from "../../host/bytes.ts";
import type { Output } from "../../host/reader.ts";

const input = z.string().transform((text) => printBytes(Buffer.from(text, "base64")));

/** What `plugins/connection.py` asks for. */
const requestSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("begin") }),
  z.object({ type: z.enum(["read", "run"]), command: z.string(), input }),
  z.object({ type: z.literal("put"), path: z.string(), offset: z.int(), input }),
  z.object({ type: z.literal("get"), path: z.string(), size: z.int(), index: z.int() }),
]);

export interface RelayOptions {
  remote: Remote;
  secondsLeft(): number;
  /** Ansible has read its task, and does nothing before this has returned. */
  onBegin(): Promise<unknown>;
  onError(error: unknown): void;
}

async function carryOut(line: string, { remote, secondsLeft, onBegin }: RelayOptions): Promise<Output> {
  const request = parseJson(requestSchema, line);
  if (!request) throw new TaskFailure("Ansible made a request that cannot be read");
  switch (request.type) {
    case "begin":
      await onBegin();
      return { code: 0, stdout: Buffer.alloc(0), stderr: Buffer.alloc(0), cut: [] };
    case "put": {
      const { path, offset, input } = request;
      // Cutting the file back first makes this safe to send again.
      return remote.read(
        sh`umask 077; truncate -s ${offset} -- ${path} && ${input} >>${path}`,
        secondsLeft(),
      );
    }
    case "get":
      return remote.read(
        sh`dd ${`if=${request.path}`} bs=${request.size} skip=${request.index} count=1`,
        secondsLeft(),
      );
    default: {
      const script = sh`${request.input} | {\n${shellCode(request.command)}\n}`;
      return request.type === "read"
        ? remote.read(script, secondsLeft())
        : remote.change(script, secondsLeft());
    }
  }
}

/** Carries out on the host what Ansible asks for at a socket, one request at a time. */
export class Relay {
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((socket) => this.serve(socket));
  private queue = Promise.resolve();

  constructor(
    path: string,
    private readonly options: RelayOptions,
  ) {
    this.server.on("error", options.onError).listen(path);
  }

  /** Waits for the request that is under way, and begins no other. */
  close(): Promise<void> {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
    return this.queue;
  }

  private serve(socket: Socket): void {
    this.sockets.add(socket);
    let line = "";
    socket.setEncoding("utf8").on("error", () => {});
    socket.on("close", () => this.sockets.delete(socket));
    socket.on("data", (text: string) => {
      line += text;
      if (!text.endsWith("\n")) return;
      this.queue = this.queue.then(() => this.answer(socket, line)).catch(this.options.onError);
    });
  }

  private async answer(socket: Socket, line: string): Promise<void> {
    if (socket.destroyed) return;
    const { code, stdout, stderr, cut } = await carryOut(line, this.options);
    if (cut.includes("stdout"))
      throw new TaskFailure(
        `the module's answer passed the limit of ${formatBytes(LIMITS.outputBytes)}, or was lost`,
      );
    socket.end(
      `${JSON.stringify({ code, stdout: stdout.toString("base64"), stderr: stderr.toString("base64") })}\n`,
    );
  }
}
