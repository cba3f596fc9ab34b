import * as z from "zod";
import { TaskFailure } from "../../../base/errors/task-failure.ts";

const look = z.object({ status: z.coerce.number(), said: z.string() });

/** The looks of request.sh. One is absent if the request worked, or if the host lacks its tool. */
const looks = z.object({
  request: look,
  readyz: look.optional(),
  /** Only if the name does not resolve. */
  resolve: look.optional(),
  address: look.optional(),
  route: look.optional(),
  neighbour: look.optional(),
  ping: look.optional(),
  connect: look.optional(),
  handshake: look.optional(),
  /** The host's clock, in seconds. */
  began: look.optional(),
  ended: look.optional(),
});

export type Look = z.infer<typeof look>;
export type Looks = z.infer<typeof looks>;

export interface Evidence extends Looks {
  server: URL;
  /** How long the request was given. */
  seconds: number;
  /** Whether the kubeconfig sends requests through a proxy. */
  proxied?: boolean;
  certificate?: { from: Date; to: Date };
}

export function parseLooks(stdout: string, stderr = ""): Looks {
  const lines = [...stdout.matchAll(/^(\w+) (\d+) ?(.*)$/gm)];
  const parsed = looks.safeParse(
    Object.fromEntries(lines.map(([, name, status, said]) => [name, { status, said: said?.trim() }])),
  );
  if (!parsed.success) throw new TaskFailure(`the request could not be started: ${stderr.trim()}`);
  return parsed.data;
}
