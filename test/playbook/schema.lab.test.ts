import { expect, test } from "vitest";
import { parse } from "yaml";
import { modules } from "../../src/modules/index.ts";
import { referenceOf } from "../../src/playbook/explain/procedure.ts";
import { playbookSchema } from "../../src/playbook/grammar/schema.ts";
import { Sources } from "../../src/playbook/sources.ts";
import { scenarioSchema } from "../../src/scenario/grammar.ts";
import { tools } from "../lab/tools.ts";
import { blocksOf } from "../manual/pages.ts";
import { casesOf, playbookText } from "./load.ts";

const VALIDATE = `
import json, sys
from jsonschema import Draft7Validator
schema, documents = json.load(sys.stdin)
Draft7Validator.check_schema(schema)
validator = Draft7Validator(schema)
print(json.dumps([name for name, document in documents if not validator.is_valid(document)]))`;

const sources = new Sources();
const filesIn = (folder) =>
  sources
    .list(folder)
    .filter((name) => name.endsWith(".yaml"))
    .map((name) => [name, sources.text(`${folder}/${name}`)]);

const GOOD = [
  ...filesIn("playbooks"),
  ...filesIn("playbooks/tasks").map(([name, tasks]) => [`tasks/${name}`, playbookText({ tasks })]),
  ...[...casesOf("loaded.yaml"), ...casesOf("linted.yaml")].map(([name, given]) => [
    name,
    playbookText(given),
  ]),
  ...modules.map((module) => [module.name, playbookText({ tasks: referenceOf(module).example })]),
];

const BAD = [
  ...[
    "{ command: a, whn: b }",
    "{ comand: a }",
    "{ service: { name: a, sate: started } }",
    "{ ansible.builtin.service: { name: a, state: running } }",
    "{ block: [{ ping: , become: perhaps }] }",
    "{ ping: , retries: many }",
    "{ ping: , timeout: soon }",
    "{ meta: clear_fact }",
  ].map((task) => playbookText({ tasks: `- ${task}` })),
  "- tasks: []",
  "- { hosts: all, on_failure: undo }",
  "{ titel: a, plays: [] }",
  "{ inputs: { a: { type: integer } }, plays: [] }",
];

/** The names of the documents that python3-jsonschema refuses. */
async function refusedBy(schema, good, bad) {
  // As an editor reads them: YAML 1.2, with merge keys.
  const documents = [...good, ...bad.map((text) => [text, text])].map(([name, text]) => [
    name,
    parse(text, { merge: true }),
  ]);
  const python = await tools({ debian: ["python3-jsonschema"] });
  const input = JSON.stringify([schema, documents]);
  const { stdout, stderr } = await python.run(["python3", "-c", VALIDATE], { input });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("the playbooks' schema passes what loads, and marks slips", async () => {
  expect(await refusedBy(playbookSchema(), GOOD, BAD)).toEqual(BAD);
});

test("so does the scenarios' schema", async () => {
  const folders = sources.list("playbooks").filter((name) => name.endsWith(".scenarios"));
  const good = [
    ...folders.flatMap((name) => filesIn(`playbooks/${name}`)),
    ["manual", ...blocksOf("docs/scenarios.md", "yaml")],
  ];
  const bad = [
    "{ hosts: [a] }",
    "{ expect: { ran: [a] } }",
    "{ expect: { exit: 0, rna: [a] } }",
    "{ expect: { exit: 0, ran: [{ hosts: a }] } }",
    "{ answers: [{ task: a, stdout: b }], expect: { exit: 0 } }",
  ];
  expect(await refusedBy(scenarioSchema(), good, bad)).toEqual(bad);
});
