import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { expect, test } from "vitest";
import { waitFor } from "../../src/modules/network/wait-for.ts";

const run = async ({ text }) => {
  const { status, stdout, stderr } = spawnSync("sh", ["-c", text]);
  return { code: status, stdout, stderr, cut: [] };
};

test("a port is drained while it only listens, and not once it has a client", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const look = () => waitFor.inspect({ port, state: "drained", timeout: 0, delay: 0 }, { host: { run } });
  expect(await look()).not.toHaveProperty("failed");
  const client = connect(port, "127.0.0.1");
  await once(server, "connection");
  expect(await look()).toMatchObject({ failed: true });
  client.destroy();
  server.close();
});
