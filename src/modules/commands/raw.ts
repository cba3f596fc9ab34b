import { text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { executable, invocation, warnField } from "./invocation.ts";
import { commandResult } from "./result.ts";

const ignored = text("Has no effect, as in Ansible. shell heeds it.").optional();

export const raw = defineModule({
  name: "raw",
  summary: "Runs a shell command, and keeps the line ends of its output.",
  notes: "Returns rc, stdout, stdout_lines, stderr and stderr_lines. It has no terminal, so lines end in LF.",
  example: "raw: uptime\nchanged_when: false",
  fields: {
    cmd: text("The shell code.").syntax("shell"),
    executable,
    chdir: ignored,
    creates: ignored,
    removes: ignored,
    warn: warnField,
  },
  freeForm: "cmd",
  effect: "runs",
  inspect: async () => undefined,
  plan: (args) => ({
    result: {},
    changes: [
      { kind: "command", subject: args.cmd.trim(), ...invocation(args.cmd, { executable: args.executable }) },
    ],
  }),
  conclude: (_, [output]) => (output ? commandResult(output, { strip: false }) : {}),
});
