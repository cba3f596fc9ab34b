import { expect, test } from "vitest";
import { apiCheckOf, missingMasters } from "../../../src/runs/diagnose/api-check.ts";

test("with no masters named, a request that ran out of time does not pass for a site without Kubernetes", () => {
  const inventory = { hosts: new Map([["a", {}]]), groups: new Map() };
  const gaps = [{ message: "It was given up", kind: "deadline" }];
  const api = apiCheckOf({ gaps }, { inventory, memory: () => ({ facts: new Map() }) });
  expect([api, missingMasters(inventory, api)]).toEqual([{ verdict: "unchecked", requests: [], gaps }, []]);
});
