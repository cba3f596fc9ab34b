import { type Connection, type Target, type Transport, Unreachable } from "../../transport/transport.ts";

/** Lets shells that go side by side use one connection to each host, and wait for a dead host once. */
export class SharedConnections implements Transport {
  private readonly connections = new Map<string, Promise<Connection>>();

  constructor(private readonly transport: Transport) {}

  async connect(target: Target): Promise<Connection> {
    const key = JSON.stringify(target);
    const connecting = this.connections.get(key) ?? this.transport.connect(target);
    this.connections.set(key, connecting);
    const shared = await connecting;
    let own: Promise<Connection> | undefined;
    return {
      shell: async (become) => {
        try {
          if (!own) return await shared.shell(become);
        } catch (error) {
          if (!(error instanceof Unreachable)) throw error;
        }
        // The shared one is lost, or is at sshd's MaxSessions.
        own ??= this.transport.connect(target);
        return (await own).shell(become);
      },
      close: () => release(own),
    };
  }

  close(): void {
    for (const connection of this.connections.values()) release(connection);
  }
}

function release(connection?: Promise<Connection>): void {
  connection?.then((open) => open.close()).catch(() => {});
}
