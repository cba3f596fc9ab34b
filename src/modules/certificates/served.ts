import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { HostReader, Output } from "../../host/reader.ts";
import { certificatesIn, type Found } from "./certificate.ts";
import { RECORD_FUNCTIONS } from "./records.ts";

/** The certificate that an endpoint shows, or why it shows none. */
export interface Served {
  endpoint: string;
  found?: Found;
  silence?: string;
}

const TIMED_OUT = [124, 143];

export function servedBy(endpoint: string, { code, stdout }: Pick<Output, "code" | "stdout">): Served {
  if (code === 127) throw new TaskFailure(`cannot read what ${endpoint} serves: the host has no openssl`);
  const [x509] = certificatesIn(stdout) ?? [];
  if (x509) return { endpoint, found: { x509, kind: "served", source: endpoint } };
  if (TIMED_OUT.includes(code)) return { endpoint, silence: `${endpoint} does not end a handshake` };
  const connected = `${stdout}`.includes("CONNECTED(");
  return { endpoint, silence: `${endpoint} ${connected ? "shows no certificate" : "takes no connection"}` };
}

export async function readServed(host: HostReader, endpoint: string, seconds: number): Promise<Served> {
  if (!/^(\[[\da-f:.]+\]|\w[\w.-]*):\d+$/i.test(endpoint))
    throw new TaskFailure(`${endpoint} is not of the form HOST:PORT`);
  const limit = Math.max(1, Math.ceil(seconds));
  return servedBy(endpoint, await host.run(sh`${RECORD_FUNCTIONS}handshake ${endpoint} ${limit}`));
}
