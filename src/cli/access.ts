import { Refusal } from "../base/errors/problem.ts";
import { tuneV8 } from "../base/v8-settings.ts";
import type { Passwords } from "../engine/connection-pool.ts";
import { createTransport } from "../transport/index.ts";
import type { Credentials, Transport } from "../transport/transport.ts";
import type { ConnectionFlags } from "./flags.ts";

/** Under other flags V8 refuses the build's byte code, so they are set once a host is reached and all is loaded. */
function tuningV8(transport: Transport): Transport {
  let isTuned = false;
  return {
    async connect(target) {
      const connection = await transport.connect(target);
      if (!isTuned) tuneV8();
      isTuned = true;
      return connection;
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
