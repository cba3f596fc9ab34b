import { expect, test } from "vitest";
import { octaviaListener } from "../../../src/modules/network/octavia/listener.ts";

const balancer = { id: "lb", provider: "amphora", provisioning_status: "ACTIVE", vip_address: "10.252.1.2" };
const listener = { id: "api", name: "api", protocol_port: 6443, loadbalancers: "lb" };
const timeouts = (value: unknown) => ({ timeout_client_data: value, timeout_member_data: value });

/** The module's result, from a client that shows the listener with these fields. */
async function read(fields: object) {
  const answers = {
    "listener list": [listener],
    "listener show api": { ...listener, ...fields },
    "show lb": balancer,
  };
  const run = async ({ text }) => {
    const answer = answers[/octavia ([\w ]+) -f json$/.exec(text)?.[1] ?? ""];
    return { code: 0, stdout: Buffer.from(JSON.stringify(answer)), stderr: Buffer.alloc(0), cut: [] };
  };
  const args = { ports: ["6443"], id: "", openrc: "", cloud: "", wait: 1 };
  return octaviaListener.plan(args, await octaviaListener.inspect(args, { host: { run } } as never)).result;
}

test.each([
  ["up to 3.10", "lb"],
  ["from 3.11 on", [{ id: "lb" }]],
])("a client %s leads to the listener's balancer", async (_, loadbalancers) => {
  const result = await read({ ...timeouts(50_000), loadbalancers });
  expect(result).toMatchObject({ endpoint: "10.252.1.2:6443", lowest: 50_000, tunable: true });
});

test.each([undefined, "", null])("a timeout of %j means that the API has none", async (value) => {
  expect(await read({ ...timeouts(value), name: null })).toMatchObject({ tunable: false, name: "" });
});

test("a field of an unknown shape is named, and not taken for an old cloud", async () => {
  await expect(read(timeouts("50s"))).rejects.toThrow(
    /listener show api did not print .*timeout_client_data/,
  );
});
