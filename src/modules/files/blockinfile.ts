import { TaskFailure } from "../../base/errors/task-failure.ts";
import { firstMatch, pythonRegex } from "../../template/index.ts";
import { type ArgsOf, flag, oneOf, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { openForEdit, planEdit, textEditFields, uneditable } from "./common/edit.ts";
import { checkPosition, insertAt, insertionPoint, positionFields } from "./common/line-search.ts";
import { lineEndOf, linesOf, withoutLineEnd } from "./common/text.ts";

const fields = {
  ...textEditFields,
  block: text("The lines to keep between the markers. If empty, the block is removed.")
    .alias("content")
    .default(""),
  state: oneOf(["present", "absent"], "Whether the block should be there.").default("present"),
  marker: text("The line above and below the block.").default("# {mark} ANSIBLE MANAGED BLOCK"),
  marker_begin: text("Stands for {mark} above the block.").default("BEGIN"),
  marker_end: text("Stands for {mark} below the block.").default("END"),
  ...positionFields,
  prepend_newline: flag("Keep an empty line above the block.").default(false),
  append_newline: flag("Keep an empty line below the block.").default(false),
  create: flag("Make the file if it is missing.").default(false),
};

/** An expression with the flag (?m) may span lines, and then its first match counts. */
function blockPlace(lines: string[], { insertafter, insertbefore }: ArgsOf<typeof fields>): number {
  const anchor = insertafter ?? insertbefore;
  if (!anchor || !/^\(\?[a-z]*m[a-z]*\)/.test(anchor)) {
    const matchingAll = (given?: string) => (given === "" ? "^" : given);
    return insertionPoint(lines, {
      insertafter: matchingAll(insertafter),
      insertbefore: matchingAll(insertbefore),
    });
  }
  const text = lines.join("").replaceAll("\r\n", "\n");
  const match = firstMatch(text, pythonRegex(anchor));
  if (!match) return lines.length;
  const lineAt = (offset: number) => text.slice(0, offset).split("\n").length - 1;
  return insertafter
    ? Math.min(lines.length, lineAt(match.index + match[0].length) + 1)
    : lineAt(match.index);
}

function placeBlock(args: ArgsOf<typeof fields>, text: string) {
  const lines = linesOf(text);
  const lineEnd = lineEndOf(text);
  const markers = [args.marker_begin, args.marker_end].map((mark) => args.marker.replaceAll("{mark}", mark));
  const [begin = "", end = ""] = markers;
  if (begin === end) throw new TaskFailure("the marker needs {mark}, or the block could not be found again");
  const ends = markers.map((marker) => lines.findLastIndex((line) => withoutLineEnd(line) === marker));
  const [first, last] = [Math.min(...ends), Math.max(...ends)];
  if (first >= 0) lines.splice(first, last - first + 1);
  if (args.state === "absent" || args.block === "") return { text: lines.join(""), msg: "Block removed" };

  const at = first >= 0 ? first : blockPlace(lines, args);
  const gap = (wanted: boolean, neighbour = "") => (wanted && withoutLineEnd(neighbour) !== "" ? [""] : []);
  const block = [
    ...gap(args.prepend_newline, lines[at - 1]),
    begin,
    ...linesOf(args.block).map(withoutLineEnd),
    end,
    ...gap(args.append_newline, lines[at]),
  ];
  const placed = insertAt(lines, at, block.join(lineEnd) + lineEnd, lineEnd);
  const endedFile = first >= 0 && at === lines.length && !text.endsWith("\n");
  return { text: endedFile ? withoutLineEnd(placed) : placed, msg: "Block inserted" };
}

export const blockinfile = defineModule({
  name: "blockinfile",
  summary: "Keeps a block of lines between two marker lines in a file.",
  notes:
    "The default marker is Ansible's, so either tool finds the other's blocks. Returns msg and backup_file.",
  example: "blockinfile:\n  path: /etc/hosts\n  block: |\n    10.252.1.2 api",
  fields,
  effect: "changes",
  check: checkPosition,
  inspect: (args, { host }) => openForEdit(args, host),
  plan(args, edit) {
    const isNew = edit.before.type === "absent";
    if (isNew && args.state === "absent" && args.create)
      return { result: { msg: `File ${args.path} not present` } };
    return (
      uneditable(edit) ??
      planEdit(edit, (text) => ({ ...placeBlock(args, text), ...(isNew && { msg: "File created" }) }))
    );
  },
});
