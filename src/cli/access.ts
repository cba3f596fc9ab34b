import { Refusal } from "../base/errors/problem.ts";
import { optimiseLater, saveMemory } from "../base/v8-settings.ts";
import type { Passwords } from "../engine/connection-pool.ts";
import { createTransport } from "../transport/index.ts";
import type { Credentials, Transport } from "../transport/transport.ts";
import type { ConnectionFlags } from "./flags.ts";

const MANY_CONNECTIONS = 500;

/** Fits V8 to the size of the job, which shows as hosts are reached. */
function tuningV8(transport: Transport): Transport {
  let connections = 0;
  return {
    connect(target) {
      connections++;
      // The first connection loads the SSH client.
      if (connections === 1) setImmediate(optimiseLater);
      if (connections === MANY_CONNECTIONS) setImmediate(saveMemory);
      return transport.connect(target);
    },
  };
}

/** The transport that the flags choose, and the passwords that they say to ask for. */
export async function access(
  flags: ConnectionFlags,
  credentials?: Credentials,
): Promise<{ transport: Transport; passwords: Passwords }> {
  if ((flags.askPass || flags.askBecomePass) && !credentials) {
    throw new Refusal({
      message: `${flags.askPass ? "-k" : "-K"} needs a terminal to ask at`,
      hint: "use a key, or set ansible_password or ansible_become_password in the inventory",
    });
  }
  const login = flags.askPass ? await credentials?.secret("SSH password") : undefined;
  const become = flags.askBecomePass ? await credentials?.secret("sudo password") : undefined;
  const transport = createTransport({ kind: flags.transport, connectSeconds: flags.timeout, credentials });
  return { transport: tuningV8(transport), passwords: { login, become } };
}
