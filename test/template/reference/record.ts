// Records what the real ansible-core answers, for ansible.test.ts.
import { writeFileSync } from "node:fs";
import { RULES } from "./ansible-rules.ts";
import { ask } from "./oracle.ts";
import { SUITES } from "./suites.ts";

const cases = [...RULES, ...SUITES.ansible.cases(1200, 1)];
const answers = await ask("ansible", cases);
const lines = cases.map((input, at) => `${JSON.stringify([answers[at], ...input])}\n`);
writeFileSync(new URL("ansible.jsonl", import.meta.url), lines.join(""));
