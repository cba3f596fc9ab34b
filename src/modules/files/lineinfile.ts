import { TaskFailure } from "../../base/errors/task-failure.ts";
import { expandReplacement } from "../../template/index.ts";
import { type ArgsOf, flag, oneOf, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { openForEdit, planEdit, textEditFields, uneditable } from "./common/edit.ts";
import {
  checkPosition,
  indexOfMatch,
  insertAt,
  insertionPoint,
  matchLines,
  positionFields,
} from "./common/line-search.ts";
import { lineEndOf, linesOf, withoutLineEnd } from "./common/text.ts";

const fields = {
  ...textEditFields,
  line: text("The line, as it should be.").alias("value").optional(),
  regexp: text("Finds the line to replace, or the lines to remove.").alias("regex").optional(),
  search_string: text("Like regexp, but plain text.").optional(),
  state: oneOf(["present", "absent"], "Whether the line should be there.").default("present"),
  backrefs: flag("Fill \\1 and the like in line from regexp, and add nothing if it does not match.").default(
    false,
  ),
  ...positionFields,
  firstmatch: flag("Take the first matching line, not the last.").default(false),
  create: flag("Make the file if it is missing.").default(false),
};

type Args = ArgsOf<typeof fields>;

function search(
  { regexp, search_string, line }: Args,
  lines: string[],
): (RegExpExecArray | boolean | null)[] {
  if (regexp !== undefined) return matchLines(lines, regexp);
  return lines.map((one) =>
    search_string === undefined ? withoutLineEnd(one) === line : one.includes(search_string),
  );
}

function removeLines(args: Args, text: string) {
  const lines = linesOf(text);
  const matches = search(args, lines);
  const kept = lines.filter((_, at) => !matches[at]);
  const found = lines.length - kept.length;
  return { text: kept.join(""), msg: `${found} line(s) removed`, found };
}

function ensureLine(args: Args, text: string) {
  if (args.line === undefined) throw new TaskFailure('lineinfile needs "line", unless state is absent');
  const lines = linesOf(text);
  const lineEnd = lineEndOf(text);
  const line = withoutLineEnd(args.line);
  const matches = search(args, lines);
  const found =
    (args.regexp ?? args.search_string) === undefined ? -1 : indexOfMatch(matches, args.firstmatch);
  const [old, match] = [lines[found], matches[found]];
  if (old !== undefined) {
    const replacement =
      args.backrefs && Array.isArray(match) ? withoutLineEnd(expandReplacement(args.line, match)) : line;
    lines[found] = replacement + old.slice(withoutLineEnd(old).length);
    return { text: lines.join(""), msg: "line replaced" };
  }
  const at = insertionPoint(lines, args);
  // Under firstmatch, Ansible looks no further than the place where the line would go.
  const searched =
    args.firstmatch && args.insertafter !== "BOF" && args.insertbefore !== "BOF"
      ? lines.slice(0, at + 1)
      : lines;
  if (args.backrefs || searched.some((one) => withoutLineEnd(one) === line)) return { text, msg: "" };
  // A line that has an end of its own gets another, which leaves an empty line.
  const added = line + lineEnd.repeat(line === args.line ? 1 : 2);
  return { text: insertAt(lines, at, added, lineEnd), msg: "line added" };
}

export const lineinfile = defineModule({
  name: "lineinfile",
  summary: "Replaces, adds or removes a line in a file.",
  notes: "Every other byte of the file stays, and so do its line ends. Returns msg, found and backup.",
  example: "lineinfile:\n  path: /etc/queue.conf\n  regexp: ^pool\n  line: pool 200",
  fields,
  effect: "changes",
  check(given) {
    if (given.has("regexp") && given.has("search_string")) return "give regexp or search_string, not both";
    const named = ["line", "regexp", "search_string"].some((name) => given.has(name));
    return named ? checkPosition(given) : "give line, regexp or search_string";
  },
  inspect: (args, { host }) => openForEdit(args, host),
  plan(args, edit) {
    if (args.backrefs && args.regexp === undefined) throw new TaskFailure("backrefs needs a regexp");
    if (args.state === "absent" && edit.before.type === "absent")
      return { result: { msg: "file not present" } };
    const change = args.state === "absent" ? removeLines : ensureLine;
    const { result, changes } = uneditable(edit) ?? planEdit(edit, (text) => change(args, text));
    return { result: { ...result, backup: result.backup_file ?? "" }, changes };
  },
});
