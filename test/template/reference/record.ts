// Records what the real ansible-core answers, for ansible.test.ts.
import { writeFileSync } from "node:fs";
import { RULES } from "./ansible-rules.ts";
import { ask } from "./oracle.ts";
import { SUITES } from "./suites.ts";

const RECORDINGS = {
  ansible: () => [...RULES, ...SUITES.ansible.cases(1200, 1)],
  library: () => SUITES.library.cases(1500, 1),
  collections: () => SUITES.collections.cases(900, 1),
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(RECORDINGS)) {
  const cases = RECORDINGS[name]();
  const answers = await ask(SUITES[name].reference, cases);
  const lines = cases.map((input, at) => `${JSON.stringify([answers[at], ...input])}\n`);
  writeFileSync(new URL(`${name}.jsonl`, import.meta.url), lines.join(""));
}
