import { expect, test } from "vitest";
import { modules } from "../../src/modules/index.ts";
import { cases } from "./cases.ts";

test.each(modules)("$name has a contract case, and one that changes a host if it can", ({ name, effect }) => {
  const own = cases.filter(({ module, task }) => module === name && name in task);
  expect(own, `add test/modules/cases/${name}.yaml`).not.toEqual([]);
  expect(own.some(({ leaves }) => leaves !== undefined)).toBe(effect !== "none" && effect !== "reads");
});
