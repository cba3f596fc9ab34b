import { expect, test } from "vitest";
import { apiserverProbe } from "../../src/modules/kubernetes/api/probe.ts";

test("a stream that the server resets is a failed read, and does not fail the task", () => {
  const line =
    "0 failed Unable to connect to the server: stream error: stream ID 1; INTERNAL_ERROR; received from peer\n";
  expect(apiserverProbe.plan({ servers: ["a:6443"] }, line + line)).toMatchObject({
    result: { bad: ["a:6443"], faults: { "a:6443": "stream reset" } },
  });
});
