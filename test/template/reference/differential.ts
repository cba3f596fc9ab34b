// differential.ts SUITE COUNT [SEED]: compares at any size, and lists what does not agree.
import { ask, compare } from "./oracle.ts";
import { SUITES } from "./suites.ts";

const [name, count, seed = "1"] = process.argv.slice(2);
const suite = SUITES[name];
if (!suite || !count) throw new Error(`give one of ${Object.keys(SUITES).join(", ")}, and a count`);

const cases = suite.cases(Number(count), Number(seed));
const tally = compare(cases, await ask(suite.reference, cases), suite.ours);
for (const [outcome, found] of Object.entries<number | string[]>(tally)) {
  console.log(`${outcome}: ${typeof found === "number" ? found : found.length}`);
  if (typeof found === "number") continue;
  for (const note of found.sort((a, b) => a.length - b.length).slice(0, 20))
    console.log(`  ${note.slice(0, 500)}`);
}
process.exitCode = tally.different.length > 0 ? 1 : 0;
