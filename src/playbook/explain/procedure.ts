import { formatDuration } from "../../base/text/duration.ts";
import { toValue, type Value } from "../../base/values/value.ts";
import type { Effect, Module } from "../../modules/module.ts";
import { toText } from "../../template/index.ts";
import { AFFECTED } from "../affected.ts";
import { merged } from "../load/context.ts";
import type { LoadedPlaybook } from "../load/load.ts";
import type { Input, OnFailure, Play } from "../model.ts";
import { leavesOf, mayChange } from "../walk.ts";
import type { ExplainedPlay, ModuleReference, Parameter, Procedure } from "./model.ts";
import { asTime, asYaml, details, isIrreversible, stepGroup, stepsOf } from "./steps.ts";

const INDEPENDENT = "go on with the next play there too";
const ON_FAILURE: Record<OnFailure, string> = {
  rollback: "undo this stage on that host",
  rollback_all: "stop, and undo this stage on every host",
  keep: "keep what it changed",
};

const EFFECTS: Record<Effect, string> = {
  none: "It needs no host.",
  reads: "It only reads, and runs in a dry run too.",
  changes: "It shows its changes before it makes them.",
  runs: "It counts as a change, unless the task has changed_when: false.",
};

/** As it would be typed after `-e name=`. */
function typed(value: Value): string {
  if (Array.isArray(value) && value.length > 0) return value.map(typed).join(",");
  if (value === null || typeof value === "boolean") return String(value);
  return toText(value) || '""';
}

function inputParameter(name: string, input: Input): Parameter {
  const { type, min, max, choices, pattern, secret } = input;
  const shown = (value: Value) =>
    type === "duration" && typeof value === "number" ? formatDuration(value) : typed(value);
  const bounds = [min !== undefined && `from ${shown(min)}`, max !== undefined && `up to ${shown(max)}`];
  const takes = [
    [type, ...bounds].filter(Boolean).join(" "),
    choices?.map(shown).join(" or "),
    pattern && `matching ${pattern}`,
    secret && "secret",
  ];
  const fallback = input.default === undefined ? "required" : secret ? "(hidden)" : shown(input.default);
  return { name, takes: takes.filter(Boolean).join(", "), fallback, help: input.help ?? "" };
}

const hostsInWords = ({ hosts }: Play) =>
  AFFECTED.some((name) => name === hosts) ? `${hosts} (those with a finding)` : hosts;

function explainPlay(play: Play): ExplainedPlay {
  const { temporary, serial } = play;
  const variables = merged(play.defaults, play.vars);
  const handlers = play.handlers.flatMap(({ topics, node }) =>
    topics[0] === stepsOf([node])[0]?.name && topics.length === 1
      ? stepsOf([node])
      : stepGroup(`For ${topics.join(", ")}`, stepsOf([node])),
  );
  return {
    name: play.name,
    details: details({
      Hosts: hostsInWords(play) + (serial.length > 0 ? `, ${serial.join(", then ")} at a time` : ""),
      "If a host fails": [mayChange(play) && ON_FAILURE[play.onFailure], play.independent && INDEPENDENT]
        .filter(Boolean)
        .join("; "),
      Temporary: temporary && `runbook expire undoes it after ${asTime(temporary.for)}`,
    }),
    variables: variables.size > 0 ? asYaml(variables) : undefined,
    steps: [
      ...stepsOf(play.nodes),
      ...stepGroup("Then, where a step that notifies them changed something", handlers),
      ...stepGroup("Later, before it is undone", stepsOf(temporary?.check ?? [])),
    ],
  };
}

export function procedureOf(playbook: LoadedPlaybook): Procedure {
  const { name, file, title, description, outcome, notes, symptoms, alerts, inputs, detect, plays } =
    playbook;
  const tasks = plays.flatMap((play) => [...leavesOf(play)]).filter((node) => node.kind === "task");
  return {
    name,
    file,
    title,
    description,
    outcome,
    notes,
    symptoms,
    alerts,
    causedBy: [...playbook.causedBy.keys()],
    inputs: [...(inputs ?? [])].map(([key, input]) => inputParameter(key, input)),
    detect: detect.map(explainPlay),
    plays: plays.map(explainPlay),
    irreversible: [...new Set(tasks.filter(isIrreversible).map((task) => task.name))],
  };
}

export function referenceOf(module: Module): ModuleReference {
  const { name, aliases = [], summary, notes, example, effect } = module;
  const parameters = Object.entries(module.fields).map(([key, { traits }]): Parameter => {
    const help = [
      traits.help,
      key === module.freeForm && "May stand alone after the module's name.",
      traits.aliases && `Also spelt ${traits.aliases.join(", ")}.`,
    ];
    const fallback = traits.fallback === undefined ? "" : typed(toValue(traits.fallback));
    return {
      name: key === module.rest ? "(any other name)" : key,
      takes: traits.choices?.join(", ") ?? (key === module.rest ? "any" : traits.type),
      fallback: traits.required && key !== module.rest ? "required" : fallback,
      help: help.filter(Boolean).join(" "),
    };
  });
  const does =
    typeof effect === "function" ? "Its arguments decide whether it counts as a change." : EFFECTS[effect];
  const task = example.startsWith("- ") ? example : `- ${example.trim().replaceAll("\n", "\n  ")}`;
  return { name, aliases, summary, effect: does, notes, example: task, arguments: parameters };
}
