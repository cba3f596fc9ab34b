import { afterAll, beforeAll, test } from "vitest";
import type { Lab } from "../lab/lab.ts";
import { readCases, readRecordings } from "./cases.ts";
import { compare } from "./compare.ts";
import { needsPackages, startPackageSite } from "./package-site.ts";

let lab: Lab;
beforeAll(async () => {
  lab = await startPackageSite();
});
afterAll(() => lab?.stop());

for (const one of readCases().filter(needsPackages))
  test(one.name, () => compare(lab, one, readRecordings(one.topic)[one.name]));
