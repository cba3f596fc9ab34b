import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Site } from "../../../src/engine/variables/site.ts";
import { loadInventory } from "../../../src/inventory/load.ts";
import { rerouteFor } from "../../../src/runs/history/reroute.ts";

async function siteOf(lines: string, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "runbook-reroute-"));
  writeFileSync(join(folder, "hosts.ini"), lines);
  const inventory = await loadInventory([join(folder, "hosts.ini")]);
  rmSync(folder, { recursive: true });
  return new Site({ inventory, options });
}

/** The run was made on m1, and a laptop takes it over. */
async function onLaptop() {
  return rerouteFor({
    saved: await siteOf("m1 ansible_connection=local\nw1\n"),
    own: await siteOf("m1 ansible_host=10.0.0.1\nw1 ansible_host=10.0.0.2\n", { privateKey: "/own" }),
    state: { firstCommand: { machine: "m1.example.org", user: "root" } },
    ...{ fetched: true, here: "laptop", hasFlags: false },
  });
}

const local = (name) => ({ name, address: "localhost", local: true });
const remote = { name: "w1", address: "w1", local: false, privateKey: "/theirs" };

test.each([
  ["a host, by its own address and key", remote, true, { address: "10.0.0.2", privateKey: "/own" }],
  ["an address that a play set", { ...remote, address: "10.9.9.9" }, true, { address: "10.9.9.9" }],
  [
    "a change on localhost, on the first machine",
    local("localhost"),
    true,
    { address: "10.0.0.1", local: false },
  ],
  ["a change under connection: local, there too", local("w1"), true, { address: "10.0.0.1", local: false }],
  ["a new task on localhost, on itself", local("localhost"), false, { local: true, from: "laptop" }],
  ["a new task under connection: local, on itself", local("w1"), false, { local: true }],
  [
    "a new task on the host that drove the run, over SSH",
    local("m1"),
    false,
    { address: "10.0.0.1", local: false },
  ],
])("another machine reaches %s", async (_, route, isRecorded, expected) => {
  expect((await onLaptop())(route, isRecorded)).toMatchObject({ name: route.name, ...expected });
});
