import type { Traits } from "../../modules/fields.ts";
import { modules } from "../../modules/index.ts";
import type { Module } from "../../modules/module.ts";
import { HEADER } from "../load/header.ts";
import { type Keywords, reference, type Schema, schemaOf } from "./keyword-kinds.ts";
import * as keywords from "./keywords.ts";

const COLLECTION = "^(ansible\\.(builtin|legacy|posix)|community\\.general)\\.";

/** Editors read YAML 1.2, where `yes` is text, so a word that the loader converts is allowed as text. */
export const SCALARS: Record<string, Schema> = {
  template: { type: "string", pattern: "\\{[{%#]" },
  text: { type: ["string", "number", "boolean", "null"] },
  texts: { anyOf: [reference("text"), { type: "array", items: reference("text") }] },
  boolean: {
    anyOf: [
      { type: ["boolean", "null"] },
      { enum: [0, 1] },
      {
        type: "string",
        pattern: "^([Tt](rue|RUE)?|[Ff](alse|ALSE)?|[Yy](es|ES)?|[Nn][Oo]?|[Oo]([Nn]|ff|FF)|[01])$",
      },
    ],
  },
  integer: { type: ["integer", "string", "null"], pattern: "^[-+]?\\d+$" },
  duration: { type: ["number", "string", "null"], minimum: 0, pattern: "^\\d+(\\.\\d+)?[smhd]?$" },
};

const CONTAINERS: Partial<Record<Traits["type"], Schema>> = {
  list: { type: ["array", "string", "number", "boolean"] },
  mapping: { type: "object" },
};

function fieldSchema({ type, help, choices, fallback }: Traits): Schema {
  const plain = choices ? { enum: [...choices] } : (CONTAINERS[type] ?? reference(type));
  const about = { description: help, default: fallback };
  return type === "any" ? about : { ...about, anyOf: [plain, reference("template")] };
}

/** No argument is `required` here, since `args` may give it. */
function moduleSchema({ summary, fields, rest }: Module): Schema {
  const properties = Object.entries(fields)
    .filter(([name]) => name !== rest)
    .flatMap(([name, field]) =>
      [name, ...(field.traits.aliases ?? [])].map((key) => [key, fieldSchema(field.traits)]),
    );
  return {
    description: summary,
    type: ["object", "string", "null"],
    properties: Object.fromEntries(properties),
    additionalProperties: rest !== undefined,
  };
}

function withText(description: string, options: Keywords): Schema {
  return { description, ...schemaOf(options), type: ["object", "string"] };
}

/** A mapping of keywords and actions, where an action may have its collection's name before it. */
function withActions(own: Keywords, actions: [spelling: string, definition: string][]): Schema {
  const schema = schemaOf(own);
  const references = (key: (name: string) => string) =>
    Object.fromEntries(actions.map(([name, definition]) => [key(name), reference(definition)]));
  return {
    ...schema,
    properties: { ...(schema.properties as Schema), ...references((name) => name) },
    patternProperties: references((name) => `${COLLECTION}${name}$`),
  };
}

/** A JSON Schema for editors, to complete keys and mark slips. `lint` checks far more. */
export function playbookSchema(): Schema {
  const structural: Record<string, Schema> = {
    import_tasks: withText(
      "Puts the tasks of a file here, when the playbook is loaded.",
      keywords.IMPORT_TASKS,
    ),
    include_tasks: withText(
      "Runs the tasks of a file that is chosen during the run.",
      keywords.INCLUDE_TASKS,
    ),
    import_role: withText("Puts a role here, when the playbook is loaded.", keywords.IMPORT_ROLE),
    include_role: withText("Runs a role that is chosen during the run.", keywords.INCLUDE_ROLE),
    meta: { description: keywords.META_ACTION.help, ...keywords.META_ACTION.schema },
  };
  const actions = [
    ...Object.keys(structural).map((name): [string, string] => [name, name]),
    ...modules.flatMap(({ name, aliases = [] }) =>
      [name, ...aliases].map((spelling): [string, string] => [spelling, `module_${name}`]),
    ),
  ];
  const { TASK, BLOCK, HANDLER, INDIRECT, PLAY, IMPORT_PLAYBOOK, ROLE } = keywords;
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A runbook playbook",
    if: { type: "array" },
    // biome-ignore lint/suspicious/noThenProperty: JSON Schema's own word
    then: reference("plays"),
    else: schemaOf(HEADER),
    definitions: {
      ...SCALARS,
      plays: { type: ["array", "null"], items: reference("play") },
      play: {
        ...withActions({ ...IMPORT_PLAYBOOK, ...PLAY }, [["import_playbook", "import_playbook"]]),
        anyOf: ["hosts", "import_playbook", "ansible.builtin.import_playbook"].map((key) => ({
          required: [key],
        })),
      },
      import_playbook: { description: "Puts the plays of a file here.", type: "string" },
      role: { ...withText("A role; other keys are its parameters.", ROLE), additionalProperties: true },
      tasks: { type: ["array", "null"], items: reference("task") },
      task: withActions({ ...TASK, ...BLOCK, ...HANDLER, ...INDIRECT }, actions),
      ...structural,
      ...Object.fromEntries(modules.map((module) => [`module_${module.name}`, moduleSchema(module)])),
    },
  };
}
