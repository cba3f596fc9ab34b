import { sh } from "../../base/shell.ts";
import { withoutCredentials } from "../../base/text/credentials.ts";
import { isText, printBytes } from "../../host/bytes.ts";
import { text } from "../fields.ts";
import { decryptField } from "../files/common/file-copy.ts";
import { authoredText, toBytes } from "../files/common/text.ts";
import { defineModule } from "../module.ts";
import { guardFields, invocation, reasonNotToRun } from "./invocation.ts";
import { commandResult } from "./result.ts";
import { splitWords } from "./words.ts";

/** Naming the interpreter lets the script run where the temporary folder is mounted noexec. */
function interpreterOf(content: Buffer): string[] {
  const [, program, argument] =
    /^#![ \t]*(\S+)[ \t]*(.*?)\s*$/.exec(content.toString().split("\n", 1)[0] ?? "") ?? [];
  if (program) return argument ? [program, argument] : [program];
  return content.includes(0) ? [] : ["/bin/sh"];
}

/** No interpreter reads a `#!` line that has a byte order mark before it, or CRLF after. */
function runnable(bytes: Buffer, path: string): Buffer {
  const fromWindows = /^(\xef\xbb\xbf|\xff\xfe|[^\n\0]*\r\n)/.test(bytes.toString("latin1", 0, 1024));
  return fromWindows ? toBytes(authoredText(bytes, path)) : bytes;
}

export const script = defineModule({
  name: "script",
  summary: "Runs a script of the playbook's on the host.",
  notes:
    "Returns rc, stdout, stdout_lines, stderr and stderr_lines. Its arguments are words, with no shell syntax. " +
    "It is undone by the task's `undo`.",
  example: "script: drain-queue.sh --all\nirreversible: true",
  fields: {
    cmd: text("The script, looked for in files/ and beside the playbook, and its arguments."),
    executable: text("The program that reads it, in place of its #! line.").optional(),
    decrypt: decryptField,
    ...guardFields,
  },
  freeForm: "cmd",
  effect: "runs",
  async inspect(args, context) {
    const [name = "", ...words] = splitWords(args.cmd);
    return {
      content: runnable(context.source(name, "files").read(args), name),
      words,
      reason: await reasonNotToRun(args, context.host),
    };
  },
  plan({ cmd, executable, chdir, creates, removes }, { content, words, reason }) {
    if (reason)
      return { result: { skipped: true, msg: `${reason.path} ${reason.state}, so the script did not run` } };
    const interpreter = executable ? splitWords(executable) : interpreterOf(content);
    // /dev/shm still has room when the disk is full.
    const code = sh`copy=$(mktemp /dev/shm/runbook.XXXXXX 2>/dev/null || mktemp) || exit
trap 'rm -f "$copy"' EXIT; trap 'exit 143' TERM
${printBytes(content)} >"$copy" && chmod 700 "$copy" && ${interpreter} "$copy" ${words}`;
    const evidence = isText(content) ? { text: withoutCredentials(content.toString()) } : undefined;
    return {
      result: {},
      checked: { changed: (creates ?? removes) !== undefined },
      changes: [{ kind: "command", subject: cmd.trim(), evidence, ...invocation(code, { chdir }) }],
    };
  },
  conclude: (_, [output]) => (output ? commandResult(output, { strip: false }) : {}),
});
