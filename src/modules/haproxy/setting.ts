import { normalize } from "node:path/posix";
import { type Command, sh } from "../../base/shell.ts";
import { TaskFailure } from "../../base/task-failure.ts";
import { field, flag, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { editConfig } from "./config-edit.ts";

/** Nothing in them can start a comment, a quotation or another line. */
const plainWords = (help: string) =>
  field("text", help, "a number, or plain words with no quote, backslash or #", (value) => {
    const words = typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
    return /^[ -~]+$/.test(words) && !/["'#\\]/.test(words) ? words.replace(/ +/g, " ") : undefined;
  });

/** Checks the new file as the running HAProxy would load it: with its other files, and its peer name. */
function checkCommand(running: string[], paths: string[]): Command {
  const valueAt = (index: number) => running[index + 1] ?? "";
  const own = running.findIndex((word, index) => word === "-f" && paths.includes(normalize(valueAt(index))));
  if (own < 0) return sh`PATH=$PATH:/usr/sbin:/usr/local/sbin haproxy -c -f "$1"`;
  const options = running.flatMap((word, index) => {
    if (index === own) return sh`-f "$1"`;
    return ["-f", "-L", "-C"].includes(word) ? sh`${word} ${valueAt(index)}` : [];
  });
  // Before HAProxy 1.8, systemd starts a wrapper that stands beside the program.
  return sh`${(running[0] ?? "").replace(/-systemd-wrapper$/, "")} -c ${options}`;
}

export const haproxySetting = defineModule({
  name: "haproxy_setting",
  summary:
    "Sets one value in HAProxy's configuration file, keeps every other byte, and validates the result.",
  notes: `It edits the word that is in effect. For a server, that is on its own line, or else on the last \
\`default-server\` line above it. A value that comes from \`defaults\` is overridden in the section, so other \
sections keep theirs. A setting that depends on an \`.if\` block is refused.

The new file must pass \`haproxy -c\`, with the other \`-f\` files and the \`-L\` name of the running \`unit\`. \
Follow the task with \`haproxy_reload\`.

Returns \`before\` (the value that was in effect, by section or server) and \`lowest\` (the lowest of them as a \
number, with times in milliseconds; none if there was no limit).`,
  example: `- haproxy_setting:
    section: backend k8s-api
    server: "*"
    setting: maxconn
    value: 2500
    raise_only: true`,
  fields: {
    path: text("The configuration file.").default("/etc/haproxy/haproxy.cfg"),
    section: plainWords("As in `global` or `backend k8s-api`. In the name, `*` stands for any text."),
    server: plainWords(
      "Sets an option of this server, or with `*` of all, and not of the section.",
    ).optional(),
    setting: plainWords("The keyword, as in `maxconn` or `timeout client`."),
    value: plainWords("Leave it out for a keyword that takes none, such as `disabled`.").optional(),
    raise_only: flag("Leave a number or time that is already as high, or unlimited.").default(false),
    unit: text("The systemd unit that reads the file.").default("haproxy"),
  },
  effect: "changes",
  async inspect({ path, unit }, { host }) {
    const [file, main] = await Promise.all([
      host.path(path, { content: true, follow: true }),
      host.run(sh`pid=$(systemctl show --property MainPID -- ${unit}) && cat "/proc/\${pid#*=}/cmdline"`),
    ]);
    return { file, running: `${main.stdout}`.split("\0") };
  },
  plan(args, { file, running }) {
    if (!file.content) throw new TaskFailure(`there is no file at ${args.path}`);
    if (args.server !== undefined && `${args.setting}${args.value}`.includes(" ")) {
      throw new TaskFailure("a server's option and its value are one word each");
    }
    const { content, ...result } = editConfig(file.content, args);
    if (content.equals(file.content)) return { result };
    const validate = checkCommand(running, [normalize(args.path), file.path]);
    return { result, changes: [{ kind: "path", before: file, after: { type: "file", content }, validate }] };
  },
});
