import { allMatches, pythonRegex, regexReplace } from "../../template/index.ts";
import { type ArgsOf, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { openForEdit, planEdit, textEditFields, uneditable } from "./common/edit.ts";
import { lineEndOf } from "./common/text.ts";

const fields = {
  ...textEditFields,
  regexp: text("What to replace, everywhere. ^ and $ match at each line."),
  replace: text("What to put there; \\1 and \\g<name> stand for groups.").default(""),
  after: text("Only replace after the first match of this expression.").optional(),
  before: text("Only replace before this expression.").optional(),
};

type Args = ArgsOf<typeof fields>;

/** The start and end of the part to work on; undefined if `after` or `before` is not found. */
function section({ after, before }: Args, text: string): [number, number] | undefined {
  const opening = after ? allMatches(text, pythonRegex(after, { dotAll: true }))[0] : undefined;
  if (after && !opening) return undefined;
  const start = opening ? opening.index + opening[0].length : 0;
  if (!before) return [start, text.length];
  // As in Ansible: the nearest match closes what `after` opened, and otherwise the last one counts.
  const closing = allMatches(text.slice(start), pythonRegex(before, { dotAll: true })).at(after ? 0 : -1);
  if (closing || !opening) return closing && [start, start + closing.index];
  // A greedy `after` gives back as much as `before` needs.
  const [shorter] = allMatches(
    text,
    pythonRegex(`${after}(?=(?P<section>.*?)${before.replace(/^\(\?[a-z]+\)/, "")})`, { dotAll: true }),
  );
  const from = shorter ? shorter.index + shorter[0].length : 0;
  return shorter && [from, from + (shorter.groups?.section?.length ?? 0)];
}

function replaceAll(args: Args, text: string) {
  const bounds = section(args, text);
  if (!bounds) return undefined;
  const [start, end] = bounds;
  const expression = pythonRegex(args.regexp, { multiline: true });
  const part = text.slice(start, end);
  return {
    text: text.slice(0, start) + regexReplace(part, expression, args.replace) + text.slice(end),
    msg: `${allMatches(part, expression).length} replacements made`,
  };
}

/** Expressions that were written for LF work the same on a file whose lines all end in CRLF. */
function replaceInLines(args: Args, text: string) {
  const mentionsCr = [args.regexp, args.replace, args.after, args.before].some((given) =>
    /\r|\\r/.test(given ?? ""),
  );
  if (mentionsCr || lineEndOf(text) === "\n") return replaceAll(args, text);
  const replaced = replaceAll(args, text.replaceAll("\r\n", "\n"));
  return replaced && { ...replaced, text: replaced.text.replaceAll("\n", "\r\n") };
}

export const replace = defineModule({
  name: "replace",
  summary: "Replaces every match of a regular expression in a file.",
  notes: "Every other byte of the file stays. Returns msg and backup_file.",
  example: "replace:\n  path: /etc/queue.conf\n  regexp: '^pool \\d+$'\n  replace: pool 200",
  fields,
  effect: "changes",
  inspect: (args, { host }) => openForEdit(args, host),
  plan(args, edit) {
    let hasSection = true;
    const { result, changes } =
      uneditable(edit) ??
      planEdit(edit, (text) => {
        const replaced = replaceInLines(args, text);
        hasSection = replaced !== undefined;
        return replaced ?? { text, msg: "" };
      });
    // Without a match, Ansible leaves the mode and owner as they are too.
    return hasSection
      ? { result: { rc: 0, ...result }, changes }
      : { result: { rc: 0, msg: "before or after did not match the file" } };
  },
});
