import { text } from "../fields.ts";
import { defineModule } from "../module.ts";
import {
  executable,
  guardFields,
  inCheckMode,
  inputFields,
  invocation,
  resultWithoutRun,
  stripField,
  warnField,
} from "./invocation.ts";
import { commandResult, timesOf } from "./result.ts";

export const shell = defineModule({
  name: "shell",
  summary: "Runs a shell command.",
  notes:
    "Returns rc, stdout, stdout_lines, stderr, stderr_lines, cmd, start, end and delta. It is undone by the task's `undo`. " +
    "A value that holds shell syntax needs `| quote` or `| safe`.",
  example: "shell: queuectl dump > /var/tmp/queue.txt\nundo: rm -f /var/tmp/queue.txt",
  fields: {
    cmd: text("The shell code.").syntax("shell"),
    executable,
    ...guardFields,
    ...inputFields,
    strip_empty_ends: stripField,
    warn: warnField,
  },
  freeForm: "cmd",
  effect: "runs",
  startsJobs: true,
  inspect: (args, context) => resultWithoutRun(args, context),
  plan({ cmd, ...args }, unrun) {
    if (unrun) return { result: { cmd, ...unrun } };
    return {
      result: { cmd },
      checked: inCheckMode(cmd, args),
      changes: [{ kind: "command", subject: cmd.trim(), ...invocation(cmd, args) }],
    };
  },
  conclude: (args, [output], span) =>
    output ? { ...commandResult(output, { strip: args.strip_empty_ends }), ...timesOf(span) } : {},
});
