import type { Dict, Value } from "../base/values/value.ts";
import {
  choice,
  count,
  flag,
  type Given,
  group,
  type Keywords,
  kind,
  part,
  prose,
  readKeywords,
  readProse,
  reference,
  type Schema,
  schemaOf,
} from "../playbook/grammar/keyword-kinds.ts";
import { SCALARS } from "../playbook/grammar/schema.ts";
import type { Located } from "../playbook/load/located.ts";
import type { OnFailure } from "../playbook/model.ts";
import { type Answer, type Expectation, type Expected, type Stage, UNDO_OUTCOMES } from "./model.ts";

// All that a scenario holds is data. Braces in it are text, as they are in a host's output.

const OBJECT = { type: "object" };
const listOf = (items: Schema): Schema => ({ type: "array", items });

const readMapping = (at: Located) => (at.value instanceof Map ? at.value : at.mustBe("a mapping"));
const readTexts = (at: Located) => at.oneOrMany().flatMap((one) => readProse(one) ?? []);

const mapping = kind<Dict>(OBJECT, readMapping);
const mappings = kind({ anyOf: [OBJECT, listOf(OBJECT)] }, (at) =>
  at.oneOrMany().flatMap((one) => readMapping(one) ?? []),
);
const mappingsByName = kind({ ...OBJECT, additionalProperties: OBJECT }, (at) =>
  readMapping(at) ? at.children().map((one): [string, Dict] => [one.key, readMapping(one) ?? new Map()]) : [],
);
const texts = kind(reference("texts"), readTexts);
const pattern = kind(reference("texts"), (at) => readTexts(at).join(",") || at.mustBe("a host pattern"));

function withRequired<K extends Keywords>(at: Located, keywords: K, what: string, required: string[]) {
  const given = readKeywords(at, keywords, what);
  for (const key of at.value instanceof Map ? required : [])
    if ((at.get(key)?.value ?? null) === null) at.refuse(`${what} needs "${key}"`, keywords[key]?.help);
  return given;
}

const ANSWER = {
  task: part(reference("texts"), "The name of the task that answers so, or a list of names."),
  play: prose("Only in the play of this name."),
  hosts: pattern("Only on the hosts of this pattern."),
  item: kind<Value>({}, (at) => at.value)("Only for this item of its loop. Of a mapping, some keys will do."),
  delegate: prose("Only where the task is delegated to this host."),
  result: mapping("What the task returns. A command's is rc, stdout and stderr."),
  attempts: mappings("One result for each time that the task asks on a host. The last one repeats."),
  unreachable: flag("The host does not answer."),
  undo: choice([...UNDO_OUTCOMES], "How the undo of the task's change ends."),
  replace: flag("Leave out the earlier answers that fit, in place of merging this one over them."),
};

function readAnswer(at: Located): Answer {
  const { task, ...given } = withRequired(at, ANSWER, "an answer", ["task"]);
  const tasks = (task?.oneOrMany() ?? []).map((one) => ({ name: readProse(one) ?? "", place: one.place }));
  if (task && tasks.length === 0) task.mustBe("a task's name");
  if (given.attempts?.length === 0) at.get("attempts")?.refuse('"attempts" needs at least one result');
  return { ...given, tasks, place: at.place };
}

const answers = kind(listOf(schemaOf(ANSWER, ["task"])), (at) => at.items("answers").map(readAnswer));

const hosts = pattern("On these hosts, and no others.");
const says = texts("Its message has this text, or each of these.");
const NAMED = { task: prose("The task's name."), play: prose("In the play of this name."), hosts };
const command = texts("The command as it is rendered, or one for each item of a loop.");
const DETAILED = {
  ...NAMED,
  says,
  command,
  args: mappings("Some of its arguments as they are rendered, or a mapping for each item of a loop."),
  attempts: count(1, "How many times it asked on each host."),
  at_once: count(1, "The most hosts that it may run on at the same time."),
};

/** A list whose entries are mappings, or only the text of their key `main`. */
function entries<K extends Partial<typeof DETAILED> & Keywords>(keywords: K, main: "task" | "says") {
  const required = main === "task" ? [main] : [];
  return kind<Expected[]>(listOf({ anyOf: [reference("text"), schemaOf(keywords, required)] }), (list) =>
    list.items("entries").map((one) => {
      const at = one.value instanceof Map ? one : one.withValue(new Map([[main, readProse(one) ?? ""]]));
      const given: Given<Partial<typeof DETAILED> & Keywords> = withRequired(
        at,
        keywords,
        list.label,
        required,
      );
      const { command: commands, ...rest } = given as Given<typeof DETAILED>;
      return { ...rest, commands, place: one.place };
    }),
  );
}

const EXPECT = {
  exit: count(0, "The exit code."),
  findings: entries({ hosts, says }, "says")("All the findings."),
  ran: entries(DETAILED, "task")("Tasks that ran, in this order. Others may come between them."),
  not_ran: entries(NAMED, "task")("Tasks that were skipped, or never reached."),
  changed: entries(DETAILED, "task")("All the tasks that made a change, in order."),
  failed: entries(DETAILED, "task")("All the tasks that failed, in order. By default, none may."),
  rolled_back: entries({ ...NAMED, command }, "task")("All the tasks whose changes were undone, in order."),
};

const expect = kind(schemaOf(EXPECT, ["exit"]), (at): Expectation => {
  const { exit = 0, ...lists } = withRequired(at, EXPECT, '"expect"', ["exit"]);
  // An empty key would check nothing, where its author means that there are none.
  for (const one of at.children().filter(({ key, value }) => value === null && key !== "exit"))
    one.refuseKey(`${one.label} is empty`, "for none, write []");
  return {
    ...lists,
    exit,
    place: at.keyPlace,
    places: new Map(at.children().map((one) => [one.key, one.keyPlace])),
  };
});

const LATER = {
  command: choice(
    ["resume", "rollback", "expire"],
    "The command. Before expire, the clock moves on until the fix is due.",
  ),
  answers: answers("More answers, from here on."),
  expect: expect("What must come of the command."),
};

const later = kind(listOf(schemaOf(LATER, ["command", "expect"])), (list) =>
  list.items("commands").flatMap((at): Stage | [] => {
    const {
      command,
      answers = [],
      expect,
    } = withRequired(at, LATER, "a later command", ["command", "expect"]);
    return command && expect ? { command, answers, expect } : [];
  }),
);

const FLAGS = {
  limit: pattern("As --limit."),
  tags: texts("As --tags."),
  skip_tags: texts("As --skip-tags."),
  force: flag("As --force."),
  dry_run: flag("ansible_check_mode is true, and no task makes a change."),
  prompts: flag("A person says yes to each change, so the tasks with guard run again before it."),
  skip_locked: flag("A file that no Vault password opens counts as empty."),
  on_failure: choice<OnFailure>(["rollback", "rollback_all", "keep"], "As --on-failure."),
};

const SCENARIO = {
  description: prose("What it shows, in one line."),
  extends: part(reference("text"), "Another scenario's file, whose site and answers this one starts from."),
  hosts: part({ type: ["object", "array"] }, "The inventory, in YAML: a list of hosts, or groups of them."),
  inputs: mapping("The inputs and other variables, as from -e."),
  flags: group(FLAGS, "The flags of apply."),
  facts: mappingsByName("The facts that the playbook reads, by host pattern."),
  lookups: mappingsByName("What lookups give, by lookup and then by term."),
  answers: answers("What the tasks answer. All that fit a task are merged, and a later one wins."),
  expect: expect("What must come of the apply."),
  afterwards: later("Commands that follow the apply."),
};

export const readScenario = (at: Located) => withRequired(at, SCENARIO, "a scenario", ["expect"]);

export function scenarioSchema(): Schema {
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A runbook scenario",
    ...schemaOf(SCENARIO, ["expect"]),
    definitions: SCALARS,
  };
}
