import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import type { Output } from "../../host/reader.ts";
import { type ArgsOf, flag, text, textList } from "../fields.ts";
import { defineModule } from "../module.ts";
import {
  guardFields,
  inCheckMode,
  inputFields,
  invocation,
  resultWithoutRun,
  stripField,
  warnField,
} from "./invocation.ts";
import { commandResult, timesOf } from "./result.ts";
import { expanding, splitWords } from "./words.ts";

const fields = {
  cmd: text("The program and its arguments, split at spaces outside quotes.").optional(),
  argv: textList("The program and its arguments, as a list.").optional(),
  ...guardFields,
  ...inputFields,
  strip_empty_ends: stripField,
  warn: warnField,
  executable: text("Has no effect, as in Ansible: no shell reads the command.").optional(),
  expand_argument_vars: flag("Fill in ~ and $NAME in the arguments.").default(true),
};

const wordsOf = ({ argv, cmd }: ArgsOf<typeof fields>) => argv ?? splitWords(cmd ?? "");

/** Playbooks test for the exit code that Ansible gives for a program that is not installed. */
const MISSING = { code: 2, words: "no such program" };

function execute([program = "", ...rest]: (Command | string)[]): Command {
  const missing = sh`printf '%s: %s\n' ${program} ${MISSING.words} >&2; exit ${MISSING.code}`;
  return sh`command -v -- ${program} >/dev/null || { ${missing}; }; exec ${program} ${rest}`;
}

function neverStarted({ code, stdout, stderr }: Output): boolean {
  const [, words] = /^.*: (.*)\n$/.exec(stderr.toString()) ?? [];
  return code === MISSING.code && stdout.length === 0 && words === MISSING.words;
}

export const command = defineModule({
  name: "command",
  summary: "Runs a program, with no shell syntax.",
  notes:
    "Returns rc, stdout, stdout_lines, stderr, stderr_lines, cmd, start, end and delta. It is undone by the task's `undo`. " +
    "With `changed_when: false` it counts as read-only.",
  example: "command: queuectl pause\nundo: queuectl continue",
  fields,
  freeForm: "cmd",
  effect: "runs",
  startsJobs: true,
  check: (given) => (given.has("cmd") === given.has("argv") ? "give either a command or argv" : undefined),
  inspect: (args, context) => resultWithoutRun(args, context),
  plan(args, unrun) {
    const words = wordsOf(args);
    if (!words[0]) throw new TaskFailure("the command is empty");
    if (unrun) return { result: { cmd: words, ...unrun } };
    const expanded = args.expand_argument_vars ? words.map((word) => expanding(word)) : words;
    const run = invocation(execute(expanded), args, expanded);
    const subject = args.cmd?.trim() ?? sh`${words}`.text;
    return {
      result: { cmd: words },
      checked: inCheckMode(words, args),
      changes: [{ kind: "command", subject, ...run }],
    };
  },
  conclude(args, [output], span) {
    if (!output) return {};
    const result = { ...commandResult(output, { strip: args.strip_empty_ends }), ...timesOf(span) };
    return neverStarted(output) ? { ...result, changed: false } : result;
  },
});
