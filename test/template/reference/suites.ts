import { evaluate, holds, render, renderText } from "../../../src/template/index.ts";
import { parseYaml } from "../../../src/yaml/yaml.ts";
import { ANSIBLE, generate, JINJA, REGEX, YAML } from "./grammars.ts";
import { COLLECTIONS, LIBRARY } from "./library-grammars.ts";
import { scope } from "./variables.ts";

const RUN = { expression: evaluate, template: render, file: renderText, condition: holds };
const run = (kind: string, source: string) => RUN[kind](source, scope);

const EVERY_USE =
  "[text is search(pattern), text | regex_findall(pattern), text | regex_replace(pattern, replacement)]";

/** For each comparison: who answers, the cases for a seed, and our answer to one. */
export const SUITES = {
  expressions: {
    reference: "jinja",
    cases: (count: number, seed: number) =>
      generate(JINJA, "«any»", count, seed).map((source) => ["expression", source]),
    ours: run,
  },
  templates: {
    reference: "jinja",
    // The last newline is Ansible's business, so these end in a dot.
    cases: (count: number, seed: number) =>
      generate(JINJA, "«body»«body».", count, seed).map((source) => ["file", source]),
    ours: run,
  },
  regexes: {
    reference: "regex",
    cases: (count: number, seed: number) =>
      generate(REGEX, "«pattern»\0«text»\0«replacement»", count, seed).map((one) => one.split("\0")),
    ours(pattern: string, text: string, replacement: string) {
      const variables = { pattern, text, replacement };
      return evaluate(EVERY_USE, { ...scope, get: (name) => variables[name] });
    },
  },
  yaml: {
    reference: "yaml",
    cases: (count: number, seed: number) => generate(YAML, "«document»\n", count, seed).map((text) => [text]),
    ours: (text: string) => parseYaml(text, "case.yaml").value,
  },
  ansible: {
    reference: "ansible",
    cases: (count: number, seed: number) =>
      generate(ANSIBLE, "{{ «use» }}", count, seed).map((source) => ["template", source]),
    ours: run,
  },
  library: {
    reference: "ansible",
    cases: (count: number, seed: number) =>
      generate(LIBRARY, "«case»", count, seed).map((source) => ["template", source]),
    ours: run,
  },
  collections: {
    reference: "collections",
    cases: (count: number, seed: number) =>
      generate(COLLECTIONS, "{{ «use» }}", count, seed).map((source) => ["template", source]),
    ours: run,
  },
} as const;
