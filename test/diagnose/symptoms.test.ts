import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadCandidates } from "../../src/playbook/candidates.ts";
import { rankBySymptoms } from "../../src/playbook/symptoms.ts";

const playbooks = loadCandidates(new Map()).candidates.map(({ playbook }) => playbook);
const first = (text) => rankBySymptoms(playbooks, text)[0]?.playbook ?? "none";
const pastes: Record<string, string[]> = parse(readFileSync(new URL("pastes.yaml", import.meta.url), "utf8"));
const symptoms = playbooks.flatMap(({ name, symptoms }) => symptoms.map((symptom) => [name, symptom]));

test.each(Object.entries(pastes).flatMap(([name, texts]) => texts.map((text) => [name, text])))(
  "%s comes first for %j",
  (name, text) => expect(first(text)).toBe(name),
);

test("every symptom finds its playbook, with other numbers, a prompt, and lines broken anywhere", () => {
  const paste = fc.tuple(
    fc.constantFrom(...symptoms),
    fc.integer({ min: 7, max: 80 }),
    fc.constantFrom("\n", "\r\n", "\n> ", " │\n│ "),
    fc.nat(255),
  );
  const finds = ([[name, symptom], width, lineBreak, number]) => {
    const line = `Mar  3 04:${number}:07 root@node${number}:~# ${symptom.replace(/\b\d+\b/g, number)}`;
    const wrapped = line.replace(new RegExp(`.{${width}}`, "g"), `$&${lineBreak}`);
    const match = rankBySymptoms(playbooks, wrapped).find(({ playbook }) => playbook === name);
    expect(match?.score).toBe(1);
  };
  fc.assert(fc.property(paste, finds), { seed: 7, numRuns: 500 });
});

test("one line is found in a long log", () => {
  const noise = "I0312 04:11:09.120331 1 controller.go:611] quota admission added evaluator for: leases\n";
  expect(first(`${noise.repeat(5000)}timeout or abort while handling\n${noise.repeat(5000)}`)).toBe(
    "apiserver-timeouts",
  );
});

test("symptoms need not be English", () => {
  const disk = [{ name: "disk", symptoms: ["На устройстве не осталось свободного места"] }];
  expect(rankBySymptoms(disk, "cp: на устройстве не осталось\nсвободного места")).toHaveLength(1);
});
